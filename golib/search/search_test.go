package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"linevec/golib/kernel"
	"linevec/golib/par"
)

func results(queries, k int) Results {
	return Results{k, make([]int32, queries*k), make([]float32, queries*k)}
}

// Small whole numbers make every product exact, and most scores ties.
func TestRunAgreesWithAFullSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ n, dim, queries, k int }{
		{1, 1, 1, 1}, {7, 3, 7, 10}, {500, 300, 301, 5}, {40000, 64, 1, 100}, {70000, 64, 1, 7}, {9000, 5, 3, 9000},
	} {
		data, queries := make([]float32, c.n*c.dim), make([]int32, c.queries)
		for i := range data {
			data[i] = float32(rng.IntN(3) - 1)
		}
		score := func(v, w int32) (sum float32) {
			for i := range c.dim {
				sum += data[int(v)*c.dim+i] * data[int(w)*c.dim+i]
			}
			return sum + float32(w%2)
		}
		s := Search{
			Rows:  Columns{kernel.Matrix{Data: data, Stride: c.dim, Dim: c.dim / 2}, kernel.Matrix{Data: data[c.dim/2:], Stride: c.dim, Dim: c.dim - c.dim/2}},
			To:    c.n,
			Query: func(i int, vector []float32) { copy(vector, data[int(queries[i])*c.dim:]) },
			Skip:  func(i, w int) bool { return (int(queries[i])+w)%5 == 0 },
			Fill: func(b *Block) {
				for i, w := range b.Of {
					b.Bias[i] = float32(w % 2)
				}
			},
		}
		if c.k%10 == 0 { // every third row, within a range
			s.From, s.To = 1, c.n-2
			for w := 0; w < c.n; w += 3 {
				s.Among = append(s.Among, int32(w))
			}
		}
		var want []int32
		for i := range queries {
			v, rows, scores := rng.Int32N(int32(c.n)), []int32{}, make([]float32, c.n)
			queries[i] = v
			for w := int32(s.From); w < int32(s.To); w++ {
				if !s.Skip(i, int(w)) && (s.Among == nil || w%3 == 0) {
					rows, scores[w] = append(rows, w), score(v, w)
				}
			}
			slices.SortStableFunc(rows, func(a, b int32) int { return cmp.Compare(scores[b], scores[a]) })
			want = append(want, append(rows, slices.Repeat([]int32{-1}, c.k)...)[:c.k]...)
		}
		for i, k := range kernel.Available() {
			out := results(c.queries, c.k)
			s.Kernel = k
			if err := s.Run(par.WithThreads(t.Context(), 5-i), nil, out); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(out.Rows, want) {
				t.Fatalf("%+v, %s: the rows differ from a full sort's", c, k.Name())
			}
			for at, w := range want {
				if got := out.Scores[at]; w < 0 && !math.IsInf(float64(got), -1) || w >= 0 && got != score(queries[at/c.k], w) {
					t.Fatalf("%+v, %s: row %d scores %g", c, k.Name(), w, got)
				}
			}
		}
	}
}

func TestSimilarRefusesBadArgumentsAndStops(t *testing.T) {
	m, k := Vectors{Data: make([]float32, 12), Dim: 3}, kernel.Available()[0]
	for _, queries := range [][]int32{{-1}, {4}, {0, 1}} {
		if m.Similar(t.Context(), k, queries, results(1, 2)) == nil {
			t.Errorf("queries %v were accepted", queries)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.Similar(ctx, k, []int32{0}, results(1, 2)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search returned %v", err)
	}
}

func BenchmarkSimilar(b *testing.B) {
	const n = 10000
	m := Vectors{Data: make([]float32, n*128), Dim: 128, Unit: true}
	for i := range m.Data {
		m.Data[i] = float32(rand.NormFloat64())
	}
	for _, c := range [][2]int{{1, 10}, {256, 10}, {256, 1000}} {
		b.Run(fmt.Sprintf("queries=%d/k=%d", c[0], c[1]), func(b *testing.B) {
			queries, out := make([]int32, c[0]), results(c[0], c[1])
			for i := range queries {
				queries[i] = int32(i)
			}
			for b.Loop() {
				if err := m.Similar(b.Context(), kernel.Available()[0], queries, out); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
