package smooth

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/kernel"
)

func TestAverageOverBlocksIsTheWeightedMean(t *testing.T) {
	k, _ := kernel.Pick("")
	column := func(values ...float32) kernel.Matrix { return kernel.Matrix{Data: values, Stride: 1, Dim: 1} }
	means, totals := column(float32(math.NaN()), 7), make([]float64, 2)
	weighted := &graph.Graph{Offsets: []int64{0, 2, 2}, Targets: []int32{0, 1}, Weights: []float32{2, 5}}
	repeated := &graph.Graph{Offsets: []int64{0, 40, 40}, Targets: make([]int32, 40)}
	for _, err := range []error{
		Average(t.Context(), k, weighted, nil, column(10, 1000), []float32{1, 0}, means, totals),
		Average(t.Context(), k, repeated, nil, column(4, 0), []float32{0.25, 1}, means, totals),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if !(math.Abs(float64(means.Data[0])-5) < 1e-5) || means.Data[1] != 7 || !slices.Equal(totals, []float64{12, 0}) {
		t.Errorf("means %v, totals %v", means.Data, totals)
	}
}

func randomRows(rows, dim int) (m kernel.Matrix, all []int) {
	rng := rand.New(rand.NewPCG(1, 2))
	m = kernel.Matrix{Data: make([]float32, rows*dim), Stride: dim, Dim: dim}
	for v := range rows {
		shared := rng.NormFloat64()
		for i := range dim {
			m.Row(v)[i] = float32(shared + rng.NormFloat64())
		}
		all = append(all, v)
	}
	return m, all
}

func whiten(tb testing.TB, x kernel.Matrix, all []int) (w kernel.Matrix, whitener *Whitener) {
	k, _ := kernel.Pick("")
	moment, w := newMatrix(x.Dim, x.Dim), newMatrix(x.Dim, x.Dim)
	if err := errors.Join(AddMoment(tb.Context(), k, moment, x, all), FindWhitening(tb.Context(), k, moment, w, 0.5)); err != nil {
		tb.Fatal(err)
	}
	whitener = NewWhitener(k, w, len(all))
	whitener.Apply(x.Data, false)
	return w, whitener
}

// With y = x·W, Wᵀ(I + s·S)W = WᵀW + s·d·yᵀy/|x|² = I. The sizes cross panels and batches.
func TestWhiteningOfSeveralPanels(t *testing.T) {
	x, all := randomRows(300, 150)
	first, size := slices.Clone(x.Row(0)), float64(Length(x.Data))
	w, whitener := whiten(t, x, all)
	product := func(m kernel.Matrix, rows, i, j int) (sum float64) {
		for v := range rows {
			sum += float64(m.Row(v)[i] * m.Row(v)[j])
		}
		return sum
	}
	for i := range x.Dim {
		for j := range i + 1 {
			got := product(w, x.Dim, i, j) + 0.5*float64(x.Dim)/(size*size)*product(x, len(all), i, j)
			if want := map[bool]float64{true: 1}[i == j]; !(math.Abs(got-want) < 1e-3) {
				t.Fatalf("entry %d, %d is %g, want %g", i, j, got, want)
			}
		}
	}
	whitener.Undo(x.Row(0))
	if !slices.EqualFunc(x.Row(0), first, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
		t.Error("Undo does not undo Apply")
	}
}

func BenchmarkWhitenWidest(b *testing.B) {
	x, all := randomRows(8192, 4096)
	for b.Loop() {
		whiten(b, x, all)
	}
}
