// Package shard is the work that one machine does when a graph's vertices are cut into shards
// of equal length. A block is the edges from one shard to another, as a Graph whose rows are
// numbered in the first and whose targets in the second. Its targets may repeat, in any order.
package shard

import (
	"context"
	"errors"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/line"
	"linevec/golib/mem"
	"linevec/golib/sample"
	"linevec/golib/train"
)

// Visit is one stretch of training on one block.
type Visit struct {
	Block    *graph.Graph
	From, To *line.Model // the shards of the sources and of the targets, which may be one
	Density  []float64   // for each source, the samples to draw for each unit of its edges' weight

	Before, After float64 // as in train.Plan
}

// Train updates the shards' columns of the first or the second order, with the options of From.
// Negatives come from To. It returns the number of samples drawn and their mean loss, which is
// 0 if they were too few to be measured.
func (v Visit) Train(ctx context.Context, order line.Order) (samples int64, loss float64, err error) {
	o, widths := v.From.Options, v.From.Widths()
	k, err := kernel.Pick(o.Kernel)
	if err != nil {
		return 0, 0, err
	}
	rows := *v.Block
	rows.Directed = false // spares Degrees the in-weights, which are another shard's
	source, noise, err := sample.Degrees(ctx, &rows)
	if err != nil {
		return 0, 0, err
	}
	defer mem.Release(source)
	defer mem.Release(noise)
	_, coin := sample.NewRand(o.Seed, -1).Next()
	expected := float64(coin>>11) / (1 << 53) // rounds up or down without bias
	for i := range source {
		source[i] *= v.Density[i]
		noise[i] = sample.Noise(float64(v.To.Degree[i]))
		expected += source[i]
	}
	if !(expected < line.MaxSamples+1) || slices.Min(source) < 0 || !(slices.Max(noise) > 0) && expected >= 1 {
		return 0, 0, errors.New("the densities or the degrees are out of range")
	}
	u := train.Matrix{Data: v.From.Vertex, Stride: o.Dim, Dim: widths[0]}
	c := train.Matrix{Data: v.To.Vertex, Stride: o.Dim, Dim: widths[0]}
	if order == line.Second {
		u = train.Matrix{Data: v.From.Vertex[widths[0]:], Stride: o.Dim, Dim: widths[1]}
		c = train.Matrix{Data: v.To.Context, Stride: widths[1], Dim: widths[1]}
	}
	plan := train.Plan{
		Samples: int64(expected), Negative: o.Negative, Sharing: o.Sharing, Seed: o.Seed, Kernel: k,
		Before: v.Before, After: v.After,
	}
	curve, err := train.Run(ctx, plan, train.Objective{
		Graph: v.Block, U: u, C: c, Source: source, Noise: noise, Depth: 1, Rate: o.Rate[order-1],
	})
	curve = slices.DeleteFunc(curve, func(point float64) bool { return point == 0 })
	for _, point := range curve {
		loss += point / float64(len(curve))
	}
	return plan.Samples, loss, err
}
