// Package smooth is what follows training. Each order's vectors become unit rows about their
// centre; every pass then turns each row towards the mean of its neighbours; and whitening shrinks
// the few strong directions that this leaves.
package smooth

import (
	"context"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// Averager takes weighted means of a matrix's rows. It is one worker's scratch state.
type Averager struct {
	Reweigh sample.Reweigh // of the weights that AddRow finds; nil for none

	scratch []float32
	summer  kernel.Summer
	matrix  kernel.Matrix
	factor  []float32
	weights []float64
	shares  [64]float32
}

// NewAverager prepares for rows whose weights are each multiplied by a factor, or by 1 if that is nil.
func NewAverager(k *kernel.Kernel, matrix kernel.Matrix, factor []float32) *Averager {
	return &Averager{summer: k.NewSummer(matrix.Dim), matrix: matrix, factor: factor}
}

// Add takes more rows into a running mean, whose rows so far have the given total weight. It
// returns the new total. Nil weights are all 1. While the total is zero, mean is not touched.
func (a *Averager) Add(mean []float32, total float64, rows []int32, weights []float32) float64 {
	sum := a.weigh(rows, weights)
	if sum == 0 {
		return total
	}
	if total == 0 {
		clear(mean)
	} else {
		a.summer.Mix(mean, float32(total/(total+sum)), mean, 0, mean)
	}
	total += sum
	unit := 1 / total
	for lo := 0; lo < len(rows); lo += len(a.shares) {
		some := a.weights[lo:min(lo+len(a.shares), len(rows))]
		for i, w := range some {
			a.shares[i] = float32(w * unit)
		}
		a.summer.Gather(mean, a.matrix, rows[lo:lo+len(some)], a.shares[:])
	}
	return total
}

// weigh fills a.weights, and returns their sum.
func (a *Averager) weigh(rows []int32, given []float32) (sum float64) {
	a.weights = slices.Grow(a.weights[:0], len(rows))[:len(rows)]
	out, factor := a.weights, a.factor
	for i, v := range rows {
		w := 1.0
		if factor != nil {
			w = float64(factor[v])
		}
		if given != nil {
			w *= float64(given[i])
		}
		out[i], sum = w, sum+w
	}
	return sum
}

// AddRow is Add for the neighbours that v has in a block.
func (a *Averager) AddRow(mean []float32, total float64, block *graph.Graph, v int) float64 {
	targets, weights := block.Row(v)
	if a.Reweigh != nil {
		a.scratch = slices.Grow(a.scratch[:0], len(weights))
		weights = a.Reweigh(v, weights, a.scratch[:len(weights)])
	}
	return a.Add(mean, total, targets, weights)
}

// Average is Averager.AddRow for each vertex of a block.
func Average(ctx context.Context, k *kernel.Kernel, block *graph.Graph, reweigh sample.Reweigh, rows kernel.Matrix, factor []float32, means kernel.Matrix, totals []float64) error {
	averagers := make([]*Averager, par.Threads(ctx))
	return block.Spans(ctx, 1<<14, func(worker, lo, hi int) error {
		if averagers[worker] == nil {
			averagers[worker] = NewAverager(k, rows, factor)
		}
		a := averagers[worker]
		a.Reweigh = reweigh
		mem.Prefetch(factor, block.Targets[block.Offsets[lo]:block.Offsets[hi]])
		for v := lo; v < hi; v++ {
			totals[v] = a.AddRow(means.Row(v), totals[v], block, v)
		}
		return nil
	})
}
