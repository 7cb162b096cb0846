package line

import (
	"slices"
	"testing"

	"linevec/golib/graph"
)

// grown returns a random graph of n vertices, and its union with more edges among some more.
func grown(t testing.TB, n, edges, moreVertices, moreEdges int) (g, merged *graph.Graph) {
	g = graphOf(t, n, false, randomEnds(n, edges)...)
	more := graphOf(t, n+moreVertices, false, randomEnds(n+moreVertices, edges+moreEdges)[2*edges:]...)
	merged, err := g.Union(t.Context(), more)
	if err != nil {
		t.Fatal(err)
	}
	return g, merged
}

func TestAnUpdateMovesFewRowsAndNoneOfTheEarlierModel(t *testing.T) {
	g, merged := grown(t, 500, 4000, 100, 20)
	o := Defaults()
	o.Dim, o.Samples = 16, 50_000
	m := mustFit(t, g, o)
	before := slices.Clone(m.Embedding)
	next, err := m.Update(t.Context(), g, merged)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(before, m.Embedding) {
		t.Error("the earlier model changed")
	}
	for v := range merged.Len() {
		had, was := []int32(nil), make([]float32, m.Dim)
		if v < g.Len() {
			had, _ = g.Row(v)
			was = m.matrix(m.Embedding).Row(v)
		}
		has, _ := merged.Row(v)
		moved := !slices.Equal(was, next.matrix(next.Embedding).Row(v))
		if gained := len(has) > len(had); moved != gained && len(has) > followerEdges {
			t.Errorf("vertex %d went from %d edges to %d, and moved: %v", v, len(had), len(has), moved)
		}
	}
	if _, err := next.Update(t.Context(), merged, g); err == nil {
		t.Error("a graph with fewer vertices was taken for a union")
	}
}

func BenchmarkUpdate(b *testing.B) {
	const n, edges = 200_000, 1_000_000
	g, merged := grown(b, n, edges, n/1000, edges/100)
	o := Defaults()
	o.Samples = 5 * n
	m := mustFit(b, g, o)
	m.Samples = 300 * n // sets the update's samples as a default fit would
	for b.Loop() {
		if _, err := m.Update(b.Context(), g, merged); err != nil {
			b.Fatal(err)
		}
	}
}
