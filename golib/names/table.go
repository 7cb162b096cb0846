package names

import (
	"bytes"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"linevec/golib/graph"
	"linevec/golib/mem"
)

// group is how many keys are looked up together; a uint8 numbers them.
const group = 256

// cached is the length of a direct table up to which prefetching costs more than it saves.
const cached = 1 << 18

// Table gives ids their rows. The zero value is empty and ready. Any number of Find calls may
// run beside one Add.
type Table struct {
	index atomic.Pointer[index]
	_     [64]byte // keeps Add's writes off the cache line that every Find reads

	keys    []key  // by row; the index is rebuilt when this is full
	text    []byte // of the long keys
	hashed  int    // keys in index.slots
	largest uint64 // of the integers from 0 up
}

// index finds keys. Entries are published by an atomic store of their row and never change. To
// grow, it is replaced: a reader of the old one merely misses the newest ids.
type index struct {
	direct []int32 // the row plus 1 of each small integer
	slots  []key   // all other keys, by linear probing; a power of two, at most half full
	text   []byte  // Table.text to its capacity
}

func (x *index) isDirect(k key) bool { return k.tail == integer && k.word < uint64(len(x.direct)) }

// probe returns the slot of k, or the free one where it belongs. Only Add calls it.
func (x *index) probe(k key, text []byte) *key {
	for at := k.hash(); ; at++ {
		slot := &x.slots[at&uint64(len(x.slots)-1)]
		if slot.row == 0 || slot.tail == k.tail &&
			(k.tail < long && slot.word == k.word || k.tail >= long && bytes.Equal(slot.in(x.text), k.in(text))) {
			return slot
		}
	}
}

// Len is the number of ids.
func (t *Table) Len() int { return len(t.keys) }

// Find sets b.Rows, with -1 for the ids that it leaves to Add.
func (t *Table) Find(b *Batch) {
	b.Rows = slices.Grow(b.Rows[:0], len(b.keys))[:len(b.keys)]
	x := t.index.Load()
	if x == nil {
		x = &index{slots: make([]key, 1)}
	}
	for lo := 0; lo < len(b.keys); lo += group {
		hi := min(lo+group, len(b.keys))
		x.find(b.keys[lo:hi], b.text, b.Rows[lo:hi])
	}
}

// find works in short passes without hard branches, so that their cache misses overlap.
func (x *index) find(keys []key, text []byte, rows []int32) {
	var (
		pending [group]uint8  // the keys still being probed
		at      [group]uint32 // the slot of each key
		next    [group]int64  // the places about to be read
		tails   uint32
	)
	direct, slots, mask := x.direct, x.slots, uint32(len(x.slots)-1)
	rows = rows[:len(keys)]
	if len(direct) > cached && keys[0].tail == integer {
		for i, k := range keys {
			next[uint8(i)] = int64(k.word)
		}
		mem.Prefetch(direct, next[:len(keys)])
	}
	n := 0
	for i, k := range keys {
		if k.tail == integer && k.word < uint64(len(direct)) {
			rows[i] = atomic.LoadInt32(&direct[k.word]) - 1
			continue
		}
		pending[uint8(n)], at[uint8(i)], tails = uint8(i), uint32(k.hash()), tails|k.tail
		n++
	}
	for n > 0 {
		for j, i := range pending[:n] {
			next[uint8(j)] = int64(at[i] & mask)
		}
		mem.Prefetch(slots, next[:n])
		left := 0
		for _, i := range pending[:n] {
			k, slot := &keys[i], &slots[at[i]&mask]
			row := atomic.LoadInt32(&slot.row)
			// A long key matches on its hash for now.
			words := (atomic.LoadUint64(&slot.word) ^ k.word) &^ uint64(int32(k.tail)>>31)
			differs := words | uint64(atomic.LoadUint32(&slot.tail)^k.tail)
			again := int((differs|-differs)>>63) & int(uint32(-row)>>31)
			rows[i], pending[uint8(left)] = row-1, i
			at[i] += uint32(again)
			left += again
		}
		n = left
	}
	if tails < long {
		return
	}
	var stored [group][]byte
	for i, k := range keys {
		if k.tail >= long && rows[i] >= 0 {
			stored[uint8(i)] = key{word: slots[at[uint8(i)]&mask].word}.in(x.text)
		}
	}
	var touched byte
	for _, id := range stored[:len(keys)] {
		if len(id) > 0 {
			touched ^= id[0] ^ id[len(id)-1]
		}
	}
	keepAlive(touched)
	for i, k := range keys {
		if k.tail >= long && !bytes.Equal(stored[uint8(i)], k.in(text)) {
			rows[i] = -1 // Add looks further
		}
	}
}

// keepAlive stops the compiler from dropping loads that only fetch memory.
//
//go:noinline
func keepAlive(byte) {}

// Add fills in the rows that Find left out, giving new ids the next rows. It takes one id from
// each batch in turn, so the batches must be equally long.
func (t *Table) Add(ctx context.Context, batches ...*Batch) error {
	for lo, n := 0, batches[0].Len(); lo < n; lo += group {
		hi, signs := min(lo+group, n), int32(0)
		for _, b := range batches {
			for _, row := range b.Rows[lo:hi] {
				signs |= row
			}
		}
		for i := lo; signs < 0 && i < hi; i++ {
			for _, b := range batches {
				if b.Rows[i] < 0 && b.keys[i].tail != 0 {
					var err error
					if b.Rows[i], err = t.add(ctx, b.keys[i], b.text); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (t *Table) add(ctx context.Context, k key, text []byte) (int32, error) {
	x := t.index.Load()
	if len(t.keys) == cap(t.keys) || 2*t.hashed >= len(x.slots) {
		var err error
		if x, err = t.rebuild(ctx); err != nil {
			return 0, err
		}
	}
	var cell *int32
	if x.isDirect(k) {
		if cell = &x.direct[k.word]; *cell != 0 {
			return *cell - 1, nil
		}
	} else {
		slot := x.probe(k, text)
		if slot.row != 0 {
			return slot.row - 1, nil
		}
		if k.tail >= long {
			if err := t.keep(&k, text); err != nil {
				return 0, err
			}
		}
		atomic.StoreUint64(&slot.word, k.word)
		atomic.StoreUint32(&slot.tail, k.tail)
		cell = &slot.row
		t.hashed++
	}
	if len(t.keys) == graph.MaxVertices {
		return 0, fmt.Errorf("a graph can have at most %d vertices", graph.MaxVertices)
	}
	if k.tail == integer && int64(k.word) >= 0 {
		t.largest = max(t.largest, k.word)
	}
	t.keys = append(t.keys, k)
	atomic.StoreInt32(cell, int32(len(t.keys)))
	return int32(len(t.keys) - 1), nil
}

// keep moves the text of a long key into the table.
func (t *Table) keep(k *key, text []byte) error {
	id := k.in(text)
	if need := len(t.text) + len(id); need > cap(t.text) {
		if uint64(need) >= 1<<(64-lengthBits) {
			return fmt.Errorf("the ids can total at most %d GiB", 1<<(64-lengthBits-30))
		}
		grown, err := mem.Make[byte]("the ids", 2*need)
		if err != nil {
			return err
		}
		t.text = append(grown[:0], t.text...)
		x := *t.index.Load()
		x.text = grown
		t.index.Store(&x)
	}
	k.word = uint64(len(t.text))<<lengthBits | uint64(len(id))
	t.text = append(t.text, id...)
	return nil
}

// rebuild makes room for more ids. Integers get a direct table as far as that costs about what
// hashing them would.
func (t *Table) rebuild(ctx context.Context) (*index, error) {
	growth := 2
	if len(t.keys) < 1<<19 {
		growth = 4 // trades a little memory for fewer rebuilds
	}
	room := max(growth*len(t.keys), 256)
	if len(t.keys) == cap(t.keys) {
		keys, err := mem.Make[key]("the ids", room)
		if err != nil {
			return nil, err
		}
		keys = append(keys[:0], t.keys...)
		mem.Release(t.keys)
		t.keys = keys
	}
	x := &index{text: t.text[:cap(t.text)]}
	var err error
	reach := min(t.largest, uint64(8*room)) + uint64(room)
	if x.direct, err = mem.Make[int32]("the ids", int(reach)); err != nil {
		return nil, err
	}
	t.hashed = 0
	for _, k := range t.keys {
		if !x.isDirect(k) {
			t.hashed++
		}
	}
	if x.slots, err = mem.Make[key]("the ids", 1<<bits.Len(uint(max(2*growth*t.hashed-1, 511)))); err != nil {
		return nil, err
	}
	mask := uint64(len(x.slots) - 1)
	for row, k := range t.keys {
		if row&0xffff == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if k.row = int32(row + 1); x.isDirect(k) {
			x.direct[k.word] = k.row
			continue
		}
		at := k.hash() & mask
		for x.slots[at].row != 0 {
			at = (at + 1) & mask
		}
		x.slots[at] = k
	}
	t.index.Store(x)
	return x, nil
}
