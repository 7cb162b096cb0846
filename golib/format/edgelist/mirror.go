package edgelist

import (
	"context"
	"slices"
	"sync/atomic"

	"linevec/golib/graph"
	"linevec/golib/par"
)

func (l *layout) hasMirrors() bool { return l.dicts && !l.directed && !l.bipartite }

// mergeMirrors makes the rows of a networkx file undirected. networkx writes an undirected edge
// once, and reads "b a" after "a b" as the same edge. So if every pair of such rows agrees on its
// weight, each counts once; otherwise they add, as in any other list, and no weight is lost. It
// also returns the number of pairs that counted once.
func mergeMirrors(ctx context.Context, rows *graph.Graph) (*graph.Graph, int64, error) {
	const span = 1 << 10
	weight := func(from, to int32) float32 {
		targets, weights := rows.Row(int(from))
		at, found := slices.BinarySearch(targets, to)
		switch {
		case !found:
			return 0
		case weights == nil:
			return 1
		}
		return weights[at]
	}
	var agree, differ atomic.Int64
	err := par.Ranges(ctx, rows.Len(), span, func(_, lo, hi int) error {
		var same, other int64
		for v := int32(lo); v < int32(hi); v++ {
			targets, _ := rows.Row(int(v))
			for _, t := range targets {
				if t >= v {
					break
				}
				if back := weight(t, v); back == weight(v, t) {
					same++
				} else if back != 0 {
					other++
				}
			}
		}
		agree.Add(same)
		differ.Add(other)
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	g, err := rows.Undirected(ctx)
	if err != nil || agree.Load() == 0 || differ.Load() > 0 {
		return g, 0, err
	}
	err = par.Ranges(ctx, g.Len(), span, func(_, lo, hi int) error {
		for v := int32(lo); v < int32(hi); v++ {
			targets, weights := g.Row(int(v))
			for i := range weights {
				weights[i] = max(weight(v, targets[i]), weight(targets[i], v))
			}
		}
		return nil
	})
	if !slices.ContainsFunc(g.Weights, func(w float32) bool { return w != 1 }) {
		g.Weights = nil
	}
	return g, agree.Load(), err
}
