package line

import (
	"context"
	"math"

	"linevec/golib/graph"
	"linevec/golib/par"
)

// Under Options.Balance a vertex's degree is measured against the degrees around it. A hub still
// stands out from its neighbours, but a dense region takes no more of the samples and negatives
// for each of its vertices than a sparse one, whether or not the two are joined.

// aroundSteps is how far "around" reaches.
const aroundSteps = 4

// surroundings lists the stages that set Shard.around to the mean log of the degrees near each
// vertex. They are given the arrays that Shard.weightedDegree reads.
func surroundings(degrees string) []Stage {
	stages := []Stage{local("take the degrees' logs", degrees, "around", takeLogs)}
	for step := range aroundSteps {
		// Later steps go only halfway, so that the two sides of a bipartite graph mix.
		kept := 0.5
		if step == 0 {
			kept = 0
		}
		stages = append(stages,
			sweep("sum the logs around", "around", "totals", sumAround),
			local("average them", "neighbours", "around totals", averageAround(kept)),
		)
	}
	return stages
}

func takeLogs(ctx context.Context, s *Shard) error {
	return s.eachRow(ctx, valuesPerTask, func(v int) {
		if degree := s.weightedDegree(v); degree > 0 {
			s.around[v] = float32(math.Log(degree))
		}
	})
}

// sumAround ignores the edges' weights and direction.
func sumAround(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	err := eachRowOf(ctx, block, nil, func(v int, targets []int32, _ []float32) {
		sum, around := 0.0, to.around
		graph.Ahead(block, v, around)
		for _, t := range targets {
			sum += float64(around[t])
		}
		from.totals[v] += sum
	})
	if err != nil || !from.Directed {
		return err
	}
	return eachRowOf(par.WithThreads(ctx, 1), block, nil, func(v int, targets []int32, _ []float32) {
		own, totals := float64(from.around[v]), to.totals
		graph.Ahead(block, v, totals)
		for _, t := range targets {
			totals[t] += own
		}
	})
}

func averageAround(kept float64) func(context.Context, *Shard) error {
	return func(ctx context.Context, s *Shard) error {
		return s.eachRow(ctx, valuesPerTask, func(v int) {
			if n := s.neighbours[v]; n > 0 {
				s.around[v] = float32(kept*float64(s.around[v]) + (1-kept)*s.totals[v]/float64(n))
			}
			s.totals[v] = 0
		})
	}
}
