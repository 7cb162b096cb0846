package sample

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// Block is the most walks that advance together.
const Block = 256

// Walker draws out-neighbours in proportion to edge weight.
type Walker struct {
	g     *graph.Graph
	alias Alias // a table for each vertex, laid out as the entries; nil if all weigh the same
}

// NewWalker builds the tables, at 4 bytes an entry of a weighted graph.
func NewWalker(ctx context.Context, g *graph.Graph) (*Walker, error) {
	w := &Walker{g: g}
	var unequal atomic.Bool
	err := par.Ranges(ctx, len(g.Weights), 1<<20, func(_, lo, hi int) error {
		if !unequal.Load() && slices.ContainsFunc(g.Weights[lo:hi], func(x float32) bool { return x != g.Weights[0] }) {
			unequal.Store(true)
		}
		return nil
	})
	if err != nil || !unequal.Load() {
		return w, err
	}
	if w.alias, err = mem.Make[uint32]("the edge sampler", len(g.Targets)); err != nil {
		return nil, err
	}
	scratch := make([][]int64, par.Threads(ctx))
	return w, g.Spans(ctx, 1<<16, func(worker, lo, hi int) error {
		for v := lo; v < hi; v++ {
			if _, weights := g.Row(v); len(weights) > 0 {
				scratch[worker] = Fill(w.alias[g.Offsets[v]:g.Offsets[v+1]], weights, scratch[worker])
			}
		}
		return nil
	})
}

// Release frees the tables. The walker must not be used again.
func (w *Walker) Release() { mem.Release(w.alias) }

// Step moves each of up to Block walks from at[i] to a neighbour, to[i]. A walk at a dead end
// starts again from home[i], which must have an edge. Each stage is a loop of its own so that
// its cache misses overlap.
func (w *Walker) Step(r Rand, home, at, to []int32) Rand {
	var first [Block]int64
	var degree [Block]uint32
	n := len(at)
	spans(first[:n], degree[:n], w.g.Offsets, home, at)
	if w.alias == nil {
		r = pick(r, first[:n], degree[:n])
	} else {
		r = w.alias.pick(r, first[:n], degree[:n])
	}
	targets, to := w.g.Targets, to[:n]
	for i, entry := range first[:n] {
		to[i] = targets[entry]
	}
	return r
}

// spans finds the first entry, and the number of entries, from which each walk goes on.
//
//go:noinline
func spans(first []int64, degree []uint32, offsets []int64, home, at []int32) {
	first, degree = first[:len(at)], degree[:len(at)]
	for i, v := range at {
		hi, lo := offsets[int(v)+1], offsets[v]
		if lo == hi {
			lo, hi = offsets[home[i]], offsets[home[i]+1]
		}
		first[i], degree[i] = lo, uint32(hi-lo)
	}
}

// pick moves each entry on to a random one of its span.
//
//go:noinline
func pick(r Rand, entries []int64, degree []uint32) Rand {
	entries = entries[:len(degree)]
	for i, n := range degree {
		var x uint64
		r, x = r.Next()
		k, _ := bits.Mul64(x, uint64(n))
		entries[i] += int64(k)
	}
	return r
}

// pick is the same by weight, where a holds a table for each span.
func (a Alias) pick(r Rand, entries []int64, degree []uint32) Rand {
	var slot, coin, cell [Block]uint32
	entries = entries[:len(degree)]
	for i, n := range degree {
		var x uint64
		r, x = r.Next()
		k, rest := bits.Mul64(x, uint64(n))
		slot[uint8(i)], coin[uint8(i)] = uint32(k), uint32(rest>>32)
	}
	for i, first := range entries {
		cell[uint8(i)] = a[first+int64(slot[uint8(i)])]
	}
	for i, n := range degree {
		j := uint8(i)
		entries[i] += int64(resolve(cell[j], aliasMask(int(n)), slot[j], coin[j]))
	}
	return r
}
