package graph

import (
	"math"
	"slices"
	"testing"
)

func TestBins(t *testing.T) {
	series := func(n int, f func(i float64) float64) (values []float64) {
		for i := range n {
			values = append(values, f(float64(i)))
		}
		return values
	}
	for name, c := range map[string]struct{ values, lows []float64 }{
		"deciles":      {series(100, func(i float64) float64 { return 99 - i }), []float64{0, 10, 20, 30, 40, 50, 60, 70, 80, 90}},
		"few values":   {[]float64{3, 1, math.NaN(), 3, 3, math.Inf(1)}, []float64{1, 3, math.Inf(1)}},
		"mostly zeros": {series(1000, func(i float64) float64 { return max(i-981, 0) }), []float64{0, 1, 3, 5, 7, 9, 11, 13, 15, 17}},
		"a common top": {series(1000, func(i float64) float64 { return min(i, 20) }), []float64{0, 20}},
		"none":         {[]float64{math.NaN()}, nil},
	} {
		if lows := FindBins(c.values); !slices.Equal(lows, c.lows) {
			t.Errorf("%s: got %v, want %v", name, lows, c.lows)
		}
	}
	for value, want := range map[float64]int{-5: 0, 1: 0, 2: 1, 2.5: 1, 9: 2, math.NaN(): -1} {
		if got := Bin([]float64{1, 2, 3}, value); got != want {
			t.Errorf("%g is in bin %d, want %d", value, got, want)
		}
	}
}
