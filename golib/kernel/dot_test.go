package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDotsMatchTheGoLoopAndEachOther(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for _, dim := range widths {
			m, d := randomMatrix(rng, MaxDots, dim), k.NewDotter(dim)
			for _, n := range []int{0, 1, 4, 5, 6, 13, MaxDots} {
				rows := rng.Perm(MaxDots)[:n]
				a, b := d.Cross(&m.row(0)[0], &m.row(1)[0], m.pointers(rows))
				for query, crossed := range [][]float32{slices.Clone(a), slices.Clone(b)} {
					var pairs []int
					for i, r := range rows {
						pairs = append(pairs, query, r)
						if want := dot(m.row(query), m.row(r)); !(math.Abs(float64(crossed[i]-want)) < 2e-4) {
							t.Fatalf("width %d: product %d of %d is %g, want %g", dim, i, n, crossed[i], want)
						}
					}
					if alone, _ := d.Cross(&m.row(query)[0], nil, m.pointers(rows)); !slices.Equal(alone, crossed) {
						t.Fatalf("width %d: one query gives %v, and two %v", dim, alone, crossed)
					}
					for head := k.lanes; head < dim && d.Splits(head); head *= 3 {
						heads, tails := Matrix{make([]float32, MaxDots*head), head, head}, Matrix{make([]float32, MaxDots*dim), dim, dim - head}
						var numbers []int32
						for _, r := range rows {
							copy(heads.Row(r), m.row(r))
							copy(tails.Row(r), m.row(r)[head:])
							numbers = append(numbers, int32(r))
						}
						if split := d.CrossSplit(m.row(query), heads, tails, numbers); !slices.Equal(split, crossed) {
							t.Fatalf("width %d: a split at %d gives %v, and Cross %v", dim, head, split, crossed)
						}
					}
					if paired := d.Pairs(m.pointers(pairs)); !slices.Equal(paired, crossed) {
						t.Fatalf("width %d: Pairs gives %v, and Cross %v", dim, paired, crossed)
					}
				}
			}
		}
	})
}
