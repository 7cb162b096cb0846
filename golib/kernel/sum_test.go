package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func (m matrix) view() Matrix { return Matrix{Data: m.data[3:], Stride: m.dim + 3, Dim: m.dim} }

func TestGatherAndMix(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for _, dim := range widths {
			got := randomMatrix(rng, 4, dim)
			want := got.clone()
			for col := range dim {
				want.row(1)[col] += 0.5*want.row(3)[col] - want.row(0)[col]
				want.row(2)[col] = 2*want.row(2)[col] - 3*want.row(0)[col]
			}
			s, numbers := k.NewSummer(dim), []int32{3, 0, -1, 1 << 30}
			s.Gather(got.row(1), got.view(), numbers[:2], []float32{0.5, -1})
			s.Mix(got.row(2), 2, got.row(2), -3, got.row(0))
			got.mustMatch(t, want, fmt.Sprint("dim ", dim))
		}
	})
}

func TestMultiply(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		m := k.NewMultiplier()
		for _, size := range [][3]int{{1, 1, 1}, {6, 5, 64}, {7, 130, 63}, {13, 3, 17}} {
			rows, depth, dim := size[0], size[1], size[2]
			a, b, got := randomMatrix(rng, rows, depth), randomMatrix(rng, depth, dim), randomMatrix(rng, rows+1, dim)
			want := got.clone()
			for r := range rows {
				for i, factor := range a.row(r) {
					for col, x := range b.row(i) {
						want.row(r)[col] += factor * x
					}
				}
			}
			m.Add(got.view(), a.view(), b.view(), rows)
			got.mustMatch(t, want, fmt.Sprint(size))
		}
	})
}
