package line

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"linevec/golib/kernel"
	"linevec/golib/sample"
	"linevec/golib/smooth"
)

func TestSolvingLowersEquation10(t *testing.T) {
	m, g := fittedRing(t, 60, 200_000)
	m.Depth = [2]int{1, 1}
	own := neighbours{[]int32{5, 40}, []float32{0.75, 0.25}}
	for _, h := range m.halves() {
		loss := func(u []float32) (sum float64) {
			term := func(v int, sign float64) float64 {
				dot := 0.0
				for i, x := range h.c.Row(v) {
					dot += float64(x * u[i])
				}
				return math.Log1p(math.Exp(-sign * (dot - m.Offset)))
			}
			total, size := 0.0, float64(smooth.Length(u))
			for v, degree := range m.Degree {
				sum, total = sum+sample.Noise(float64(degree))*term(v, -1), total+sample.Noise(float64(degree))
			}
			return float64(m.Negative)*sum/total + 0.75*term(5, 1) + 0.25*term(40, 1) + m.Decay/2*size*size
		}
		s, u := m.newSolver(kernel.Available()[0], g, h, m.drawNegatives()), make([]float32, h.u.Dim)
		s.trained.Add(u, 0, own.rows, own.weights)
		before := loss(u)
		if err := s.solve(u, own); err != nil {
			t.Fatal(err)
		}
		after := loss(u)
		for i := range 50 * len(u) { // coordinate descent, to the minimum
			for _, step := range []float32{0.05, -0.05} {
				now := loss(u)
				if u[i%len(u)] += step; loss(u) > now {
					u[i%len(u)] -= step
				}
			}
		}
		if least := loss(u); !(after-least < (before-least)/2) {
			t.Errorf("order %d: the loss went from %g to %g, and could reach %g", h.index+1, before, after, least)
		}
	}
}

func TestNegativesFollowTheNoiseOfALargeGraph(t *testing.T) {
	for _, every := range []int{1, 997} { // the second leaves nearly all vertices isolated
		m := &Model{Degree: make([]float32, 1<<20)}
		for v := 0; v < m.Len(); v += every {
			m.Degree[v] = []float32{1, 16}[2*v/m.Len()]
		}
		pool := m.drawNegatives()
		heavy := slices.DeleteFunc(slices.Clone(pool), func(v int32) bool { return m.Degree[v] != 16 })
		if share := float64(len(heavy)) / float64(len(pool)); !(math.Abs(share-8.0/9) < 0.01) {
			t.Errorf("%.3f of the negatives are heavy, want 8/9", share)
		}
	}
}

func TestWalksChooseByWeight(t *testing.T) {
	for _, n := range []int{2, 1000} {
		weights := append(slices.Repeat([]float32{1}, n/2), slices.Repeat([]float32{3}, n/2)...)
		r, heavy := sample.NewRand(1), 0
		for range 10000 {
			heavy += 2 * (&solver{Model: &Model{}}).choose(&r, make([]int32, n), weights) / n
		}
		if heavy < 7300 || heavy > 7700 {
			t.Errorf("of %d edges, the heavy half was chosen %d times in 10000", n, heavy)
		}
	}
}

func TestExtendRefusesBadLinksAndZeroesTheStranded(t *testing.T) {
	m, g := fittedRing(t, 60, 1000)
	out, one := slices.Repeat([]float32{1}, m.Dim), []int32{0}
	for _, links := range []Links{
		{New: one}, {New: []int32{1}, Known: one}, {New: one, Known: []int32{61}},
		{New: one, Known: one, Weight: []float64{math.Inf(1)}},
	} {
		if m.Extend(t.Context(), g, links, out) == nil {
			t.Errorf("%+v was accepted", links)
		}
	}
	if err := m.Extend(t.Context(), g, Links{New: one, Known: []int32{60}}, out); err != nil || smooth.Length(out) != 0 {
		t.Errorf("the neighbour of an isolated vertex got %v (%v)", out, err)
	}
}

func BenchmarkExtendOne(b *testing.B) {
	for _, n := range []int{1 << 14, 1 << 20} {
		b.Run(fmt.Sprint("vertices=", n), func(b *testing.B) {
			m, g := fittedRing(b, n, 0)
			links, out := Links{New: []int32{0, 0}, Known: []int32{1, 500}}, make([]float32, m.Dim)
			for b.Loop() {
				if err := m.Extend(b.Context(), g, links, out); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
