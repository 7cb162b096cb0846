package densify

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// random has a few long rows, so that both ways of reading a row are taken.
func random(seed uint64, n, m int, directed, weighted bool) *graph.Graph {
	r := rand.New(rand.NewPCG(seed, 0))
	var e graph.Edges
	for range m {
		a, b := int32(float64(n)*math.Pow(r.Float64(), 6)), r.Int32N(int32(n))
		if r.IntN(3) == 0 {
			a, b = b, a
		}
		e.Source, e.Target = append(e.Source, a), append(e.Target, b)
		if weighted {
			e.Weight = append(e.Weight, float32(1+r.IntN(40)))
		}
	}
	return must(graph.FromEdges(context.Background(), n, e, directed))
}

// fan joins each of the first hubs vertices to all of the leaves that follow.
func fan(hubs, leaves int, weight func(hub, leaf int) float32) *graph.Graph {
	var e graph.Edges
	for hub := range hubs {
		for leaf := range leaves {
			e.Source, e.Target = append(e.Source, int32(hub)), append(e.Target, int32(hubs+leaf))
			e.Weight = append(e.Weight, weight(hub, leaf))
		}
	}
	return must(graph.FromEdges(context.Background(), hubs+leaves, e, false))
}

func dense(g *graph.Graph, v int) []float64 {
	row := make([]float64, g.Len())
	targets, weights := g.Row(v)
	for i, t := range targets {
		row[t] = weightAt(weights, i)
	}
	return row
}

// step is eq. 9 for one row.
func step(g *graph.Graph, row []float64) []float64 {
	out := make([]float64, len(row))
	for k, w := range row {
		targets, weights := g.Row(k)
		d := 0.0
		for i := 0; w > 0 && i < len(targets); i++ {
			d += weightAt(weights, i)
		}
		for i := 0; w > 0 && i < len(targets); i++ {
			out[targets[i]] += w * weightAt(weights, i) / d
		}
	}
	return out
}

func positives(row []float64) []float64 {
	out := slices.DeleteFunc(slices.Clone(row), func(w float64) bool { return w == 0 })
	slices.Sort(out)
	slices.Reverse(out)
	return out
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-6*b }

// checkRow requires got to hold weights of want, its count heaviest among them.
func checkRow(t *testing.T, v int, got, want []float64, count int, more bool) {
	t.Helper()
	for j, w := range got {
		if w != 0 && !near(w, want[j]) {
			t.Fatalf("edge (%d, %d) weighs %g, want %g", v, j, w, want[j])
		}
	}
	have, best := positives(got), positives(want)
	best = best[:max(0, min(count, len(best)))]
	if more {
		have = have[:min(len(have), len(best))]
	}
	if !slices.EqualFunc(have, best, near) {
		t.Fatalf("vertex %d has %v, want %v", v, have, best)
	}
}

func checkDensified(t *testing.T, g *graph.Graph, want, stride int) *graph.Graph {
	t.Helper()
	out := must(Densify(t.Context(), g, want))
	if err := out.Check(t.Context()); err != nil || out.Directed != g.Directed || !slices.Equal(out.Types, g.Types) {
		t.Fatal("malformed result:", err)
	}
	walked := g
	if g.Bipartite() {
		walked = must(g.Undirected(t.Context()))
	}
	for v := 0; v < g.Len(); v += stride {
		old, got := dense(g, v), dense(out, v)
		scores := step(walked, old)
		if scores[v] = 0; g.Bipartite() {
			scores = step(walked, scores)
		}
		for j, w := range old {
			if w > 0 {
				if got[j] != w {
					t.Fatalf("edge (%d, %d) changed from %g to %g", v, j, w, got[j])
				}
				got[j], scores[j] = 0, 0
			}
		}
		checkRow(t, v, got, scores, want-len(positives(old)), !g.Directed)
	}
	if !g.Directed {
		asDirected := *out
		asDirected.Directed = true
		if !reflect.DeepEqual(must(asDirected.Transpose(t.Context())), &asDirected) {
			t.Fatal("the result is not symmetric")
		}
	}
	return out
}

func TestDensifyIsEquation9(t *testing.T) {
	for seed := range 16 {
		g := random(uint64(seed), 300, 700, seed%2 == 0, seed%4 < 2)
		checkDensified(t, g, []int{2, 4, 30, math.MaxInt}[seed/4], 1)
	}
}

func TestBipartiteStaysBipartite(t *testing.T) {
	for _, directed := range []bool{false, true} {
		r, b := rand.New(rand.NewPCG(1, 0)), graph.NewBuilder(directed)
		for range 200 {
			must(0, b.Add(t.Context(), graph.Edges{Source: []int32{r.Int32N(90)}, Target: []int32{r.Int32N(60)}}))
		}
		g := must(b.BuildBipartite(t.Context(), 90, 60))
		if out := checkDensified(t, g, 6, 1); len(out.Targets) <= len(g.Targets) {
			t.Fatal("nothing was added")
		}
	}
}

func TestHubs(t *testing.T) {
	const leaves = 2 * hubDegree
	rank := func(hub, leaf int) float32 { return float32((1 + hub) * (1 + leaf*7919%leaves)) }
	checkDensified(t, fan(1, leaves, rank), 5, 97)
	checkDensified(t, fan(3, leaves, rank), 8, 97)

	// Reading the hub for each leaf would take 10^10 steps.
	out := checkDensified(t, fan(1, 100_000, func(_, _ int) float32 { return 1 }), 4, 9973)
	for v := 1; v < out.Len(); v++ {
		if targets, _ := out.Row(v); len(targets) < 4 || len(targets) > 40 {
			t.Fatalf("leaf %d has %d neighbours: ties are not spread", v, len(targets))
		}
	}
}

func TestReconstruct(t *testing.T) {
	for seed := range 20 {
		g, depth, threshold := random(uint64(seed), 200, 600, true, seed%2 == 0), seed%5, []int{0, 3, 12, 500}[seed/5]
		out, transposed := must(Reconstruct(t.Context(), g, depth, threshold)), must(g.Transpose(t.Context()))
		must(0, out.Check(t.Context()))
		for v := range g.Len() {
			row := dense(g, v)
			if len(positives(row)) > threshold {
				checkRow(t, v, dense(out, v), row, g.Len(), false)
				continue
			}
			want := make([]float64, g.Len())
			for j, in := range dense(transposed, v) {
				want[v] += (in + row[j]) / 10
			}
			for range depth {
				for j, w := range row {
					want[j] += w
				}
				row = step(g, row)
			}
			checkRow(t, v, dense(out, v), want, threshold, false)
		}
	}
}

func TestThreadsDoNotMatter(t *testing.T) {
	g := random(1, 3000, 9000, false, false)
	one, many := par.WithThreads(t.Context(), 1), par.WithThreads(t.Context(), 5)
	if !reflect.DeepEqual(must(Densify(one, g, 9)), must(Densify(many, g, 9))) ||
		!reflect.DeepEqual(must(Reconstruct(one, g, 2, 9)), must(Reconstruct(many, g, 2, 9))) {
		t.Fatal("the results differ")
	}
}

func TestRefusals(t *testing.T) {
	star := fan(1, 500_000, func(_, _ int) float32 { return 1 })
	if _, err := Densify(t.Context(), star, 500_000); !errors.As(err, new(*mem.Error)) {
		t.Errorf("a result of terabytes: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ctx = par.WithProgress(ctx, func(par.Progress) { cancel() })
	if _, err := Densify(ctx, star, 3); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func BenchmarkDensify(b *testing.B) {
	for name, g := range map[string]*graph.Graph{
		"skewed": random(1, 200_000, 1_000_000, false, false),
		"star":   fan(1, 1_000_000, func(_, _ int) float32 { return 1 }),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(Densify(b.Context(), g, 20))
			}
		})
	}
}
