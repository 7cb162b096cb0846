package sample

import (
	"context"
	"errors"
	"math"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// Noise is degree^0.75: a vertex's weight in the distribution of negatives.
func Noise(degree float64) float64 {
	root := math.Sqrt(degree)
	return root * math.Sqrt(root)
}

// Degrees returns each vertex's out-weight, and its in-weight plus out-weight.
func Degrees(ctx context.Context, g *graph.Graph) (out, total []float64, err error) {
	out, err1 := mem.Make[float64]("degrees", g.Len())
	total, err2 := mem.Make[float64]("degrees", g.Len())
	if err := errors.Join(err1, err2); err != nil {
		return nil, nil, err
	}
	err = g.Spans(ctx, 1<<18, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			targets, weights := g.Row(v)
			sum := float64(len(targets) - len(weights))
			for _, w := range weights {
				sum += float64(w)
			}
			if out[v], total[v] = sum, sum; !g.Directed {
				total[v] *= 2
			}
		}
		return nil
	})
	if err != nil || !g.Directed {
		return out, total, err
	}
	// One thread adds the in-weights, so that their order is fixed.
	return out, total, par.Ranges(par.WithThreads(ctx, 1), len(g.Targets), 1<<20, func(_, lo, hi int) error {
		for e := lo; e < hi; e++ {
			if g.Weights == nil {
				total[g.Targets[e]]++
			} else {
				total[g.Targets[e]] += float64(g.Weights[e])
			}
		}
		return nil
	})
}
