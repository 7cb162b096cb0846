package line

import (
	"context"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// weighing finds how often each vertex starts a sample, and how often it is a negative.
func (o Options) weighing(cut Cut) (stages []Stage) {
	if o.Balance {
		stages = append(stages, sweep("count neighbours", "", "neighbours", countNeighbours))
	}
	stages = append(stages, o.balancing(cut)...)
	sums, results := "leaving2", "degree source1 source2 noise"
	for _, view := range o.views(cut) {
		stages = append(stages, sweep("sum the weights", o.balanced(cut), named("leaving", view), sumLeaving(view)).over(view))
		sums += " " + named("leaving", view)
	}
	if cut.Directed || o.balances(cut) {
		stages = append(stages, sweep("sum the weights that arrive", o.balanced(cut), "arriving", sumArriving))
		sums += " arriving"
	}
	if o.Balance {
		stages = append(stages, surroundings(sums)...)
		sums, results = sums+" around", results+" popularity"
	}
	return append(stages,
		reduction("sum the degrees", sums, "degreeSum", sumDegrees),
		local("weigh the vertices", sums+" degreeSum", results, weigh),
	)
}

// eachRowOf calls do with each row of a block that has an edge, in parallel. The weights are nil if
// all are 1, and have been through reweigh unless that is nil.
func eachRowOf(ctx context.Context, block *graph.Graph, reweigh sample.Reweigh, do func(v int, targets []int32, weights []float32)) error {
	scratch := make([][]float32, par.Threads(ctx))
	return block.Spans(ctx, 1<<16, func(worker, lo, hi int) error {
		for v := lo; v < hi; v++ {
			targets, weights := block.Row(v)
			if len(targets) == 0 {
				continue
			}
			if reweigh != nil {
				scratch[worker] = slices.Grow(scratch[worker][:0], len(weights))
				weights = reweigh(v, weights, scratch[worker][:len(weights)])
			}
			do(v, targets, weights)
		}
		return nil
	})
}

// sumLeaving adds to Shard.leaving what the edges that leave each vertex count for in a view.
func sumLeaving(view int) func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	return func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
		return eachRowOf(ctx, block, from.reweigh(view, to, block), func(v int, targets []int32, weights []float32) {
			sum := float64(len(targets) - len(weights))
			for _, w := range weights {
				sum += float64(w)
			}
			from.leaving[view][v] += sum
		})
	}
}

// ownShare is what a vertex's own edges add to the weight that reaches it, so that one which
// nothing reaches, or only faintly, is still trained and can still be recommended.
const ownShare = 0.1

// reached is the weight that reaches a vertex.
func (s *Shard) reached(v int) float64 {
	if s.Directed || s.balances(s.Cut) {
		return (s.arriving[v] + ownShare*s.leaving[1][v]) / (1 + ownShare)
	}
	return s.leaving[1][v]
}

// weightedDegree is a vertex's in-weight plus its out-weight.
func (s *Shard) weightedDegree(v int) float64 {
	if s.Directed {
		return s.leaving[1][v] + s.arriving[v]
	}
	return 2 * s.reached(v)
}

// standard is what a vertex's degree is measured against, up to a factor that is the same for all.
func (s *Shard) standard(v int) float64 {
	if s.Balance {
		return math.Exp(float64(s.around[v]))
	}
	return 1
}

// sumDegrees finds the sum of the degrees, and the number that are above zero.
func sumDegrees(_ context.Context, s *Shard) error {
	sum, count := 0.0, 0.0
	for v := range s.Rows {
		if degree := s.weightedDegree(v); degree > 0 {
			sum, count = sum+degree/s.standard(v), count+1
		}
	}
	s.degreeSum[0], s.degreeSum[1] = sum, count
	return nil
}

// leastDegree keeps a vertex with an edge, however faint, from rounding to a Degree of zero.
const leastDegree = 1e-37

func weigh(ctx context.Context, s *Shard) error {
	mean := s.degreeSum[0] / s.degreeSum[1]
	return s.eachRow(ctx, valuesPerTask, func(v int) {
		whole, unit := s.weightedDegree(v), mean*s.standard(v)
		if s.Balance {
			s.Popularity[v] = float32(2 * s.reached(v) / unit)
		}
		if s.Degree[v] = 0; whole == 0 {
			return
		}
		degree := whole / unit
		s.Degree[v], s.noise[v] = float32(max(degree, leastDegree)), sample.Noise(degree)
		starts := degree * dampStarts(degree, s.Damping)
		s.source[0][v], s.source[1][v] = starts, starts
		if s.Directed {
			for _, view := range s.views(s.Cut) {
				s.source[view][v] *= s.leaving[view][v] / whole
			}
		}
	})
}

// damp is the factor by which a vertex counts for less than its edges say. Its degree is a
// multiple of the mean.
func damp(degree, damping float64) float64 {
	if damping == 0 || degree == 0 {
		return 1
	}
	return math.Exp(-damping * math.Log(degree))
}

// dampStarts is damp for how often a vertex starts a sample. It does so as if it had at least a
// hundredth of the mean degree, since otherwise a region of light edges would go untrained.
func dampStarts(degree, damping float64) float64 {
	const lightest = 0.01
	if damping > 0 && degree > 0 && degree < lightest {
		return damp(lightest, damping) * lightest / degree
	}
	return damp(degree, damping)
}
