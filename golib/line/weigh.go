package line

import (
	"context"
	"math"

	"linevec/golib/graph"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// weighing finds how often each vertex starts a sample, and how often it is a negative.
func (o Options) weighing(directed bool) []Stage {
	// Without direction, a sample of either order leaves a vertex by the same edges.
	if !directed {
		return []Stage{
			sweep("sum the weights", "", "leaving1 leaving2", sumLeaving(0, 1)),
			reduction("sum the degrees", "leaving2", "degreeSum", sumDegrees),
			local("weigh the vertices", "leaving1 leaving2 degreeSum", "degree source1 source2 noise", weigh),
		}
	}
	stages := []Stage{sweep("sum the weights", "", "leaving2 arriving", sumBothWays)}
	if o.Order != Second {
		stages = append(stages, sweep("sum the weights without direction", "", "leaving1", sumLeaving(0)).undirected())
	}
	return append(stages,
		reduction("sum the degrees", "leaving2 arriving", "degreeSum", sumDegrees),
		local("weigh the vertices", "leaving1 leaving2 arriving degreeSum", "degree source1 source2 noise", weigh),
	)
}

// rowWeight is the weight of the edges that leave v.
func rowWeight(block *graph.Graph, v int) float64 {
	targets, weights := block.Row(v)
	sum := float64(len(targets) - len(weights))
	for _, w := range weights {
		sum += float64(w)
	}
	return sum
}

// sumLeaving adds each row's weight to Shard.leaving, for the orders with these indexes.
func sumLeaving(indexes ...int) func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	return func(ctx context.Context, from, _ *Shard, block *graph.Graph) error {
		return block.Spans(ctx, 1<<18, func(_, lo, hi int) error {
			for v := lo; v < hi; v++ {
				weight := rowWeight(block, v)
				for _, index := range indexes {
					from.leaving[index][v] += weight
				}
			}
			return nil
		})
	}
}

func sumBothWays(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	if err := sumLeaving(1)(ctx, from, to, block); err != nil {
		return err
	}
	// One thread adds the weights that arrive, so that their order is fixed.
	return par.Ranges(par.WithThreads(ctx, 1), len(block.Targets), 1<<20, func(_, lo, hi int) error {
		for e := lo; e < hi; e++ {
			if block.Weights == nil {
				to.arriving[block.Targets[e]]++
			} else {
				to.arriving[block.Targets[e]] += float64(block.Weights[e])
			}
		}
		return nil
	})
}

// weightedDegree is a vertex's in-weight plus its out-weight.
func (s *Shard) weightedDegree(v int) float64 {
	if s.Directed {
		return s.leaving[1][v] + s.arriving[v]
	}
	return 2 * s.leaving[1][v]
}

// sumDegrees finds the sum of the degrees, and the number that are above zero.
func sumDegrees(_ context.Context, s *Shard) error {
	sum, count := 0.0, 0.0
	for v := range s.Rows {
		if degree := s.weightedDegree(v); degree > 0 {
			sum, count = sum+degree, count+1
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
		degree := s.weightedDegree(v) / mean
		if s.Degree[v] = 0; degree > 0 {
			s.Degree[v] = float32(max(degree, leastDegree))
		}
		s.noise[v] = sample.Noise(degree)
		factor := DampStarts(degree, s.Damping)
		s.source[0][v], s.source[1][v] = s.leaving[0][v]*factor, s.leaving[1][v]*factor
	})
}

// Damp is the factor by which a vertex counts for less than its edges say. Its degree is a
// multiple of the mean.
func Damp(degree, damping float64) float64 {
	switch {
	case damping == 0 || degree == 0:
		return 1
	case damping == 0.25:
		return 1 / math.Sqrt(math.Sqrt(degree)) // many times quicker than Pow
	}
	return math.Pow(degree, -damping)
}

// DampStarts is Damp for how often a vertex starts a sample. It does so as if it had at least a
// hundredth of the mean degree, since otherwise a region of light edges would go untrained.
func DampStarts(degree, damping float64) float64 {
	const lightest = 0.01
	if damping > 0 && degree > 0 && degree < lightest {
		return Damp(lightest, damping) * lightest / degree
	}
	return Damp(degree, damping)
}
