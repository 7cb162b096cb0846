// Package smooth is what follows training. Each order's vectors become unit rows about their
// centre; every pass then turns each row towards the mean of its neighbours; and whitening shrinks
// the few strong directions that this leaves.
package smooth

import (
	"context"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/sample"
	"linevec/golib/train"
)

// Averager takes weighted means of a matrix's rows. It is one worker's scratch state.
type Averager struct {
	Reweigh sample.Reweigh // of the weights that AddRow finds; nil for none

	scratch []float32
	summer  kernel.Summer
	matrix  train.Matrix
	factor  []float32
	rows    [32]*float32
	weights [32]float32
}

// NewAverager prepares for rows whose weights are each multiplied by a factor, or by 1 if that is nil.
func NewAverager(k *kernel.Kernel, matrix train.Matrix, factor []float32) *Averager {
	return &Averager{summer: k.NewSummer(matrix.Dim), matrix: matrix, factor: factor}
}

// Add takes more rows into a running mean, whose rows so far have the given total weight. It
// returns the new total. Nil weights are all 1. While the total is zero, mean is not touched.
func (a *Averager) Add(mean []float32, total float64, rows []int32, weights []float32) float64 {
	weight := func(i int) float64 {
		w := 1.0
		if weights != nil {
			w = float64(weights[i])
		}
		if a.factor != nil {
			w *= float64(a.factor[rows[i]])
		}
		return w
	}
	before := total
	for i := range rows {
		total += weight(i)
	}
	if total == before {
		return total
	}
	if before == 0 {
		clear(mean)
	} else {
		scale(mean, mean, float32(before/total))
	}
	n, share := 0, 1/total
	for i, v := range rows {
		if w := weight(i); w > 0 {
			a.rows[n], a.weights[n] = &a.matrix.Data[int(v)*a.matrix.Stride], float32(w*share)
			if n++; n == len(a.rows) {
				a.summer.Add(mean, a.rows[:], a.weights[:])
				n = 0
			}
		}
	}
	a.summer.Add(mean, a.rows[:n], a.weights[:n])
	return total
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

// Average is AverageReweighed with the block's own weights.
func Average(ctx context.Context, k *kernel.Kernel, block *graph.Graph, rows train.Matrix, factor []float32, means train.Matrix, totals []float64) error {
	return AverageReweighed(ctx, k, block, nil, rows, factor, means, totals)
}

// AverageReweighed is Averager.AddRow for each vertex of a block.
func AverageReweighed(ctx context.Context, k *kernel.Kernel, block *graph.Graph, reweigh sample.Reweigh, rows train.Matrix, factor []float32, means train.Matrix, totals []float64) error {
	return block.Spans(ctx, 1<<13, func(_, lo, hi int) error {
		a := NewAverager(k, rows, factor)
		a.Reweigh = reweigh
		for v := lo; v < hi; v++ {
			totals[v] = a.AddRow(means.Row(v), totals[v], block, v)
		}
		return nil
	})
}

// opposed is the length below which the sum of two unit rows is mostly rounding noise.
const opposed = 0.01

// TurnTowards replaces row by the direction of row + mean/|mean|, which for a unit row is halfway
// between the two. Opposites, such as the two ends of a lone edge, stay. It overwrites mean.
func TurnTowards(row, mean []float32) {
	unit := float32(0)
	if size := Length(mean); size > 0 {
		unit = 1 / size
	}
	for i, x := range row[:len(mean)] {
		mean[i] = x + unit*mean[i]
	}
	if size := Length(mean); size >= opposed {
		scale(row, mean, 1/size)
	}
}
