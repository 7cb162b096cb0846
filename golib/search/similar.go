package search

import (
	"context"
	"errors"
	"fmt"
	"math"

	"linevec/golib/graph"
	"linevec/golib/kernel"
)

// Vectors is a row-major matrix to search by cosine.
type Vectors struct {
	Data  []float32
	Dim   int
	Types graph.Types // each is searched apart from the rest
	Unit  bool        // every row has length 1 or 0, so none need be measured
}

// Similar finds, for each query, the other rows of greatest cosine. A row of zeros has cosine 0
// with every row.
func (m Vectors) Similar(ctx context.Context, k *kernel.Kernel, queries []int32, out Results) error {
	vectors, dim := m.Data, m.Dim
	if dim < 1 || len(vectors)%dim != 0 {
		return fmt.Errorf("%d values are not rows of %d", len(vectors), dim)
	}
	n := len(vectors) / dim
	if err := errors.Join(m.Types.Check(n), out.Check(queries, n)); err != nil {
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
	for _, own := range m.Types.Over(n) {
		s.From, s.To = own.Lo, own.Hi
		if err := s.Run(ctx, queries, own.Has, out); err != nil {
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
