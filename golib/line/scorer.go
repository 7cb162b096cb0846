package line

import (
	"context"
	"errors"
	"fmt"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/par"
	"linevec/golib/search"
)

// Scorer answers questions about the edges of one relation, by the formula in score.go.
type Scorer struct {
	model      *Model
	whole      *graph.Graph
	relation   *graph.Graph // a view of whole
	kernel     *kernel.Kernel
	source     graph.Type
	target     graph.Type
	fromTarget bool
	products   [2]product // for a query at the source end, and at the target end
}

// Scorer prepares, in constant time, for questions about one of g.AllRelations. g is the graph that
// m was fitted to. A vertex that asks is at the relation's source end, or with fromTarget at its
// target end, unless its type shows otherwise.
func (m *Model) Scorer(g *graph.Graph, relation int, fromTarget bool) (*Scorer, error) {
	k, err := m.ready(g)
	if err != nil {
		return nil, err
	}
	only, err := g.Only(relation)
	if err != nil {
		return nil, err
	}
	s := &Scorer{model: m, whole: g, relation: only, kernel: k, fromTarget: fromTarget}
	s.source, s.target = only.Ends()
	s.products = [2]product{m.product(false), m.product(only.Directed)}
	return s, nil
}

// ready checks the model against its graph in constant time, and picks its kernel.
func (m *Model) ready(g *graph.Graph) (*kernel.Kernel, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	if g.Len() != m.Len() {
		return nil, fmt.Errorf("the graph must have the model's %d vertices, got %d", m.Len(), g.Len())
	}
	if err := g.CheckSchema(); err != nil {
		return nil, err
	}
	return kernel.Pick(m.Kernel)
}

// The ends of a relation.
const atSource, atTarget = 0, 1

// newEnd is the end that a vertex asks from if its row does not tell.
func (s *Scorer) newEnd() int {
	if s.fromTarget {
		return atTarget
	}
	return atSource
}

// end is the end that v asks from.
func (s *Scorer) end(v int) int {
	switch {
	case s.source == s.target:
		return s.newEnd()
	case s.target.Has(v):
		return atTarget
	}
	return atSource
}

// Score writes the score of the edge between each asker[i] and other[i].
func (s *Scorer) Score(ctx context.Context, asker, other []int32, scores []float32) error {
	m := s.model
	if len(asker) != len(other) || len(asker) != len(scores) {
		return errors.New("there must be as many sources as targets and scores")
	}
	if err := errors.Join(search.CheckRows(asker, m.Len()), search.CheckRows(other, m.Len())); err != nil {
		return err
	}
	const batch = 16
	return par.Ranges(ctx, len(asker), batch+1<<20/m.Dim, func(_, lo, hi int) error {
		dotter, scratch := s.kernel.NewDotter(m.Dim), make([]float32, 2*batch*m.Dim)
		rows := make([]*float32, 0, 2*batch)
		var products [batch]*product
		for ; lo < hi; lo += batch {
			rows = rows[:0]
			for i := lo; i < min(lo+batch, hi); i++ {
				p, room := &s.products[s.end(int(asker[i]))], scratch[len(rows)*m.Dim:]
				rows = append(rows, &p.from.Row(room, int(asker[i]))[0], &p.to.Row(room[m.Dim:], int(other[i]))[0])
				products[i-lo] = p
			}
			for i, dot := range dotter.Pairs(rows) {
				scores[lo+i] = float32(dot*products[i].weight) + prior(products[i].popularity[other[lo+i]])
			}
		}
		return nil
	})
}

// Unreachable stands in Vectors for the score −Inf, of a vertex that no edge reaches. Indexes of
// vectors take only finite values.
const Unreachable = -1e30

// Width is the number of columns that Vectors writes.
func (s *Scorer) Width() int { return s.model.Dim + 1 }

// Vectors fills two matrices with a row for each vertex, so that the product of row i of queries
// and row j of items is the Score of i and j.
func (s *Scorer) Vectors(ctx context.Context, queries, items []float32) error {
	dim, width, n := s.model.Dim, s.Width(), s.model.Len()
	if len(queries) != n*width || len(items) != n*width {
		return fmt.Errorf("queries and items must have %d rows of %d values", n, width)
	}
	return par.Ranges(ctx, n, rowsPerTask, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			query, item := queries[v*width:][:width], items[v*width:][:width]
			asking, offered := &s.products[s.end(v)], &s.products[1-s.end(v)]
			if s.source == s.target {
				offered = asking
			}
			for i, x := range asking.from.Row(query, v) {
				query[i] = x * asking.weight
			}
			copy(item, offered.to.Row(item, v))
			query[dim], item[dim] = 1, max(prior(offered.popularity[v]), Unreachable)
		}
		return nil
	})
}
