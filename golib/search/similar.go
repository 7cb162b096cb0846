package search

import (
	"context"
	"fmt"
	"math"

	"linevec/golib/kernel"
)

// Vectors is a row-major matrix to search by cosine.
type Vectors struct {
	Data []float32
	Dim  int
	Left int  // the rows below it are searched apart from the rest
	Unit bool // every row has length 1 or 0, so none need be measured
}

// Similar finds, for each query, the other rows of greatest cosine. A row of zeros has cosine 0
// with every row.
func (m Vectors) Similar(ctx context.Context, k *kernel.Kernel, queries []int32, out Results) error {
	vectors, dim, left := m.Data, m.Dim, m.Left
	if dim < 1 || len(vectors)%dim != 0 || left < 0 || left > len(vectors)/dim {
		return fmt.Errorf("%d values are not rows of %d, of which %d are on the left", len(vectors), dim, left)
	}
	n := len(vectors) / dim
	if err := out.Check(queries, n); err != nil {
		return err
	}
	row := func(v int) []float32 { return vectors[v*dim:][:dim] }
	s := Search{
		Kernel: k, Dim: dim,
		Query: func(v int, vector []float32) { unit(vector, row(v)) },
		Fill: func(b *Block, first int) {
			for i := range b.Rows {
				b.Rows[i] = &vectors[(first+i)*dim]
			}
			if m.Unit {
				return
			}
			for i, square := range b.Dotter.Squares(b.Rows) {
				if b.Scale[i] = 1 / float32(math.Sqrt(float64(square))); !(square > 1e-30 && square < 1e30) {
					scratch := b.Scratch[i*dim:][:dim]
					unit(scratch, row(first+i))
					b.Rows[i], b.Scale[i] = &scratch[0], 1
				}
			}
		},
	}
	for _, side := range [][2]int{{0, left}, {left, n}} {
		s.From, s.To = side[0], side[1]
		if err := s.Run(ctx, queries, func(v int) bool { return v >= s.From && v < s.To }, out); err != nil {
			return err
		}
	}
	for i, score := range out.Scores {
		if out.Rows[i] >= 0 {
			out.Scores[i] = min(max(score, -1), 1) // rounding can pass them
		}
	}
	return nil
}

// unit sets out to row at length 1, however large or small its values. Zeros stay so.
func unit(out, row []float32) {
	square := 0.0
	for _, x := range row {
		square += float64(x) * float64(x)
	}
	scale := 1 / math.Sqrt(max(square, 1e-200))
	for i, x := range row {
		out[i] = float32(float64(x) * scale)
	}
}
