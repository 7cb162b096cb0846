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

// Reweigh gives the weights by which a walk leaves vertex v, in place of those stored, which it must
// not change. It may use and return scratch, which is as long. Several calls run at once.
type Reweigh func(v int, weights, scratch []float32) []float32

// NewWalker builds the tables, at 4 bytes an entry of a weighted graph. Unless it is nil, reweigh
// is called for each vertex with an edge, except in a graph whose weights are all the same.
func NewWalker(ctx context.Context, g *graph.Graph, reweigh Reweigh) (*Walker, error) {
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
	units, scratch := make([][]int64, par.Threads(ctx)), make([][]float32, par.Threads(ctx))
	return w, g.Spans(ctx, 1<<16, func(worker, lo, hi int) error {
		for v := lo; v < hi; v++ {
			_, weights := g.Row(v)
			if len(weights) == 0 {
				continue
			}
			if reweigh != nil {
				scratch[worker] = slices.Grow(scratch[worker][:0], len(weights))[:len(weights)]
				weights = reweigh(v, weights, scratch[worker])
			}
			units[worker] = Fill(w.alias[g.Offsets[v]:g.Offsets[v+1]], weights, units[worker])
		}
		return nil
	})
}

// WalkerOf uses tables that Fill has made for each vertex, laid out as the entries. With nil tables
// all edges weigh the same.
func WalkerOf(g *graph.Graph, tables Alias) *Walker { return &Walker{g, tables} }

// Release frees the tables. The walker must not be used again.
func (w *Walker) Release() { mem.Release(w.alias) }

// Step moves each of up to Block walks from at[i] to a neighbour, to[i]. A walk at a dead end
// starts again from home[i], which must have an edge.
//
// Nearly every read here misses the cache. So each stage goes over the whole block, and as it
// goes prefetches what the next stage will read.
func (w *Walker) Step(r Rand, home, at, to []int32) Rand {
	var entries [Block]int64
	n, g := len(at), w.g
	if w.alias == nil {
		for lo := 0; lo < n; lo += mem.PrefetchRun {
			hi := min(lo+mem.PrefetchRun, n)
			r = pickEvenly(r, entries[lo:hi], g.Offsets, home[lo:hi], at[lo:hi])
			mem.Prefetch(g.Targets, entries[lo:hi])
		}
	} else {
		var tosses [Block]toss
		for lo := 0; lo < n; lo += mem.PrefetchRun {
			hi := min(lo+mem.PrefetchRun, n)
			r = pickSlots(r, entries[lo:hi], tosses[lo:hi], g.Offsets, home[lo:hi], at[lo:hi])
			mem.Prefetch(w.alias, entries[lo:hi])
		}
		for lo := 0; lo < n; lo += mem.PrefetchRun {
			hi := min(lo+mem.PrefetchRun, n)
			w.alias.settle(entries[lo:hi], tosses[lo:hi])
			mem.Prefetch(g.Targets, entries[lo:hi])
		}
	}
	targets, to := g.Targets, to[:n]
	for i, entry := range entries[:n] {
		to[i] = targets[entry]
	}
	return r
}

// Expect prefetches for a Step from these vertices.
func (w *Walker) Expect(at []int32) { mem.Prefetch(w.g.Offsets, at) }

// span is the first entry, and the number of entries, from which a walk goes on.
func span(offsets []int64, home, at int32) (first int64, count uint64) {
	end := offsets[int(at)+1]
	if first = offsets[at]; first == end {
		end, first = offsets[int(home)+1], offsets[home]
	}
	return first, uint64(end - first)
}

// The stages are functions, so that each loop has the registers to itself.

// pickEvenly chooses an entry for each walk.
//
//go:noinline
func pickEvenly(r Rand, entries, offsets []int64, home, at []int32) Rand {
	home, at = home[:len(entries)], at[:len(entries)]
	for i := range entries {
		first, count := span(offsets, home[i], at[i])
		var x uint64
		r, x = r.Next()
		k, _ := bits.Mul64(x, count)
		entries[i] = first + int64(k)
	}
	return r
}

// toss is a draw from an alias table that has yet to read its slot.
type toss struct{ slot, coin, mask uint32 }

// pickSlots chooses a slot of the alias tables for each walk.
//
//go:noinline
func pickSlots(r Rand, entries []int64, tosses []toss, offsets []int64, home, at []int32) Rand {
	tosses, home, at = tosses[:len(entries)], home[:len(entries)], at[:len(entries)]
	for i := range entries {
		first, count := span(offsets, home[i], at[i])
		var x uint64
		r, x = r.Next()
		k, rest := bits.Mul64(x, count)
		entries[i], tosses[i] = first+int64(k), toss{uint32(k), uint32(rest >> 32), aliasMask(int(count))}
	}
	return r
}

// settle moves each entry from its slot to the item that its toss gives.
//
//go:noinline
func (a Alias) settle(entries []int64, tosses []toss) {
	entries = entries[:len(tosses)]
	for i, t := range tosses {
		entries[i] += int64(resolve(a[entries[i]], t.mask, t.slot, t.coin)) - int64(t.slot)
	}
}
