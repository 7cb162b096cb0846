// Package names numbers vertex ids in order of first appearance. Parsers gather ids in batches
// and look them up side by side, while one of them at a time adds those that are new.
package names

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
)

// key is an id in 12 bytes. The top byte of tail tells three forms apart:
//
//	0 to 11    text of that length, held in word and the rest of tail
//	integer    word is the value
//	long bit   word locates the text in a buffer, and the rest of tail is its hash
type key struct {
	word uint64
	tail uint32
	row  int32 // in a hash table, the row plus 1, or 0 while the slot is free
}

const (
	maxInline  = 11
	integer    = 12 << 24
	long       = 1 << 31
	lengthBits = 27 // of a long key's word; the others are the offset
)

// The seeds keep any one file from being slow every time. No result depends on them.
var (
	textSeed = maphash.MakeSeed()
	mixSeed  = rand.Uint64()
)

func (k key) hash() uint64 {
	if k.tail >= long {
		k.word = 0
	}
	hi, lo := bits.Mul64(k.word^mixSeed, uint64(k.tail)^0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93 >> 32
}

// in returns the text of a long key, or nil if buffer is too short to have it.
func (k key) in(buffer []byte) []byte {
	lo := k.word >> lengthBits
	if hi := lo + k.word&(1<<lengthBits-1); hi <= uint64(len(buffer)) {
		return buffer[lo:hi]
	}
	return nil
}

func (k key) appendText(out, buffer []byte) []byte {
	switch {
	case k.tail >= long:
		return append(out, k.in(buffer)...)
	case k.tail == integer:
		return strconv.AppendInt(out, int64(k.word), 10)
	}
	var text [12]byte
	binary.LittleEndian.PutUint64(text[:], k.word)
	binary.LittleEndian.PutUint32(text[8:], k.tail)
	return append(out, text[:k.tail>>24]...)
}

// Batch is a list of ids on its way to a Table.
type Batch struct {
	Rows []int32 // after Find or Add, the row of each id, or -1

	keys []key
	text []byte // of the long keys
}

// Len is the number of ids.
func (b *Batch) Len() int { return len(b.keys) }

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() { b.keys, b.text, b.Rows = b.keys[:0], b.text[:0], b.Rows[:0] }

// Append adds an id shorter than 128 MiB. An empty id only holds a place, and never gets a row.
// It is quickest when the slice has 16 bytes of capacity.
func (b *Batch) Append(id []byte) {
	if len(id) > 0 && id[0] <= '9' {
		if v, ok := ParseInt(id); ok {
			b.AppendInt(v)
			return
		}
	}
	n := uint(len(id))
	if n > maxInline {
		b.keys = append(b.keys, key{
			word: uint64(len(b.text))<<lengthBits | uint64(n),
			tail: long | uint32(maphash.Bytes(textSeed, id)),
		})
		b.text = append(b.text, id...)
		return
	}
	if cap(id) < 12 {
		var padded [12]byte
		id = append(padded[:0], id...)
	}
	b.keys = append(b.keys, key{
		word: binary.LittleEndian.Uint64(id[:8]) & (1<<(8*n) - 1),
		tail: binary.LittleEndian.Uint32(id[8:12])&(1<<(8*(max(n, 8)-8))-1) | uint32(n)<<24,
	})
}

// AppendInt adds an integer, which is the same id as its decimal text.
func (b *Batch) AppendInt(id int64) { b.keys = append(b.keys, key{word: uint64(id), tail: integer}) }

// ParseInt reads text that is exactly how an int64 prints: no "+", no leading zero, no "-0".
// Only such an id can become an integer without meeting another.
func ParseInt(text []byte) (int64, bool) {
	if n := uint(len(text)); n-1 < 8 && cap(text) >= 8 && text[0] > '0' {
		// Eight digits at once, with the unused places shifted out.
		w := (binary.LittleEndian.Uint64(text[:8]) ^ 0x3030303030303030) << ((64 - 8*n) & 63)
		ok := (w|(w+0x0606060606060606))&0xf0f0f0f0f0f0f0f0 == 0
		w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
		w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		return int64(w * (10000<<32 + 1) >> 32), ok
	}
	digits, most := text, uint64(math.MaxInt64)
	if len(text) > 0 && text[0] == '-' {
		digits, most = text[1:], most+1
	}
	if len(digits) == 0 || len(digits) > 19 || digits[0] == '0' && len(text) > 1 {
		return 0, false
	}
	var v uint64
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		v = 10*v + uint64(c-'0')
	}
	if len(digits) < len(text) {
		return -int64(v), v <= most
	}
	return int64(v), v <= most
}

// CountFromOne sets b.Rows without a table, for ids known to be the row numbers from 1.
func (b *Batch) CountFromOne() {
	b.Rows = b.Rows[:0]
	for _, k := range b.keys {
		b.Rows = append(b.Rows, int32(k.word-1))
	}
}
