package graph

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"linevec/golib/mem"
)

// DetectSymmetry marks a newly built graph as undirected if it equals its transpose. Weights that
// differ only by rounding, as those of a computed kernel do, count as equal and take the larger.
func (g *Graph) DetectSymmetry(ctx context.Context) error {
	edges, weights, err := g.imbalance(ctx)
	if err != nil || edges != 0 {
		return err
	}
	if weights == 0 {
		g.Directed = false
		return nil
	}
	t, err := g.Transpose(ctx)
	if err != nil || t == g {
		return err
	}
	defer func() {
		mem.Release(t.Targets)
		mem.Release(t.Weights)
	}()
	if !slices.Equal(g.Offsets, t.Offsets) || !slices.Equal(g.Targets, t.Targets) {
		return nil
	}
	const rounding = 1e-5
	for i, w := range t.Weights {
		if w > g.Weights[i]*(1+rounding) {
			return nil
		}
	}
	for i, w := range t.Weights {
		g.Weights[i] = max(g.Weights[i], w)
	}
	g.Directed = false
	return nil
}

// imbalance adds a hash of each entry above the diagonal and subtracts that of each below, without
// and with their weights. It is 0 if they mirror each other, and otherwise once in 2⁶⁴ times.
func (g *Graph) imbalance(ctx context.Context) (edges, weights uint64, err error) {
	err = g.Spans(ctx, 1<<16, func(_, lo, hi int) error {
		var bare, weighed uint64
		for v := lo; v < hi; v++ {
			targets, w := g.Row(v)
			for i, t := range targets {
				a, b := int64(v), int64(t)
				sign, hash := uint64((b-a)>>63-(a-b)>>63), mix(uint64(min(a, b)<<32|max(a, b)))
				if bare += sign * hash; w != nil {
					weighed += sign * mix(hash+uint64(math.Float32bits(w[i])))
				}
			}
		}
		atomic.AddUint64(&edges, bare)
		atomic.AddUint64(&weights, weighed)
		return nil
	})
	return edges, weights, err
}

// mix is the output function of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
