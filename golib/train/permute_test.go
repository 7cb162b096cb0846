package train

import (
	"math/rand/v2"
	"testing"
)

func TestPermute(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 5, 100, 3*chainLength + 1} {
		m, from := Matrix{Data: make([]float32, 3*n), Stride: 3, Dim: 2}, make([]int32, n)
		for r, source := range rng.Perm(n) {
			from[r] = int32(source)
		}
		for i := range m.Data {
			m.Data[i] = float32(i)
		}
		if err := permute(t.Context(), from, m); err != nil {
			t.Fatal(err)
		}
		for r, source := range from {
			want := [3]float32{float32(3 * source), float32(3*source + 1), float32(3*r + 2)}
			if got := [3]float32(m.Data[3*r:]); got != want {
				t.Fatalf("row %d of %d is %v, want %v", r, n, got, want)
			}
		}
	}
}
