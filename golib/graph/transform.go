package graph

import (
	"context"
	"slices"
)

// Undirected returns g if it is undirected, and otherwise A + Aᵀ with each self-loop counted once.
func (g *Graph) Undirected(ctx context.Context) (*Graph, error) {
	if !g.Directed {
		return g, nil
	}
	return g.rebuild(ctx, false)
}

// Transpose returns g with every edge reversed, which is g itself if it is undirected.
func (g *Graph) Transpose(ctx context.Context) (*Graph, error) {
	if !g.Directed {
		return g, nil
	}
	return g.rebuild(ctx, true)
}

// rebuild makes a graph of the reversed edges of g.
func (g *Graph) rebuild(ctx context.Context, directed bool) (*Graph, error) {
	s := newSorter(ctx, g.Len())
	defer s.release()
	how := byEntry
	if directed {
		how = byRow
	}
	runs, err := s.sort(ctx, g.reversed(s.bits, directed), how)
	if err != nil {
		return nil, err
	}
	return s.assemble(ctx, runs, directed, g.Types)
}

// reversed feeds the entries of gᵀ; unless directed, each is folded into the lower triangle.
func (g *Graph) reversed(bits uint, directed bool) feed {
	size := len(g.Targets)
	in := feed{tasks: (size + batchSize - 1) / batchSize, size: size, weighted: g.Weights != nil}
	in.load = func(task int, buf *entries) (entries, error) {
		lo, hi := task*batchSize, min((task+1)*batchSize, size)
		keys := buf.resize(hi-lo, false).keys
		next, _ := slices.BinarySearch(g.Offsets, int64(lo)+1)
		for i, t := range g.Targets[lo:hi] {
			for g.Offsets[next] <= int64(lo+i) {
				next++
			}
			row, column := uint64(next-1), uint64(t)
			keys[i] = column<<(bits&63) | row
			if !directed {
				keys[i] = max(keys[i], row<<(bits&63)|column)
			}
		}
		return entries{keys, cut(g.Weights, lo, hi)}, nil
	}
	return in
}
