package word2vec

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// Magnitudes from 2^-13 up to 8, which is nearly all of an embedding, take the quick path.
const (
	minExponent = 127 - 13
	exponents   = 16
)

// A scale serves the floats of one exponent. Their gap is at most a unit of the decimal place
// 1/power, and more than a tenth of one.
type scale struct {
	power uint64
	pad   uint64 // from the place after that one to the twelfth
}

var scales = func() (s [exponents]scale) {
	for e := range s {
		s[e] = scale{1, 1e11}
		for 10*s[e].power <= 1<<(150-minExponent-e) {
			s[e] = scale{10 * s[e].power, s[e].pad / 10}
		}
	}
	return s
}()

// fourDigits spreads a number over bytes, with its first digit lowest.
var fourDigits = func() (table [1e4]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()

// appendText adds a space and the shortest exact decimal of each value. It gives what strconv
// does, several times faster.
func appendText(buf []byte, values []float32) []byte {
	const room = 24
	buf = slices.Grow(buf, room*len(values))
	for _, value := range values {
		word := math.Float32bits(value)
		e := word>>23&0xff - minExponent
		if e >= exponents || word<<13 == 0 { // or a short binary fraction, with ties and uneven gaps
			buf = strconv.AppendFloat(append(buf, ' '), float64(value), 'g', -1, 32)
			continue
		}
		// In units of 2^-shift of a place, the decimals that round to value are those within
		// power/2 of exact. If there is none at this place, the nearest at the next will do.
		s, shift := scales[e], (150-minExponent-e)&63
		exact, half := uint64(word&(1<<23-1)|1<<23)*s.power, uint64(1)<<shift>>1
		coarse := (exact + half) >> shift
		fine := (10*exact + half - 1 + 10*exact>>shift&1) >> shift
		_, fits := bits.Sub64(coarse<<shift-exact+s.power/2, s.power, 0) // 1 or 0, with no branch
		decimal := (fine + fits*(10*coarse-fine)) * s.pad

		// The twelve decimals, a digit to a byte: four in high, and eight in low.
		top, bottom := uint32(decimal/1e8), uint32(decimal%1e8)
		high := uint64(fourDigits[top%1e4])
		low := uint64(fourDigits[bottom/1e4]) | uint64(fourDigits[bottom%1e4])<<32
		size := 14 - bits.LeadingZeros64(low)/8
		if low == 0 {
			size -= bits.LeadingZeros32(uint32(high)) / 8
		}
		out, start := buf[len(buf):][:room], 1+int(word>>31)
		out[0], out[1] = ' ', '-'
		binary.LittleEndian.PutUint64(out[start:], high<<16|uint64(top/1e4)|0x3030_3030_2e30)
		binary.LittleEndian.PutUint64(out[start+6:], low|0x3030_3030_3030_3030)
		buf = buf[:len(buf)+start+size]
	}
	return buf
}
