package line

import (
	"context"
	"errors"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/search"
)

// Exclusions are what a recommendation leaves out. The zero value leaves out the known edges.
type Exclusions struct {
	KeepKnown  bool
	Edges      *graph.Graph // more edges between the model's vertices, or nil
	Vertices   []int32      // ascending
	Candidates []int32      // ascending; unless it is nil, every other vertex is left out
}

func (e Exclusions) check(n int) error {
	if !slices.IsSorted(e.Vertices) || e.Edges != nil && e.Edges.Len() != n {
		return errors.New("excluded vertices must ascend, and excluded edges be a graph of the model's vertices")
	}
	return search.CheckCandidates(e.Candidates, n)
}

func contains(ascending []int32, v int) bool {
	_, found := slices.BinarySearch(ascending, int32(v))
	return found
}

// joins reports whether g has the edge that v, asking from that end, would have with other.
func joins(g *graph.Graph, end, v, other int) bool {
	if end == atTarget && g.Directed {
		v, other = other, v
	}
	targets, _ := g.Row(v)
	return contains(targets, other)
}

// Recommend finds for each query the vertices of highest Score. It never offers the query itself,
// a vertex with no edge, or one that is not of the type at the relation's other end.
func (s *Scorer) Recommend(ctx context.Context, queries []int32, exclude Exclusions, out search.Results) error {
	n := s.model.Len()
	if err := errors.Join(out.Check(len(queries)), search.CheckRows(queries, n), exclude.check(n)); err != nil {
		return err
	}
	if slices.ContainsFunc(queries, func(v int32) bool { return !s.source.Has(int(v)) && !s.target.Has(int(v)) }) {
		return errors.New("the queries must be of the types that the relation joins")
	}
	for end := range s.products {
		find := s.search(end, exclude.Candidates)
		find.Query = func(i int, vector []float32) { copy(vector, s.products[end].from.Row(vector, int(queries[i]))) }
		find.Skip = func(i, other int) bool {
			v := int(queries[i])
			return other == v || contains(exclude.Vertices, other) ||
				!exclude.KeepKnown && joins(s.relation, end, v, other) ||
				exclude.Edges != nil && joins(exclude.Edges, end, v, other)
		}
		if err := find.Run(ctx, func(i int) bool { return s.end(int(queries[i])) == end }, out); err != nil {
			return err
		}
	}
	return nil
}

// search scores the vertices that can be offered to a query at that end.
func (s *Scorer) search(end int, candidates []int32) search.Search {
	p, offered := &s.products[end], [2]graph.Type{s.target, s.source}[end]
	return search.Search{
		Kernel: s.kernel, Rows: p.to, From: offered.Lo, To: offered.Hi, Among: candidates,
		Fill: func(b *search.Block) {
			for i, v := range b.Of {
				b.Scale[i], b.Bias[i] = p.weight, prior(p.popularity[v])
			}
		},
	}
}

// RecommendNew is Recommend for count vertices outside the fit, which are trained on their links as
// in Extend. Their known edges are those links. One with no usable link gets the most popular.
func (s *Scorer) RecommendNew(ctx context.Context, links Links, count int, exclude Exclusions, out search.Results) error {
	m, end := s.model, s.newEnd()
	if exclude.Edges != nil {
		return errors.New("a graph of edges cannot be excluded for new vertices")
	}
	if err := errors.Join(out.Check(count), exclude.check(m.Len())); err != nil {
		return err
	}
	queries, err := mem.Make[float32]("the new vertices", count*m.Dim)
	if err != nil {
		return err
	}
	backwards := end == atTarget && s.relation.Directed
	known := make([][]int32, count)
	err = m.eachNew(ctx, s.whole, links, count, func(e *extender, v int, links []link) error {
		for _, l := range links {
			if !exclude.KeepKnown && (l.inward == backwards || !s.relation.Directed) {
				known[v] = append(known[v], l.known)
			}
		}
		return e.ask(queries[v*m.Dim:][:m.Dim], links, backwards)
	})
	if err != nil {
		return err
	}
	find := s.search(end, exclude.Candidates)
	find.Query = func(i int, vector []float32) { copy(vector, queries[i*m.Dim:]) }
	find.Skip = func(i, other int) bool { return contains(known[i], other) || contains(exclude.Vertices, other) }
	return find.Run(ctx, nil, out)
}

// ask sets out to the row that a new vertex would have in a product's from.
func (e *extender) ask(out []float32, links []link, backwards bool) error {
	if len(links) == 0 {
		return nil
	}
	twin, err := e.place(out, links)
	if twin >= 0 {
		copy(out, e.Vertex[twin*e.Dim:])
		return nil
	}
	if err == nil && backwards && e.Order != First {
		err = e.placeContext(out, links)
	}
	// In a fit a vertex's neighbours also move towards it. Without that, decay leaves it shorter,
	// and popularity would count for too much. The factor was measured at a Decay of 0.1.
	stretch := float32(1 + 1.5*min(e.Decay, 0.1))
	for i := range out {
		out[i] *= stretch
	}
	return err
}

// placeContext replaces the second order's columns of out by the new vertex's context.
func (e *extender) placeContext(out []float32, links []link) error {
	// A context is trained against the vertices that link to it. No walk can be followed back.
	s, direct := *e.solvers[len(e.solvers)-1], *e.Model
	direct.Depth[1] = 1
	s.Model, s.c = &direct, s.u
	e.outward.gather(links, func(l link) bool { return l.inward })
	e.balanceRow(e.outward.rows, e.outward.weights)
	clear(s.columns(out))
	return s.solve(s.columns(out), e.outward)
}
