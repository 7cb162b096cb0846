package smooth

import (
	"math"
	"slices"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/train"
)

func TestAverageOverBlocksIsTheWeightedMean(t *testing.T) {
	k, _ := kernel.Pick("")
	column := func(values ...float32) train.Matrix { return train.Matrix{Data: values, Stride: 1, Dim: 1} }
	means, totals := column(float32(math.NaN()), 7), make([]float64, 2)
	weighted := &graph.Graph{Offsets: []int64{0, 2, 2}, Targets: []int32{0, 1}, Weights: []float32{2, 5}}
	repeated := &graph.Graph{Offsets: []int64{0, 40, 40}, Targets: make([]int32, 40)}
	for _, err := range []error{
		Average(t.Context(), k, weighted, column(10, 1000), []float32{1, 0}, means, totals),
		Average(t.Context(), k, repeated, column(4, 0), []float32{0.25, 1}, means, totals),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if !(math.Abs(float64(means.Data[0])-5) < 1e-5) || means.Data[1] != 7 || !slices.Equal(totals, []float64{12, 0}) {
		t.Errorf("means %v, totals %v", means.Data, totals)
	}
}
