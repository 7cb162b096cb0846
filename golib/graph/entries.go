package graph

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"unsafe"

	"linevec/golib/mem"
)

// entries is a list of matrix entries. A key is the row above the column's bits.
type entries struct {
	keys    []uint64
	weights []float32 // nil when all are 1
}

func (e entries) slice(lo, hi int) entries { return entries{e.keys[lo:hi], cut(e.weights, lo, hi)} }

func (e entries) release() {
	mem.Release(e.keys)
	mem.Release(e.weights)
}

// resize returns room for n entries in a scratch list, whose contents are lost.
func (e *entries) resize(n int, weighted bool) entries {
	if len(e.keys) < n {
		e.keys = make([]uint64, max(n, 2*len(e.keys)))
	}
	if !weighted {
		return entries{keys: e.keys[:n]}
	}
	if len(e.weights) < n {
		e.weights = make([]float32, len(e.keys))
	}
	return e.slice(0, n)
}

// cut slices weights that may be nil.
func cut(weights []float32, lo, hi int) []float32 {
	if weights == nil {
		return nil
	}
	return weights[lo:hi]
}

// copyWeights is copy, where a nil source stands for ones.
func copyWeights(to, from []float32) {
	if from != nil {
		copy(to, from)
		return
	}
	for i := range to {
		to[i] = 1
	}
}

// checkEntries returns an error unless n more entries fit in memory.
func checkEntries(n int, weighted, replacing bool) error {
	bytes := 8 * n
	if weighted {
		bytes = 12 * n
	}
	return checkRoom(bytes, replacing)
}

// checkRoom is mem.Check. Bytes that replace others as they are released need only addresses.
func checkRoom(bytes int, replacing bool) error {
	if replacing && bytes >= 4<<20 && canReplace(bytes) {
		return nil
	}
	return mem.Check("the edges", float64(bytes))
}

// reserve is make without the zeroing, for a slice that is about to be filled. Its pages take no
// memory until they are written, so one array can grow while another is released.
func reserve[T int32 | uint64 | float32](n int) []T {
	size := n * int(unsafe.Sizeof(T(0)))
	if size < 64<<10 {
		return make([]T, n)
	}
	var b strings.Builder // the standard library's only way to unzeroed memory
	b.Grow(size)
	b.WriteByte(0)
	s := unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(b.String()))), n)
	mem.Huge(s)
	return s
}

// sort orders e by the key bits from low up to high, which is the first that all keys share. It
// keeps equal keys in order.
func (e entries) sort(low, high uint, scratch *entries) {
	n := len(e.keys)
	if n < 2 || high <= low {
		return
	}
	const widest = 11
	most := min(uint(bits.Len(uint(n))), widest)
	passes := (high - low + most - 1) / most
	width := (high - low + passes - 1) / passes
	mask := uint64(1)<<width - 1
	from, to := e, scratch.resize(n, e.weights != nil)
	var next [1 << widest]int32
	for shift := low; shift < high; shift += width {
		clear(next[:1<<width])
		for _, key := range from.keys {
			next[key>>(shift&63)&mask%(1<<widest)]++
		}
		at := int32(0)
		for digit, count := range next[:1<<width] {
			next[digit], at = at, at+count
		}
		scatter(to, from, next[:], shift, mask)
		from, to = to, from
	}
	if passes%2 == 1 {
		copy(e.keys, from.keys)
		copy(e.weights, from.weights)
	}
}

// scatter moves each entry to the next place of its digit.
func scatter[T int32 | int](to, from entries, next []T, shift uint, mask uint64) {
	keys, weights := to.keys, to.weights
	if weights == nil {
		for _, key := range from.keys {
			place := &next[key>>(shift&63)&mask]
			at := *place
			keys[at], *place = key, at+1
		}
		return
	}
	for i, key := range from.keys {
		place, w := &next[key>>(shift&63)&mask], float32(1)
		if from.weights != nil {
			w = from.weights[i]
		}
		at := *place
		keys[at], weights[at], *place = key, w, at+1
	}
}

// merge adds up the repeats in a sorted list, in place and in order, so that sums are repeatable.
func (e entries) merge(columnBits uint) (entries, error) {
	keys := e.keys
	kept := 1
	for kept < len(keys) && keys[kept] != keys[kept-1] {
		kept++
	}
	if kept >= len(keys) {
		return e, nil
	}
	kept--
	sums := e.weights
	if sums == nil {
		distinct := kept + 1
		for i := kept + 1; i < len(keys); i++ {
			if keys[i] != keys[i-1] {
				distinct++
			}
		}
		sums = reserve[float32](distinct)
		copyWeights(sums[:kept], nil)
	}
	for i := kept; i < len(keys); kept++ {
		key, first := keys[i], i
		for i++; i < len(keys) && keys[i] == key; i++ {
		}
		sum := float64(i - first)
		if e.weights != nil {
			sum = 0
			for _, w := range e.weights[first:i] {
				sum += float64(w)
			}
			if sum > math.MaxFloat32 {
				err := fmt.Errorf("its repeats add up, and %w", weightError(sum))
				return e, &EdgeError{int32(key >> columnBits), int32(key & (1<<columnBits - 1)), err}
			}
		}
		keys[kept], sums[kept] = key, float32(sum)
	}
	e.slice(kept, len(keys)).release()
	return entries{keys[:kept], sums[:kept]}, nil
}
