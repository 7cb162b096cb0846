package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"linevec/golib/graph"
)

// powerLaw is an undirected graph in which the vertex of rank r has a degree ∝ r^−skew.
func powerLaw(n, edges int, skew float64) func() *graph.Graph {
	return sync.OnceValue(func() *graph.Graph {
		rng := rand.New(rand.NewPCG(1, 2))
		ids := rng.Perm(n)
		end := func() int32 { return int32(ids[int(float64(n)*math.Pow(rng.Float64(), 1/(1-skew)))]) }
		var e graph.Edges
		for range edges {
			e.Source, e.Target = append(e.Source, end()), append(e.Target, end())
		}
		g, err := graph.FromEdges(context.Background(), n, e, false)
		if err != nil {
			panic(err)
		}
		g.Weights = nil
		return g
	})
}

var benchGraphs = []struct {
	name  string
	graph func() *graph.Graph
}{
	{"small", powerLaw(10_000, 345_000, 0.6)},
	{"large", powerLaw(1_100_000, 5_000_000, 0.6)},
	{"hubs", powerLaw(1_100_000, 5_000_000, 0.85)},
}

func BenchmarkRun(b *testing.B) {
	for _, g := range benchGraphs {
		for _, order := range []int{1, 2} {
			for _, dim := range []int{64, 100, 128} {
				for _, sharing := range []int{1, 8, 12, 16, 24, 32} {
					b.Run(fmt.Sprintf("%s/order=%d/dim=%d/sharing=%d", g.name, order, dim, sharing), func(b *testing.B) {
						o := objective(g.graph(), order, dim)
						plan := plan(max(5e6, 30*int64(o.Graph.Len())), sharing)
						for b.Loop() {
							if _, err := Run(b.Context(), plan, o); err != nil {
								b.Fatal(err)
							}
						}
						b.ReportMetric(float64(b.Elapsed())/float64(int64(b.N)*plan.Samples), "ns/sample")
					})
				}
			}
		}
	}
}
