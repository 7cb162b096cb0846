package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"linevec/golib/par"
)

// plain builds a graph in the obvious way.
func plain(n int, e Edges, directed bool) *Graph {
	type entry struct {
		key    int64
		weight float32
	}
	var list []entry
	for i, s := range e.Source {
		t, w := e.Target[i], float32(1)
		if e.Weight != nil {
			w = e.Weight[i]
		}
		if w != 0 {
			list = append(list, entry{int64(s)<<32 | int64(t), w})
			if !directed && s != t {
				list = append(list, entry{int64(t)<<32 | int64(s), w})
			}
		}
	}
	slices.SortFunc(list, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	g := &Graph{Offsets: make([]int64, n+1), Targets: []int32{}, Directed: directed}
	for i := 0; i < len(list); {
		key, sum := list[i].key, 0.0
		for ; i < len(list) && list[i].key == key; i++ {
			sum += float64(list[i].weight)
		}
		g.Offsets[key>>32+1]++
		g.Targets, g.Weights = append(g.Targets, int32(key)), append(g.Weights, float32(sum))
	}
	for v := range n {
		g.Offsets[v+1] += g.Offsets[v]
	}
	if !slices.ContainsFunc(g.Weights, func(w float32) bool { return w != 1 }) {
		g.Weights = nil
	}
	return g
}

// random draws edges whose ends lean to low numbers as skew grows. Weights add up exactly.
func random(seed uint64, n, m int, skew float64, weighted bool) Edges {
	r := rand.New(rand.NewPCG(seed, 0))
	e := Edges{Source: make([]int32, m), Target: make([]int32, m)}
	for i := range m {
		e.Source[i] = int32(float64(n) * math.Pow(r.Float64(), skew))
		e.Target[i] = int32(float64(n) * math.Pow(r.Float64(), 1+skew/4))
		if weighted {
			e.Weight = append(e.Weight, float32(r.IntN(9))/4)
		}
	}
	return e
}

func star(leaves int) Edges {
	e := Edges{Source: make([]int32, leaves), Target: make([]int32, leaves)}
	for i := range leaves {
		e.Target[i] = int32(i*7919%leaves + 1)
	}
	return e
}

func same(t *testing.T, what string, got *Graph, err error, want *Graph) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	if !slices.Equal(got.Offsets, want.Offsets) || !slices.Equal(got.Targets, want.Targets) ||
		!slices.Equal(got.Weights, want.Weights) || got.Directed != want.Directed || !slices.Equal(got.Types, want.Types) {
		t.Fatalf("%s differs from the plain graph", what)
	}
}

func checkAll(t *testing.T, n int, e Edges) {
	t.Helper()
	ctx := par.WithThreads(t.Context(), 3)
	before := Edges{slices.Clone(e.Source), slices.Clone(e.Target), slices.Clone(e.Weight)}
	undirected := plain(n, e, false)
	g, err := FromEdges(ctx, n, e, false)
	same(t, "undirected", g, err, undirected)
	g, err = FromEdges(ctx, n, e, true)
	same(t, "directed", g, err, plain(n, e, true))
	got, err := g.Undirected(ctx)
	same(t, "Undirected", got, err, undirected)
	got, err = g.Transpose(ctx)
	same(t, "Transpose", got, err, plain(n, Edges{e.Target, e.Source, e.Weight}, true))
	if !reflect.DeepEqual(e, before) {
		t.Fatal("the edges were changed")
	}
}

func TestSmallGraphs(t *testing.T) {
	for seed := range 400 {
		checkAll(t, 1+seed*seed%97, random(uint64(seed), 1+seed*seed%97, seed%150, 1+float64(seed%3), seed%2 == 0))
	}
	checkAll(t, 0, Edges{})
}

func TestLargeGraphs(t *testing.T) {
	const m = runLimit + 50_000
	t.Run("sparse", func(t *testing.T) { checkAll(t, 1<<20+1, random(1, 1<<20+1, 100_000, 1, false)) })
	t.Run("skewed", func(t *testing.T) { checkAll(t, 50_000, random(2, 50_000, 2*m, 40, true)) })
	t.Run("star", func(t *testing.T) { checkAll(t, m+1, star(m)) })
	t.Run("one edge", func(t *testing.T) {
		checkAll(t, 1000, Edges{Source: make([]int32, m), Target: slices.Repeat([]int32{9}, m)})
	})
}

func TestSumsDoNotDependOnThreadsOrBatches(t *testing.T) {
	e := random(3, 300, 700_000, 6, true)
	r := rand.New(rand.NewPCG(4, 0))
	for i := range e.Weight {
		e.Weight[i] = float32(math.Exp(10 * r.NormFloat64()))
	}
	for i := range 5000 {
		e.Weight[i], e.Weight[100_000+i] = 1, 1
	}
	want, _ := FromEdges(par.WithThreads(t.Context(), 1), 300, e, false)
	for _, step := range []int{1000, 300_001} {
		ctx, b := par.WithThreads(t.Context(), 2+step%7), NewBuilder(false)
		for lo := 0; lo < len(e.Source); lo += step {
			hi := min(lo+step, len(e.Source))
			part := Edges{slices.Clone(e.Source[lo:hi]), e.Target[lo:hi], e.Weight[lo:hi]}
			if slices.Min(part.Weight) == 1 {
				part.Weight = nil
			}
			if err := b.Add(ctx, part); err != nil {
				t.Fatal(err)
			}
			clear(part.Source)
		}
		got, err := b.Build(ctx, 300)
		same(t, fmt.Sprint("batches of ", step), got, err, want)
	}
}

func TestBipartite(t *testing.T) {
	for _, directed := range []bool{false, true} {
		b := NewBuilder(directed)
		if err := b.Add(t.Context(), Edges{Source: []int32{0, 1, 1}, Target: []int32{0, 0, 2}}); err != nil {
			t.Fatal(err)
		}
		want := plain(5, Edges{Source: []int32{0, 1, 1}, Target: []int32{2, 2, 4}}, directed)
		want.Types = Sides(2, 3)
		got, err := b.BuildBipartite(t.Context(), 2, 3)
		same(t, "bipartite", got, err, want)
	}
}

func TestBadEdges(t *testing.T) {
	pair := func(a, b float64) Edges {
		return Edges{[]int32{0, 1}, []int32{1, 0}, []float32{float32(a), float32(b)}}
	}
	for want, e := range map[string]Edges{
		"edge 1, from vertex 1 to 0: a weight must be finite and not negative, got -1": pair(1, -1),
		"got NaN":                 pair(math.NaN(), 1),
		"got +Inf":                pair(1, math.Inf(1)),
		"from vertex 1 to vertex": pair(3e38, 3e38),
		"too small":               pair(MinWeight, 1e-35),
		"targets 0 to 1":          {Source: []int32{0}, Target: []int32{2}},
		"from vertex -1":          {Source: []int32{-1}, Target: []int32{0}},
		"as many targets":         {Source: []int32{0}},
		"as many weights":         {[]int32{0}, []int32{0}, []float32{}},
	} {
		if _, err := FromEdges(t.Context(), 2, e, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWeight(t *testing.T) {
	for w, want := range map[float64]float32{0: 0, 1e-30: 1e-30, 1e30: 1e30, 1e-40: MinWeight, 1e-300: MinWeight} {
		if got, err := Weight(w); got != want || err != nil {
			t.Errorf("Weight(%g) = %g, %v", w, got, err)
		}
	}
	for _, w := range []float64{-1e-300, 1e39, math.NaN(), math.Inf(1)} {
		if _, err := Weight(w); err == nil {
			t.Errorf("Weight(%g) passed", w)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := FromEdges(ctx, 11, star(10), false); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func BenchmarkFromEdges(b *testing.B) {
	for _, c := range []struct {
		name  string
		n     int
		edges func() Edges
	}{
		{"tiny", 34, func() Edges { return random(1, 34, 78, 1, false) }},
		{"large", 1_100_000, func() Edges { return random(1, 1_100_000, 10_000_000, 3, false) }},
		{"weighted", 1_100_000, func() Edges { return random(1, 1_100_000, 10_000_000, 3, true) }},
		{"star", 10_000_001, func() Edges { return star(10_000_000) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			e := c.edges()
			for b.Loop() {
				if _, err := FromEdges(b.Context(), c.n, e, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestRenumber(t *testing.T) {
	source, target, order := []int32{4, 0, 2}, []int32{2, 4, 1}, make([]int32, 5)
	count, err := Renumber(t.Context(), source, target, order)
	if got := fmt.Sprint(source, target, order[:count], err); got != "[0 2 1] [1 0 3] [4 2 0 1] <nil>" {
		t.Error(got)
	}
	if _, err := Renumber(t.Context(), []int32{5}, nil, order); err == nil {
		t.Error("a number out of range passed")
	}
}

func TestMatricesInOrder(t *testing.T) {
	ctx := par.WithThreads(t.Context(), 3)
	for seed, size := range [][2]int{{1, 1}, {5, 12}, {40, 300}, {40, 300}, {2000, 3 * batchSize}, {2000, 3 * batchSize}} {
		n := size[0]
		want, e := plain(n, random(uint64(seed), n, size[1], 3, seed%2 == 1), false), Edges{}
		for v := range n {
			targets, _ := want.Row(v)
			e.Source = append(e.Source, slices.Repeat([]int32{int32(v)}, len(targets))...)
		}
		e.Target, e.Weight = want.Targets, slices.Clone(want.Weights)
		check := func(what string, symmetric bool) {
			g, err := FromEdges(ctx, n, e, true)
			if err == nil {
				err = g.DetectSymmetry(ctx)
			}
			if symmetric {
				same(t, what, g, err, want)
			} else {
				same(t, what, g, err, plain(n, e, true))
			}
		}
		check("a symmetric matrix", true)
		last := len(e.Source) - 1
		for last >= 0 && e.Source[last] == e.Target[last] {
			last--
		}
		if last < 0 || e.Weight == nil {
			continue
		}
		e.Weight[last] *= 1 - 1e-6
		check("one weight rounded down", true)
		e.Weight[last] *= 2
		check("one weight doubled", false)
		clear(e.Weight[len(e.Weight)/3 : last+1])
		check("a stretch of zeros", false)
		if at := batchSize; at < len(e.Source) {
			e.Source[at], e.Target[at], e.Weight[at] = e.Source[at-1], e.Target[at-1], 1
			check("a repeat across batches", false)
		}
	}
}
