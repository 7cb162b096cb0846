package line

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/sample"
	"linevec/golib/search"
)

// fittedRing is a model of a weighted ring of n vertices, which are followed by an isolated one.
func fittedRing(t testing.TB, n int, samples int64) (*Model, *graph.Graph) {
	var edges graph.Edges
	for v := range int32(n) {
		edges.Source, edges.Target = append(edges.Source, v), append(edges.Target, (v+1)%int32(n))
		edges.Weight = append(edges.Weight, float32(1+v%3))
	}
	g, err := graph.FromEdges(t.Context(), n+1, edges, false)
	if err != nil {
		t.Fatal(err)
	}
	o := Defaults()
	o.Dim, o.Samples = 32, samples
	m, err := Fit(t.Context(), g, o)
	if err != nil {
		t.Fatal(err)
	}
	return m, g
}

func TestPriorIsTheLogOfTheNoise(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		degree := float32(math.Exp(rng.NormFloat64() * 10))
		want := math.Log(sample.Noise(float64(degree)))
		if got := float64(prior(degree)); !(math.Abs(got-want) < 2e-7*(1+math.Abs(want))) {
			t.Fatalf("prior(%g) is %g, want %g", degree, got, want)
		}
	}
}

func TestRecommendOffersTheNearestStrangers(t *testing.T) {
	m, g := fittedRing(t, 60, 200_000)
	out := search.Results{K: 58, Rows: make([]int32, 58), Scores: make([]float32, 58)}
	s, err := m.Scorer(g, 0, false)
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Recommend(t.Context(), []int32{30}, Exclusions{}, out); err != nil {
		t.Fatal(err)
	}
	if first := out.Rows[:4]; !slices.Contains(first, 28) || !slices.Contains(first, 32) || slices.Index(out.Rows, -1) != 57 {
		t.Fatalf("recommended %v", out.Rows)
	}
	scores := make([]float32, 57)
	if err := s.Score(t.Context(), slices.Repeat([]int32{30}, 57), out.Rows[:57], scores); err != nil || !slices.Equal(scores, out.Scores[:57]) {
		t.Fatalf("Score gives %v (%v), and Recommend %v", scores, err, out.Scores)
	}
	if s.Score(t.Context(), []int32{0}, []int32{61}, scores[:1]) == nil {
		t.Error("a vertex out of range was scored")
	}
}
