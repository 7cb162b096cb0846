package smooth

import (
	"context"

	"linevec/golib/kernel"
	"linevec/golib/par"
)

// All the matrices here but the rows themselves are upper triangular, or symmetric with only that
// half kept. Their products are taken a panel of columns at a time, and skip the other half.

const panel = kernel.Panel

// corner is m from the given row on, with the columns from lo up to hi.
func corner(m kernel.Matrix, row, lo, hi int) kernel.Matrix {
	return kernel.Matrix{Data: m.Data[row*m.Stride+lo:], Stride: m.Stride, Dim: hi - lo}
}

func newMatrix(rows, dim int) kernel.Matrix {
	stride := dim + 16 // rows a power of two apart would compete for the same lines of the cache
	return kernel.Matrix{Data: make([]float32, rows*stride), Stride: stride, Dim: dim}
}

// panels runs products in parallel.
type panels []*kernel.Multiplier

func newPanels(ctx context.Context, k *kernel.Kernel, dim int) (p panels) {
	for range min(par.Threads(ctx), (dim+panel-1)/panel) {
		p = append(p, k.NewMultiplier())
	}
	return p
}

// each calls do for the panels of the columns from first up to end.
func (p panels) each(ctx context.Context, first, end int, do func(m *kernel.Multiplier, lo, hi int)) error {
	return par.Ranges(ctx, end-first, panel, func(worker, lo, hi int) error {
		do(p[worker], first+lo, first+hi)
		return nil
	})
}

// AddMoment adds to the upper half of moment the sum of xᵀx over the given rows x of m.
func AddMoment(ctx context.Context, k *kernel.Kernel, moment, m kernel.Matrix, rows []int) error {
	const batch = 256
	p, x, transposed := newPanels(ctx, k, m.Dim), newMatrix(batch, m.Dim), newMatrix(m.Dim, batch)
	for ; len(rows) > 0; rows = rows[transposed.Dim:] {
		transposed.Dim = min(batch, len(rows))
		err := p.each(ctx, 0, m.Dim, func(_ *kernel.Multiplier, lo, hi int) {
			for i, v := range rows[:transposed.Dim] {
				copy(x.Row(i)[lo:hi], m.Row(v)[lo:hi])
				for column := lo; column < hi; column++ {
					transposed.Data[column*transposed.Stride+i] = m.Data[v*m.Stride+column]
				}
			}
		})
		if err == nil {
			err = p.each(ctx, 0, m.Dim, func(product *kernel.Multiplier, lo, hi int) {
				product.Add(corner(moment, 0, lo, hi), transposed, corner(x, 0, lo, hi), hi)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// FindWhitening sets w to the upper triangular W for which W·Wᵀ = (I + shrinkage·S)⁻¹, where S is
// the moment r scaled to a mean variance of 1. W is the inverse of a Cholesky factor, which overwrites
// r. The matrix is well conditioned, so float32 will do.
func FindWhitening(ctx context.Context, k *kernel.Kernel, r, w kernel.Matrix, shrinkage float32) error {
	d, trace := r.Dim, float32(1e-30)
	for i := range d {
		trace += r.Row(i)[i]
	}
	summer := k.NewSummer(d)
	for i := range d {
		row := r.Row(i)
		summer.Mix(row, min(shrinkage*float32(d)/trace, 1e30), row, 0, row)
		row[i]++
		clear(w.Row(i))
	}
	p := newPanels(ctx, k, d)
	if err := factor(ctx, k, p, r); err != nil {
		return err
	}
	return invert(ctx, k, p, r, w)
}

// factor replaces a symmetric matrix by the upper triangular R for which it is RᵀR. It goes down in
// bands of rows: one product takes the earlier bands out of a band, whose rows then follow one by one.
func factor(ctx context.Context, k *kernel.Kernel, p panels, r kernel.Matrix) error {
	d, above := r.Dim, newMatrix(panel, r.Dim)
	rows, weights := make([]*float32, panel), make([]float32, panel)
	for top := 0; top < d; top += panel {
		height := min(panel, d-top)
		above.Dim = top
		for j := range top {
			for i, x := range r.Row(j)[top:][:height] {
				above.Data[i*above.Stride+j] = -x
			}
		}
		err := p.each(ctx, top, d, func(product *kernel.Multiplier, lo, hi int) {
			product.Add(corner(r, top, lo, hi), above, corner(r, 0, lo, hi), height)
		})
		if err != nil {
			return err
		}
		band, summer := corner(r, top, top, d), k.NewSummer(d-top)
		for i := range height {
			row := band.Row(i)
			for j := range i {
				weights[j] = -band.Row(j)[i]
			}
			summer.Add(row, rows[:i], weights)
			clear(row[:i])
			summer.Mix(row, 1/root(row[i]), row, 0, row)
			rows[i] = &row[0]
		}
	}
	return nil
}

// invert sets w, which is all zeros, to the inverse of r. It goes up in bands, as factor goes down.
func invert(ctx context.Context, k *kernel.Kernel, p panels, r, w kernel.Matrix) error {
	d, rows := r.Dim, make([]*float32, panel)
	for top := (d - 1) / panel * panel; top >= 0; top -= panel {
		end := min(top+panel, d)
		err := p.each(ctx, end, d, func(product *kernel.Multiplier, lo, hi int) {
			product.Add(corner(w, top, lo, hi), corner(r, top, end, hi), corner(w, end, lo, hi), end-top)
		})
		if err != nil {
			return err
		}
		band, summer := corner(w, top, top, d), k.NewSummer(d-top)
		for i := end - top - 1; i >= 0; i-- {
			row, factors := band.Row(i), r.Row(top + i)[top:end]
			row[i], rows[i] = -1, &row[0]
			summer.Add(row, rows[i+1:end-top], factors[i+1:])
			summer.Mix(row, -1/factors[i], row, 0, row)
		}
	}
	return nil
}

// Whitener multiplies rows by W. It is one worker's scratch state.
type Whitener struct {
	w       kernel.Matrix
	product *kernel.Multiplier
	rows    *Rows
	scratch kernel.Matrix
}

// NewWhitener prepares for the result of FindWhitening, and for up to so many rows at a time.
func NewWhitener(k *kernel.Kernel, w kernel.Matrix, most int) *Whitener {
	return &Whitener{w, k.NewMultiplier(), NewRows(k, w.Dim), newMatrix(most, w.Dim)}
}

// Apply replaces some whole rows by their products with W, or by the directions of those.
func (w *Whitener) Apply(data []float32, normalize bool) {
	d := w.w.Dim
	given, n := kernel.Matrix{Data: data, Stride: d, Dim: d}, len(data)/d
	clear(w.scratch.Data[:n*w.scratch.Stride])
	for lo := 0; lo < d; lo += panel {
		hi := min(lo+panel, d)
		w.product.Add(corner(w.scratch, 0, lo, hi), corner(given, 0, 0, hi), corner(w.w, 0, lo, hi), n)
	}
	for v := range n {
		if normalize {
			w.rows.Resize(given.Row(v), w.scratch.Row(v), 1)
		} else {
			copy(given.Row(v), w.scratch.Row(v))
		}
	}
}

// Undo divides a row by W.
func (w *Whitener) Undo(row []float32) {
	sum := w.scratch.Row(0)
	clear(sum)
	for i := range row {
		row[i] = (row[i] - sum[i]) / w.w.Row(i)[i]
		w.rows.summer.Mix(sum, 1, sum, row[i], w.w.Row(i))
	}
}
