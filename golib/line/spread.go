package line

import (
	"context"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
)

// On many shards a vertex's edges are spread over blocks, which are trained one at a time. So its
// samples must be shared out among them, by the weight that each holds.

// SpreadStages is Stages for shards that are not given the whole graph.
func (o Options) SpreadStages(cut Cut) []Stage {
	stages := o.Stages(cut)
	at := slices.IndexFunc(stages, func(s Stage) bool { return s.Kind == Training })
	stages = slices.Replace(stages, at, at+1, o.spreadTraining(stages[at])...)
	for i := range stages {
		stages[i].Frees = nil
	}
	return freeing(stages)
}

// spreadTraining lists the stages that take the place of run, the training of a whole graph.
func (o Options) spreadTraining(run Stage) (stages []Stage) {
	weighs := slices.Clone(run.Reads)
	for index, name := range []string{"followed1", "followed2"} {
		if o.Widths()[index] > 0 && o.Depth[index] == 1 {
			stage := sweep("sum the weights that samples follow", "", name, sumFollowed(index))
			stage.Reads, stage.Undirected = weighs, index == 0
			stages, run.Reads = append(stages, stage), append(run.Reads, name)
		}
	}
	run.Run, run.Reads = start, append(run.Reads, "mass", "census")
	return append(stages, reduction("sum the sources", "source1 source2", "mass", sumSources), run)
}

// Followed returns a block with the weights that an order's samples follow.
func (s *Shard) Followed(ctx context.Context, index int, to *Shard, block *graph.Graph) (*graph.Graph, error) {
	reweigh := s.Objective(index, to, block).Reweigh
	if reweigh == nil || block.Weights == nil {
		return block, nil
	}
	weights, err := mem.Make[float32]("a block's weights", len(block.Weights))
	if err != nil {
		return nil, err
	}
	followed := *block
	followed.Weights = weights
	return &followed, block.Spans(ctx, 1<<16, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			if _, given := block.Row(v); len(given) > 0 {
				_, row := followed.Row(v)
				copy(row, reweigh(v, given, row))
			}
		}
		return nil
	})
}

func sumFollowed(index int) func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	return func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
		block, err := from.Followed(ctx, index, to, block)
		if err != nil {
			return err
		}
		return from.eachRow(ctx, valuesPerTask, func(v int) { from.followed[index][v] += rowWeight(block, v) })
	}
}

func sumSources(_ context.Context, s *Shard) error {
	for index, source := range s.source {
		for _, weight := range source {
			s.mass[index] += weight
		}
	}
	return nil
}

// Chance is that of a sample of an order starting at v, among all the shards' vertices.
func (s *Shard) Chance(index, v int) float64 { return s.source[index][v] / s.mass[index] }

// ChanceIn is that of the sample also leaving by an edge of a block from Followed, at a Depth of 1.
func (s *Shard) ChanceIn(index, v int, block *graph.Graph) float64 {
	if weight := rowWeight(block, v); weight > 0 {
		return s.Chance(index, v) * weight / s.followed[index][v]
	}
	return 0
}

// SameWalks reports whether the two orders draw their samples alike.
func (s *Shard) SameWalks() bool {
	return s.Order == Both && !s.Directed && s.Depth[0] == s.Depth[1] && s.mass[0] == s.mass[1]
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
