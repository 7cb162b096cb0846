package line

import (
	"context"
	"math"

	"linevec/golib/kernel"
	"linevec/golib/par"
	"linevec/golib/train"
)

// averager takes weighted means of a matrix's rows. It is one worker's scratch state.
type averager struct {
	summer  kernel.Summer
	matrix  train.Matrix
	skip    []bool    // rows to leave out; nil for none
	factor  []float32 // scales each row's weight; nil for 1
	rows    [32]*float32
	weights [32]float32
}

func newAverager(k *kernel.Kernel, matrix train.Matrix, skip []bool) *averager {
	return &averager{summer: k.NewSummer(matrix.Dim), matrix: matrix, skip: skip}
}

// mean sets out to the mean of the given rows, or to zero if there are none. Nil weights are equal.
func (a *averager) mean(out []float32, rows []int32, weights []float32) {
	weight := func(i int) float64 {
		w := 1.0
		if weights != nil {
			w = float64(weights[i])
		}
		if a.factor != nil {
			w *= float64(a.factor[rows[i]])
		}
		if a.skip != nil && a.skip[rows[i]] {
			w = 0
		}
		return w
	}
	total := 0.0
	for i := range rows {
		total += weight(i)
	}
	clear(out)
	n, share := 0, 1/total
	for i, v := range rows {
		if w := weight(i); w > 0 {
			a.rows[n], a.weights[n] = &a.matrix.Data[int(v)*a.matrix.Stride], float32(w*share)
			if n++; n == len(a.rows) {
				a.summer.Add(out, a.rows[:], a.weights[:])
				n = 0
			}
		}
	}
	a.summer.Add(out, a.rows[:n], a.weights[:n])
}

func copyRows(ctx context.Context, to, from train.Matrix, rows int) error {
	return par.Ranges(ctx, rows, rowsPerTask, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			copy(to.Row(v), from.Row(v))
		}
		return nil
	})
}

func length(row []float32) float32 {
	var sums [4]float32
	for ; len(row) >= 4; row = row[4:] {
		sums[0] += row[0] * row[0]
		sums[1] += row[1] * row[1]
		sums[2] += row[2] * row[2]
		sums[3] += row[3] * row[3]
	}
	for _, x := range row {
		sums[0] += x * x
	}
	return float32(math.Sqrt(float64(sums[0] + sums[1] + sums[2] + sums[3])))
}

// resize sets out to row at the given length. A row of zeros stays so.
func resize(out, row []float32, to float32) {
	scale := float32(0)
	if now := length(row); now > 0 {
		scale = to / now
	}
	for i, x := range row[:len(out)] {
		out[i] = x * scale
	}
}
