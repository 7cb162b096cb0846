package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// rule trains the rows of m against each other.
func (m matrix) rule(negative int, shared bool) Rule {
	both := Matrix{m.data[3:], m.dim + 3, m.dim}
	return Rule{U: both, C: both, Negative: negative, Shared: shared}
}

// newBatch has the rows that next gives in turn, and room to look ahead.
func newBatch(r Rule, samples int, next func() int32) *Batch {
	b := &Batch{Pairs: make([]Pair, samples, samples+Ahead)}
	for i := range b.Pairs {
		b.Pairs[i] = Pair{next(), next()}
	}
	if r.Shared {
		samples = 1
	}
	b.Negatives = make([]int32, samples*r.Negative, (samples+Ahead)*r.Negative)
	for i := range b.Negatives {
		b.Negatives[i] = next()
	}
	return b
}

func counter() func() int32 {
	n := int32(-1)
	return func() int32 { n++; return n }
}

func TestStepMatchesTheGoLoop(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for _, dim := range widths {
			for _, negative := range []int{1, 2, 3, 4, 5, 7, 11} {
				for trial := range 6 {
					// With 3 rows nearly everything aliases, as on a star with self-loops.
					shared, rows := trial%2 == 0, []int{3, 40, 40}[trial/2]
					samples := []int{1 + rng.IntN(9), 1 + rng.IntN(20), MaxBatch - rng.IntN(2)}[trial/2]
					got := randomMatrix(rng, rows, dim)
					want := got.clone()
					b := newBatch(got.rule(negative, shared), samples, func() int32 { return rng.Int32N(int32(rows)) })
					b.Pull, b.Push = 0.02, 0.01
					step := func(k *Kernel, m matrix) float64 {
						rule := m.rule(negative, shared)
						rule.Offset, rule.Decay = 1.5, float32(samples%2)/2
						return k.NewStepper(rule).Step(b, true)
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
	const dim, samples, negative, rate, offset, decay, h = 19, 3, 5, 0.5, 0.75, 0.25, 1.0 / 1024
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for _, shared := range []bool{true, false} {
			const rows = samples * (2 + negative)
			m := randomMatrix(rng, rows, dim)
			b, stride := newBatch(m.rule(negative, shared), samples, counter()), map[bool]int{false: negative}[shared]
			b.Pull, b.Push = rate, rate
			product := func(a, b int32) (x float64) {
				for col := range dim {
					x += float64(m.row(int(a))[col]) * float64(m.row(int(b))[col])
				}
				return x
			}
			objective := func(decay float64) (total float64) {
				for s, p := range b.Pairs {
					total -= math.Log1p(math.Exp(offset - product(p.Source, p.Target)))
					total -= decay / 2 * (product(p.Source, p.Source) + product(p.Target, p.Target))
					for _, n := range b.Negatives[s*stride:][:negative] {
						total -= math.Log1p(math.Exp(product(p.Source, n) - offset))
					}
				}
				return total
			}
			got, want := m.clone(), m.clone()
			for r := range rows {
				for col, x := range m.row(r) {
					m.row(r)[col] = x + h
					above := objective(decay)
					m.row(r)[col] = x - h
					want.row(r)[col] += float32(rate * (above - objective(decay)) / (2 * h))
					m.row(r)[col] = x
				}
			}
			rule := got.rule(negative, shared)
			rule.Offset, rule.Decay = offset, decay
			if loss := k.NewStepper(rule).Step(b, true); math.Abs(loss+objective(0)) > 0.01 {
				t.Errorf("loss %g, want %g", loss, -objective(0))
			}
			got.mustMatch(t, want, fmt.Sprint("shared ", shared))
		}
	})
}

func TestOnlyAScoreFarOnTheWrongSideShortensRows(t *testing.T) {
	const samples, negative, limit = 3, 7, 1024
	eachKernel(t, func(t *testing.T, k *Kernel, rng *rand.Rand) {
		for _, shared := range []bool{true, false} {
			for _, value := range []float64{-4 * limit, 4 * limit} {
				for long := range 2*samples + negative {
					m := randomMatrix(rng, samples*(2+negative), 1)
					for r := range samples * (2 + negative) {
						m.row(r)[0] = 1
					}
					m.row(long)[0] = float32(value)
					b := newBatch(m.rule(negative, shared), samples, counter())
					b.Pull = float32(maxSwing) / (limit * limit)
					k.NewStepper(m.rule(negative, shared)).Step(b, false)

					isTarget, isNegative := long < 2*samples && long%2 == 1, long >= 2*samples
					want := value / 4
					if isTarget && value > 0 || isNegative && value < 0 {
						want = value
					}
					if got := float64(m.row(long)[0]); math.Abs(got-want) > 0.01 {
						t.Errorf("shared %v: row %d went from %g to %g, want %g", shared, long, value, got, want)
					}
				}
			}
		}
	})
}

func TestGradient(t *testing.T) {
	for m := -40.0; m < 40; m += 0.01 {
		if got, want := float64(gradient(1, float32(m/marginUnit))), 1/(1+math.Exp(m)); math.Abs(got-want) > 1e-5 {
			t.Fatalf("the gradient at a margin of %g is %g, want %g", m, got, want)
		}
	}
}

// BenchmarkStep gives the kernels' rate on rows that fit in the second-level cache.
func BenchmarkStep(b *testing.B) {
	const rows, batches = 512, 64
	for _, k := range Available() {
		for _, dim := range []int{64, 100, 128} {
			for _, sharing := range []int{1, 8, 16, 32} {
				b.Run(fmt.Sprintf("%s/dim=%d/sharing=%d", k.Name(), dim, sharing), func(b *testing.B) {
					rng, both := rand.New(rand.NewPCG(1, 2)), Matrix{make([]float32, rows*dim), dim, dim}
					samples, draws := sharing, 5
					if sharing == 1 {
						samples, draws = 4, 4*5
					}
					all := newBatch(Rule{Negative: 5}, batches*samples, func() int32 { return rng.Int32N(rows) })
					s := k.NewStepper(Rule{U: both, C: both, Negative: 5, Shared: sharing > 1})
					for i := 0; b.Loop(); i = (i + 1) % batches {
						s.Step(&Batch{Pairs: all.Pairs[i*samples:][:samples], Negatives: all.Negatives[i*draws:][:draws]}, false)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*samples), "ns/sample")
				})
			}
		}
	}
}
