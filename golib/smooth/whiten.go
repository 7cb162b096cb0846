package smooth

import (
	"context"
	"math"

	"linevec/golib/kernel"
	"linevec/golib/par"
	"linevec/golib/train"
)

// AddMoment adds to moment the sum of xᵀx over the given rows x of m.
func AddMoment(ctx context.Context, k *kernel.Kernel, moment, m train.Matrix, rows []int) error {
	return par.Ranges(ctx, m.Dim, 16, func(_, lo, hi int) error {
		summer, pointers, weights := k.NewSummer(m.Dim), make([]*float32, 32), make([]float32, 32)
		for first := 0; first < len(rows) && ctx.Err() == nil; first += len(pointers) {
			some := rows[first:min(first+len(pointers), len(rows))]
			for i, v := range some {
				pointers[i] = &m.Row(v)[0]
			}
			for column := lo; column < hi; column++ {
				for i, v := range some {
					weights[i] = m.Data[v*m.Stride+column]
				}
				summer.Add(moment.Row(column), pointers[:len(some)], weights)
			}
		}
		return ctx.Err()
	})
}

// FindWhitening sets w to the upper triangular W for which W·Wᵀ = (I + shrinkage·S)⁻¹, where S is
// the moment r scaled to a mean variance of 1. W is the inverse of a Cholesky factor, which overwrites
// r. The matrix is well conditioned, so float32 will do.
func FindWhitening(ctx context.Context, k *kernel.Kernel, r, w train.Matrix, shrinkage float32) error {
	d, trace := r.Dim, float32(1e-30)
	for i := range d {
		trace += r.Row(i)[i]
	}
	summer, rows, weights := k.NewSummer(d), make([]*float32, d), make([]float32, d)
	for i := 0; i < d && ctx.Err() == nil; i++ {
		row := r.Row(i)
		scale(row, row, min(shrinkage*float32(d)/trace, 1e30))
		row[i]++
		for j := range i {
			weights[j] = -r.Row(j)[i]
		}
		summer.Add(row, rows[:i], weights)
		clear(row[:i])
		scale(row, row, float32(1/math.Sqrt(float64(row[i]))))
		rows[i] = &row[0]
	}
	for i := d - 1; i >= 0 && ctx.Err() == nil; i-- {
		row := w.Row(i)
		clear(row)
		row[i], rows[i] = -1, &row[0]
		summer.Add(row, rows[i+1:], r.Row(i)[i+1:])
		scale(row, row, -1/r.Row(i)[i])
	}
	return ctx.Err()
}

// Whitener multiplies rows by W. It is one worker's scratch state.
type Whitener struct {
	w       train.Matrix
	summer  kernel.Summer
	rows    []*float32
	product []float32
}

// NewWhitener prepares for the result of FindWhitening.
func NewWhitener(k *kernel.Kernel, w train.Matrix) *Whitener {
	rows := make([]*float32, w.Dim)
	for i := range rows {
		rows[i] = &w.Row(i)[0]
	}
	return &Whitener{w, k.NewSummer(w.Dim), rows, make([]float32, w.Dim)}
}

// Apply replaces a row by its product with W, or by the direction of that.
func (w *Whitener) Apply(row []float32, normalize bool) {
	clear(w.product)
	w.summer.Add(w.product, w.rows, row)
	if normalize {
		Resize(row, w.product, 1)
	} else {
		copy(row, w.product)
	}
}

// Undo divides a row by W.
func (w *Whitener) Undo(row []float32) {
	clear(w.product)
	for i := range row {
		row[i] = (row[i] - w.product[i]) / w.w.Row(i)[i]
		w.summer.Add(w.product, w.rows[i:i+1], row[i:])
	}
}
