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
	var (
		first  [Block]int64
		degree [Block]uint32
		slot   [Block]uint32
		coin   [Block]uint32
	)
	offsets, targets := w.g.Offsets, w.g.Targets
	at = at[:len(at):min(len(at), Block)]
	to = to[:len(at)]
	for i, v := range at {
		lo, hi := offsets[v], offsets[v+1]
		if lo == hi {
			lo, hi = offsets[home[i]], offsets[home[i]+1]
		}
		var x uint64
		r, x = r.Next()
		k, rest := bits.Mul64(x, uint64(hi-lo))
		j := uint8(i)
		first[j], degree[j], slot[j], coin[j] = lo, uint32(hi-lo), uint32(k), uint32(rest>>32)
	}
	if w.alias != nil {
		var cell [Block]uint32
		for i := range at {
			j := uint8(i)
			cell[j] = w.alias[first[j]+int64(slot[j])]
		}
		for i := range at {
			j := uint8(i)
			slot[j] = uint32(resolve(cell[j], aliasMask(int(degree[j])), slot[j], coin[j]))
		}
	}
	for i := range to {
		j := uint8(i)
		to[i] = targets[first[j]+int64(slot[j])]
	}
	return r
}
