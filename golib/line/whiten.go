package line

import (
	"context"
	"math"

	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
	"linevec/golib/train"
)

// Averaging neighbours draws all rows towards a few strong directions. So smoothing starts by
// taking out their mean, and ends by shrinking what is still strong: it multiplies the rows by
// W, where W·Wᵀ = (I + shrinkage·S)⁻¹ and S is their second moment scaled to a mean variance of 1.
// Model.Whitening keeps the mean, and then the rows of W, which is upper triangular.
const (
	shrinkage = 0.1
	surveyed  = 8192 // rows from which the mean and S are taken
)

// survey returns the vertices that have an edge, or a seeded sample of them.
func (m *Model) survey() (rows []int) {
	r, seen := sample.NewRand(m.Seed, -3), 0
	for v, degree := range m.Degree {
		if degree == 0 {
			continue
		}
		if seen++; len(rows) < surveyed {
			rows = append(rows, v)
		} else if k := r.Uint64() % uint64(seen); k < surveyed {
			rows[k] = v
		}
	}
	return rows
}

func (m *Model) centre(h half) []float32 { return m.Whitening[h.index*m.Widths()[0]:][:h.u.Dim] }

// findCentre takes the mean of one order's unit rows. One more row of zeros is counted in, so
// that the rows of a tiny graph, which may all be alike, do not vanish.
func (m *Model) findCentre(h half) {
	rows, centre, unit := m.survey(), m.centre(h), make([]float32, h.u.Dim)
	clear(centre)
	for _, v := range rows {
		resize(unit, h.u.Row(v), 1/float32(len(rows)+1))
		for i, x := range unit {
			centre[i] += x
		}
	}
}

// centreRow sets out to the direction of u's unit vector from the centre. Zeros stay zeros.
func (m *Model) centreRow(h half, out, u []float32) {
	size := length(u)
	if size == 0 {
		clear(out)
		return
	}
	for i, x := range m.centre(h) {
		out[i] = u[i]*(1/size) - x
	}
	resize(out, out, 1)
}

// findWhitening takes W from the smoothed embedding.
func (f *fit) findWhitening(ctx context.Context) error {
	all := train.Matrix{Data: f.Embedding, Stride: f.Dim, Dim: f.Dim}
	moment, err := secondMoment(ctx, f.kernel, all, f.survey())
	if err != nil {
		return err
	}
	return inverseRoot(ctx, f.kernel, moment, train.Matrix{Data: f.Whitening[f.Dim:], Stride: f.Dim, Dim: f.Dim})
}

// whiten applies W to the embedding.
func (f *fit) whiten(ctx context.Context) error {
	all := train.Matrix{Data: f.Embedding, Stride: f.Dim, Dim: f.Dim}
	return par.Ranges(ctx, f.Len(), 1+1<<22/(f.Dim*f.Dim), func(_, lo, hi int) error {
		w := f.newWhitener(f.kernel)
		for v := lo; v < hi; v++ {
			w.apply(all.Row(v))
		}
		return nil
	})
}

// secondMoment is the sum of xᵀx over the given rows x.
func secondMoment(ctx context.Context, k *kernel.Kernel, m train.Matrix, rows []int) (train.Matrix, error) {
	data, err := mem.Make[float32]("whitening", m.Dim*m.Dim)
	moment := train.Matrix{Data: data, Stride: m.Dim, Dim: m.Dim}
	if err != nil {
		return moment, err
	}
	return moment, par.Ranges(ctx, m.Dim, 16, func(_, lo, hi int) error {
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

// inverseRoot sets w to R⁻¹, where RᵀR = I + shrinkage·S is a Cholesky factoring. It overwrites
// the moment with R. The matrix is well conditioned, so float32 will do.
func inverseRoot(ctx context.Context, k *kernel.Kernel, r, w train.Matrix) error {
	d, trace := r.Dim, float32(1e-30)
	for i := range d {
		trace += r.Row(i)[i]
	}
	summer, rows, weights := k.NewSummer(d), make([]*float32, d), make([]float32, d)
	scale := func(row []float32, by float32) {
		for j := range row {
			row[j] *= by
		}
	}
	for i := 0; i < d && ctx.Err() == nil; i++ {
		row := r.Row(i)
		scale(row, min(shrinkage*float32(d)/trace, 1e30))
		row[i]++
		for j := range i {
			weights[j] = -r.Row(j)[i]
		}
		summer.Add(row, rows[:i], weights)
		clear(row[:i])
		scale(row, float32(1/math.Sqrt(float64(row[i]))))
		rows[i] = &row[0]
	}
	for i := d - 1; i >= 0 && ctx.Err() == nil; i-- {
		row := w.Row(i)
		clear(row)
		row[i], rows[i] = -1, &row[0]
		summer.Add(row, rows[i+1:], r.Row(i)[i+1:])
		scale(row, -1/r.Row(i)[i])
	}
	return ctx.Err()
}

// whitener multiplies rows by W. It is one worker's scratch state.
type whitener struct {
	*Model
	summer  kernel.Summer
	rows    []*float32
	product []float32
}

func (m *Model) newWhitener(k *kernel.Kernel) *whitener {
	w := &whitener{m, k.NewSummer(m.Dim), make([]*float32, m.Dim), make([]float32, m.Dim)}
	for i := range w.rows {
		w.rows[i] = &m.Whitening[(1+i)*m.Dim]
	}
	return w
}

// apply replaces a row of the embedding by its product with W, normalised if the model is.
func (w *whitener) apply(row []float32) {
	clear(w.product)
	w.summer.Add(w.product, w.rows, row)
	if w.Normalize {
		resize(row, w.product, 1)
	} else {
		copy(row, w.product)
	}
}
