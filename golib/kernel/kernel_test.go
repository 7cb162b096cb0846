package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const guard = 12345

var widths = []int{1, 2, 3, 7, 8, 15, 16, 31, 50, 64, 100, 128, 200}

// matrix has rows at odd alignments, with guard values between them.
type matrix struct {
	data []float32
	dim  int
}

func randomMatrix(rng *rand.Rand, rows, dim int) matrix {
	m := matrix{slices.Repeat([]float32{guard}, 3+rows*(dim+3)), dim}
	for r := range rows {
		for col := range m.row(r) {
			m.row(r)[col] = float32(rng.NormFloat64() * 1.5 / math.Pow(float64(dim), 0.25))
		}
	}
	return m
}

func (m matrix) row(r int) []float32 { return m.data[3+r*(m.dim+3):][:m.dim] }
func (m matrix) clone() matrix       { return matrix{slices.Clone(m.data), m.dim} }

func (m matrix) pointers(rows []int) []*float32 {
	p := make([]*float32, len(rows))
	for i, r := range rows {
		p[i] = &m.row(r)[0]
	}
	return p
}

func (m matrix) mustMatch(t *testing.T, want matrix, what string) {
	t.Helper()
	for i, w := range want.data {
		if got := m.data[i]; !(math.Abs(float64(got-w)) < 2e-4) {
			t.Fatalf("%s: value %d is %g, want %g", what, i, got, w)
		}
	}
}

func eachKernel(t *testing.T, test func(*testing.T, *Kernel, *rand.Rand)) {
	for _, k := range Available() {
		t.Run(k.Name(), func(t *testing.T) { test(t, k, rand.New(rand.NewPCG(1, 2))) })
	}
}

func TestSum(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for _, dim := range widths {
			got := randomMatrix(rng, 4, dim)
			want := got.clone()
			picks, weights := []int{0, 3, 2, 3}, []float32{0.5, -1, 2, 0.25}
			for i, r := range picks {
				for col, x := range want.row(r) {
					want.row(1)[col] += weights[i] * x
				}
			}
			k.NewSummer(dim).Add(got.row(1), got.pointers(picks), weights)
			got.mustMatch(t, want, fmt.Sprint("dim ", dim))
		}
	})
}

func TestPick(t *testing.T) {
	if k, err := Pick(""); err != nil || k != Available()[0] {
		t.Errorf("the default is %v, %v", k, err)
	}
	if _, err := Pick("sse"); err == nil {
		t.Error("an unknown kernel was accepted")
	}
}
