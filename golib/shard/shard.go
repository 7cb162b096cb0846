// Package shard is the work that one machine does when a graph's vertices are cut into shards.
// Package line has the stages of the fit; this one has their training, which must visit a pair of
// shards at a time. A block is the edges from one shard to another, as a Graph whose rows are
// numbered in the first and whose targets in the second.
//
// A round is a tournament, in each step of which the shards sit in pairs and train the blocks
// between them. At a depth above 1, walks go from shard to shard ahead of training, and their steps
// become the blocks.
package shard

import (
	"context"
	"errors"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/line"
	"linevec/golib/mem"
	"linevec/golib/sample"
	"linevec/golib/train"
)

// Shard is a shard that knows its place.
type Shard struct {
	*line.Shard
	Index int
}

// The keys of random streams.
const seedKey, trainKey, walkKey = -10, -11, -12

// New makes a shard with no arrays.
func New(o line.Options, cut line.Cut, index int) (Shard, error) {
	o.Seed = uint64(sample.NewRand(o.Seed, seedKey, index))
	s, err := line.NewShard(&line.Model{Options: o}, cut)
	return Shard{s, index}, err
}

// Losses tallies training.
type Losses struct {
	Samples  float64
	Measured float64 // those in visits that were long enough to report a loss
	Sum      float64 // of their losses
}

// Train is one step's training of an order, by its index, on the block from s to another shard.
// Negatives come from that shard. At a depth above 1 the block is from Collect.
func (s Shard) Train(ctx context.Context, index, step int, to Shard, block *graph.Graph, losses *Losses) error {
	schedule := s.Schedule()
	leg, err := schedule.legOf(step)
	if err != nil {
		return err
	}
	chance := func(v int) float64 { return float64(block.Offsets[v+1]-block.Offsets[v]) / s.entries(schedule, leg) }
	if s.Depth[index] == 1 {
		chance = func(v int) float64 { return s.ChanceIn(index, v, block) }
		if block, err = s.Followed(ctx, index, to.Shard, block); err != nil {
			return err
		}
	}
	o := s.Objective(index, to.Shard, block)
	o.Depth, o.Reweigh = 1, nil
	if o.Source, err = mem.Make[float64]("a block's samples", s.Rows); err != nil {
		return err
	}
	defer mem.Release(o.Source)

	r := sample.NewRand(s.Seed, trainKey, step, index, to.Index)
	expected, inRound := uniform(&r), float64(s.Samples)/float64(schedule.Rounds) // which rounds without bias
	for v := range o.Source {
		o.Source[v] = inRound * chance(v)
		expected += o.Source[v]
	}
	if !(expected < line.MaxSamples+1) || slices.Min(o.Source) < 0 || !(slices.Max(o.Noise) > 0) && expected >= 1 {
		return errors.New("the shards' weights are out of range")
	}
	plan, steps := s.Plan(), float64(schedule.Steps())
	plan.Samples, plan.Seed = int64(expected), r.Uint64()
	plan.Before, plan.After = float64(step)/steps, 1-float64(step+1)/steps
	curve, err := train.Run(ctx, plan, o)

	losses.Samples += float64(plan.Samples)
	curve = slices.DeleteFunc(curve, func(point float64) bool { return point == 0 })
	for _, point := range curve {
		weight := float64(plan.Samples) / float64(len(curve))
		losses.Measured, losses.Sum = losses.Measured+weight, losses.Sum+weight*point
	}
	return err
}

// Scales returns the factors on the relations' weights that give them their shares. Each has so
// many entries, of that total weight.
func Scales(relations []graph.Relation, shares, entries, weights []float64) (scales []float64) {
	all := 0.0
	for _, count := range entries {
		all += count
	}
	for i, r := range relations {
		scales = append(scales, r.Total(shares[i]/slices.Max(shares))*all/weights[i])
	}
	return scales
}

func uniform(r *sample.Rand) float64 { return float64(r.Uint64()>>11) / (1 << 53) }
