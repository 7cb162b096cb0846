package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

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

// Similar finds, for each query, the other rows of its type that have the greatest cosine. A row
// of zeros has cosine 0 with every row.
func (m Vectors) Similar(ctx context.Context, k *kernel.Kernel, queries []int32, out Results) error {
	n, err := m.rows()
	if err := errors.Join(err, m.Types.Check(n), out.Check(len(queries)), CheckRows(queries, n)); err != nil {
		return err
	}
	s := m.search(k)
	s.Query = func(i int, vector []float32) { unit(vector, m.row(int(queries[i]))) }
	s.Skip = func(i, candidate int) bool { return candidate == int(queries[i]) }
	for _, own := range m.Types.Over(n) {
		s.From, s.To = own.Lo, own.Hi
		if err := s.Run(ctx, func(i int) bool { return own.Has(int(queries[i])) }, out); err != nil {
			return err
		}
	}
	clamp(out)
	return nil
}

// Nearest finds the rows of greatest cosine with each of the query vectors, whatever their type.
// Unless they are nil, among lists the only rows to search, and own has for each query a row to
// leave out, or −1.
func (m Vectors) Nearest(ctx context.Context, k *kernel.Kernel, queries []float32, own, among []int32, out Results) error {
	n, err := m.rows()
	if err != nil {
		return err
	}
	count := len(queries) / m.Dim
	if len(queries)%m.Dim != 0 || own != nil && len(own) != count {
		return fmt.Errorf("each query must have %d values, and one row of its own if any has", m.Dim)
	}
	if at := slices.IndexFunc(queries, func(x float32) bool { return x-x != 0 }); at >= 0 {
		return fmt.Errorf("vectors must be finite, got %g in row %d", queries[at], at/m.Dim)
	}
	if err := errors.Join(out.Check(count), CheckCandidates(among, n)); err != nil {
		return err
	}
	s := m.search(k)
	s.To, s.Among = n, among
	s.Query = func(i int, vector []float32) { unit(vector, queries[i*m.Dim:][:m.Dim]) }
	s.Skip = func(i, candidate int) bool { return own != nil && candidate == int(own[i]) }
	err = s.Run(ctx, nil, out)
	clamp(out)
	return err
}

func (m Vectors) rows() (int, error) {
	if m.Dim < 1 || len(m.Data)%m.Dim != 0 {
		return 0, fmt.Errorf("%d values are not rows of %d", len(m.Data), m.Dim)
	}
	return len(m.Data) / m.Dim, nil
}

func (m Vectors) row(v int) []float32 { return m.Data[v*m.Dim:][:m.Dim] }

// search scores a row by its product with the query, over its own length.
func (m Vectors) search(k *kernel.Kernel) Search {
	return Search{
		Kernel: k, Rows: Columns{First: kernel.Matrix{Data: m.Data, Stride: m.Dim, Dim: m.Dim}},
		Fill: func(b *Block) {
			if m.Unit {
				return
			}
			for i, square := range b.Dotter.Squares(b.Rows) {
				if b.Scale[i] = 1 / float32(math.Sqrt(float64(square))); !(square > 1e-30 && square < 1e30) {
					scratch := b.Scratch[i*m.Dim:][:m.Dim]
					unit(scratch, m.row(int(b.Of[i])))
					b.Rows[i], b.Scale[i] = &scratch[0], 1
				}
			}
		},
	}
}

// clamp brings back the cosines that rounding has taken past ±1.
func clamp(out Results) {
	for i, score := range out.Scores {
		if out.Rows[i] >= 0 {
			out.Scores[i] = min(max(score, -1), 1)
		}
	}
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
