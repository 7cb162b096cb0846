package densify

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// collect returns the directed graph whose rows are given by row, and reports progress in vertices.
func (net *network) collect(ctx context.Context, row func(w *walker, v int32) ([]item, error)) (*graph.Graph, error) {
	const (
		span      = 64
		checkStep = 1 << 22 // entries between two checks of memory
	)
	n := net.Len()
	offsets, err := mem.Make[int64]("the vertices", n+1)
	if err != nil {
		return nil, err
	}
	// An entry is its target above the bits of its weight, so that a plain sort orders a row.
	spans := make([][]uint64, (n+span-1)/span)
	walkers, buffers := make([]*walker, par.Threads(ctx)), make([][]uint64, par.Threads(ctx))
	var done, size atomic.Int64
	err = par.Ranges(ctx, n, span, func(worker, lo, hi int) error {
		if walkers[worker] == nil {
			walkers[worker] = &walker{network: net, ctx: ctx}
		}
		entries := buffers[worker][:0]
		for v := lo; v < hi; v++ {
			items, err := row(walkers[worker], int32(v))
			if err != nil {
				return err
			}
			for _, it := range items {
				weight, err := graph.Weight(max(it.weight, graph.MinWeight))
				if err != nil {
					return &graph.EdgeError{Source: int32(v), Target: it.vertex, Err: err}
				}
				entries = append(entries, uint64(it.vertex)<<32|uint64(math.Float32bits(weight)))
			}
			slices.Sort(entries[len(entries)-len(items):])
			offsets[v+1] = int64(len(items))
		}
		spans[lo/span], buffers[worker] = slices.Clone(entries), entries
		par.Report(ctx, par.Progress{Done: done.Add(int64(hi - lo)), Total: int64(n)})
		if total := size.Add(int64(len(entries))); total%checkStep < int64(len(entries)) {
			return mem.Check("the new edges", 8*float64(total))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	g, err := allocate(offsets)
	if err != nil {
		return nil, err
	}
	return g, par.For(ctx, len(spans), func(_, i int) error {
		at := offsets[i*span]
		for k, entry := range spans[i] {
			g.Targets[at+int64(k)], g.Weights[at+int64(k)] = int32(entry>>32), math.Float32frombits(uint32(entry))
		}
		spans[i] = nil
		return nil
	})
}

// allocate returns a directed graph with room for offsets[v+1] entries in row v.
func allocate(offsets []int64) (g *graph.Graph, err error) {
	for v := 1; v < len(offsets); v++ {
		offsets[v] += offsets[v-1]
	}
	g = &graph.Graph{Offsets: offsets, Directed: true}
	size := int(offsets[g.Len()])
	if g.Targets, err = mem.Make[int32]("the new edges", size); err == nil {
		g.Weights, err = mem.Make[float32]("the new edges", size)
	}
	return g, err
}

// union returns the entries of a and b, with the greater weight where both have one. It destroys a.
func union(ctx context.Context, a, b *graph.Graph) (*graph.Graph, error) {
	defer release(a)
	offsets, err := mem.Make[int64]("the vertices", a.Len()+1)
	if err != nil {
		return nil, err
	}
	var g *graph.Graph // nil while counting
	merge := func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			x, xWeights := a.Row(v)
			y, yWeights := b.Row(v)
			count := int64(0)
			for i, j := 0, 0; i < len(x) || j < len(y); count++ {
				takeX, takeY := j == len(y) || i < len(x) && x[i] <= y[j], i == len(x) || j < len(y) && y[j] <= x[i]
				target, weight := int32(0), 0.0
				if takeX {
					target, weight = x[i], weightAt(xWeights, i)
					i++
				}
				if takeY {
					target, weight = y[j], max(weight, weightAt(yWeights, j))
					j++
				}
				if g != nil {
					g.Targets[offsets[v]+count], g.Weights[offsets[v]+count] = target, float32(weight)
				}
			}
			if g == nil {
				offsets[v+1] = count
			}
		}
		return nil
	}
	if err := par.Ranges(ctx, a.Len(), 256, merge); err != nil {
		return nil, err
	}
	if g, err = allocate(offsets); err != nil {
		return nil, err
	}
	return g, par.Ranges(ctx, a.Len(), 256, merge)
}

func release(g *graph.Graph) {
	mem.Release(g.Targets)
	mem.Release(g.Weights)
}
