package train

import (
	"testing"

	"linevec/golib/graph"
)

func TestOnlyLongSecondOrderRunsOnLargeGraphsStretchTheirRounds(t *testing.T) {
	const n = 100_000
	g := &graph.Graph{Offsets: make([]int64, n+1), Targets: make([]int32, 2*n)}
	of := func(order, dim int) Objective {
		o := Objective{Graph: g, U: Matrix{Data: make([]float32, 1), Stride: dim, Dim: dim}, Depth: 5}
		if o.C = o.U; order == 2 {
			o.C.Data = make([]float32, 1)
		}
		return o
	}
	for name, c := range map[string]struct {
		objectives  []Objective
		each, burst int64 // samples a vertex, in the run and in a round
	}{
		"long":        {[]Objective{of(2, 512)}, 2400, 6},
		"very long":   {[]Objective{of(2, 512)}, 60_000, 12},
		"short":       {[]Objective{of(2, 512)}, 900, 3},
		"in cache":    {[]Objective{of(2, 128)}, 60_000, 3},
		"first order": {[]Objective{of(1, 512)}, 60_000, 3},
		"both orders": {[]Objective{of(1, 512), of(2, 512)}, 60_000, 3},
	} {
		if got := c.each / int64(Plan{Samples: c.each * n}.rounds(c.objectives)); got != c.burst {
			t.Errorf("%s: %d samples a vertex in a round, want %d", name, got, c.burst)
		}
	}
}
