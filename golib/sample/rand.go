// Package sample draws vertices and edges in proportion to their weights, in constant time, by
// the alias method.
package sample

import "math/bits"

// Rand is the state of a wyrand generator. It is a value, so that hot loops keep it in a register.
type Rand uint64

// NewRand starts the stream that a seed and a list of keys name, such as a round and a task.
func NewRand(seed uint64, keys ...int) Rand {
	_, x := Rand(seed).Next()
	for _, key := range keys {
		_, x = Rand(x ^ uint64(key)).Next()
	}
	return Rand(x)
}

// Next returns the following state and 64 random bits.
func (r Rand) Next() (Rand, uint64) {
	r += 0xa0761d6478bd642f
	hi, lo := bits.Mul64(uint64(r), uint64(r)^0xe7037ed1a0b428db)
	return r, hi ^ lo
}

// Uint64 advances r. It makes *Rand a math/rand/v2 Source.
func (r *Rand) Uint64() (x uint64) {
	*r, x = r.Next()
	return x
}
