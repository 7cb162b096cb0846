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

func TestStepMatchesTheGoLoop(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for _, dim := range widths {
			for _, negative := range []int{1, 2, 3, 4, 5, 7, 11} {
				for trial := range 6 {
					// With 3 rows nearly everything aliases, as on a star with self-loops.
					shared, rows := trial%2 == 0, []int{3, 40, 40}[trial/2]
					samples := []int{1 + rng.IntN(9), 1 + rng.IntN(20), MaxBatch - rng.IntN(2)}[trial/2]
					picks := make([]int, 2*samples+negative)
					if !shared {
						picks = make([]int, (2+negative)*samples)
					}
					for i := range picks {
						picks[i] = rng.IntN(rows)
					}
					got := randomMatrix(rng, rows, dim)
					want := got.clone()
					step := func(k *Kernel, m matrix) float64 {
						b := Batch{m.pointers(picks), samples, 0.02, 0.01}
						return k.NewStepper(dim, negative, shared).StepLoss(&b, b.Rows[:rng.IntN(len(picks))])
					}
					what := fmt.Sprintf("dim %d, K %d, %d samples, shared %v", dim, negative, samples, shared)
					if a, b := step(k, got), step(plain(), want); !(math.Abs(a-b) < 1e-4*(1+b)) {
						t.Fatalf("%s: loss %g, want %g", what, a, b)
					}
					got.mustMatch(t, want, what)
				}
			}
		}
	})
}

func TestStepFollowsTheGradient(t *testing.T) {
	const dim, samples, negative, rate, h = 19, 3, 5, 0.5, 1.0 / 1024
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for _, shared := range []bool{true, false} {
			stride := map[bool]int{false: negative}[shared]
			picks := make([]int, 2*samples+negative+(samples-1)*stride)
			for i := range picks {
				picks[i] = i
			}
			m := randomMatrix(rng, len(picks), dim)
			logSigmoid := func(sign float64, a, b int) float64 {
				x := 0.0
				for col := range dim {
					x += float64(m.row(a)[col]) * float64(m.row(b)[col])
				}
				return -math.Log1p(math.Exp(-sign * x))
			}
			objective := func() (total float64) {
				for s := range samples {
					total += logSigmoid(1, 2*s, 2*s+1)
					for i := range negative {
						total += logSigmoid(-1, 2*s, 2*samples+s*stride+i)
					}
				}
				return total
			}
			got, want := m.clone(), m.clone()
			for r := range picks {
				for col, x := range m.row(r) {
					m.row(r)[col] = x + h
					above := objective()
					m.row(r)[col] = x - h
					want.row(r)[col] += float32(rate * (above - objective()) / (2 * h))
					m.row(r)[col] = x
				}
			}
			loss := k.NewStepper(dim, negative, shared).StepLoss(&Batch{got.pointers(picks), samples, rate, rate}, nil)
			if math.Abs(loss+objective()) > 0.01 {
				t.Errorf("loss %g, want %g", loss, -objective())
			}
			got.mustMatch(t, want, fmt.Sprint("shared ", shared))
		}
	})
}

func TestSigmoid(t *testing.T) {
	for x := -40.0; x < 40; x += 0.01 {
		if got, want := float64(sigmoid(float32(x))), 1/(1+math.Exp(-x)); math.Abs(got-want) > 1e-5 {
			t.Fatalf("sigmoid(%g) = %g, want %g", x, got, want)
		}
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

// BenchmarkStep gives the kernels' rate on rows that fit in the second-level cache.
func BenchmarkStep(b *testing.B) {
	for _, k := range Available() {
		for _, dim := range []int{64, 100, 128} {
			for _, sharing := range []int{1, 8, 16, 32} {
				b.Run(fmt.Sprintf("%s/dim=%d/sharing=%d", k.Name(), dim, sharing), func(b *testing.B) {
					rng, data := rand.New(rand.NewPCG(1, 2)), make([]float32, 512*dim)
					samples, rows := sharing, 2*sharing+5
					if sharing == 1 {
						samples, rows = 4, 4*7
					}
					batches := make([]Batch, 64)
					for i := range batches {
						batches[i] = Batch{Samples: samples}
						for range rows {
							batches[i].Rows = append(batches[i].Rows, &data[rng.IntN(512)*dim])
						}
					}
					s := k.NewStepper(dim, 5, sharing > 1)
					for i := 0; b.Loop(); i++ {
						s.Step(&batches[i%64], batches[(i+1)%64].Rows)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*samples), "ns/sample")
				})
			}
		}
	}
}
