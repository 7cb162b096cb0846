// Package graph holds graphs in compressed sparse row form, and builds them from edges.
package graph

import (
	"context"
	"math"
	"sort"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// MaxVertices is the most vertices that a graph can have.
const MaxVertices = math.MaxInt32

// Graph is an adjacency matrix in compressed sparse row form. Nothing in the library changes
// one, so its slices may be shared or mapped read-only.
//
// An entry is one stored direction of an edge: an undirected edge has two, a self-loop one.
type Graph struct {
	Offsets  []int64   // vertex v has the entries Offsets[v] to Offsets[v+1]
	Targets  []int32   // ascending and distinct within a vertex
	Weights  []float32 // positive and finite; nil when all are 1
	Directed bool
	Types    Types // nil for a plain graph
	// Relations is nil for a plain or bipartite graph, which has one. Otherwise the entries are
	// the sum of the relations', and the graph is directed if any of them is.
	Relations []Relation
}

// Len is the number of vertices.
func (g *Graph) Len() int { return len(g.Offsets) - 1 }

// Row returns the out-neighbours of v, and their weights unless the graph has none.
func (g *Graph) Row(v int) ([]int32, []float32) {
	lo, hi := g.Offsets[v], g.Offsets[v+1]
	if g.Weights == nil {
		return g.Targets[lo:hi], nil
	}
	return g.Targets[lo:hi], g.Weights[lo:hi]
}

// Ahead is for a pass over the rows of g that reads table at every target. Called at row v, it
// prefetches for as many entries as that row has, a little further on.
func Ahead[T any](g *Graph, v int, table []T) {
	const cached, lead, most = 1 << 18, 64, 1024
	if end := int64(len(g.Targets)); len(table) > cached {
		lo := min(g.Offsets[v]+lead, end)
		mem.Prefetch(table, g.Targets[lo:min(g.Offsets[v+1]+lead, lo+most, end)])
	}
}

// Spans is par.Ranges over the vertices, cut so that each span has about that many vertices and
// entries together. A run of hubs is thus many tasks.
func (g *Graph) Spans(ctx context.Context, size int64, task func(worker, lo, hi int) error) error {
	n := g.Len()
	cut := func(i int) int {
		return sort.Search(n, func(v int) bool { return g.Offsets[v]+int64(v) >= int64(i)*size })
	}
	return par.For(ctx, int((g.Offsets[n]+int64(n)+size-1)/size), func(worker, i int) error {
		return task(worker, cut(i), cut(i+1))
	})
}
