package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Relation is a kind of edge, such as "user plays artist".
//
// Types are ranges and a row's targets ascend, so a relation is one stretch of each row of its
// graph, and needs no storage. Only relations that join the same types keep their own Edges.
type Relation struct {
	Name           string
	Source, Target int // indexes into the graph's Types
	Directed       bool
	Share          float64 // of training, against the other relations'; 0 for the default
	Edges          *Graph  // plain, and over all the vertices; nil unless the relation overlaps another
}

// overlaps reports whether r and s can both have an entry in one place.
func (r Relation) overlaps(s Relation) bool {
	return r.Source == s.Source && r.Target == s.Target ||
		r.Source == s.Target && r.Target == s.Source && !(r.Directed && s.Directed)
}

// Overlapping reports whether relation i of g joins the same types as another, and so has Edges.
func (g *Graph) Overlapping(i int) bool {
	r := g.Relations[i]
	return slices.ContainsFunc(g.Relations[:i], r.overlaps) || slices.ContainsFunc(g.Relations[i+1:], r.overlaps)
}

// AllRelations returns Relations, or the one relation of a plain or bipartite graph.
func (g *Graph) AllRelations() []Relation {
	if len(g.Relations) > 0 {
		return g.Relations
	}
	return []Relation{{Target: max(len(g.Types)-1, 0), Directed: g.Directed}}
}

// Bipartite reports whether g has one relation, between two different types.
func (g *Graph) Bipartite() bool {
	all := g.AllRelations()
	return len(all) == 1 && all[0].Source != all[0].Target
}

// Ends returns the types that the first relation joins. In a plain graph both are every vertex.
func (g *Graph) Ends() (source, target Type) { return g.EndsOf(g.AllRelations()[0]) }

// EndsOf returns the types that r joins.
func (g *Graph) EndsOf(r Relation) (source, target Type) {
	if len(g.Types) == 0 {
		return Type{Hi: g.Len()}, Type{Hi: g.Len()}
	}
	return g.Types[r.Source], g.Types[r.Target]
}

// Only returns a view of g for questions about relation i, which is then its one relation. Its
// rows hold no other relation's edges between those two types, but may hold edges to other types.
func (g *Graph) Only(i int) (*Graph, error) {
	if count := max(len(g.Relations), 1); i < 0 || i >= count {
		return nil, fmt.Errorf("the graph has the relations 0 to %d, got %d", count-1, i)
	}
	if len(g.Relations) < 2 {
		return g, nil
	}
	r := g.Relations[i]
	view := *cmp.Or(r.Edges, g)
	view.Types, view.Relations, view.Directed = g.Types, []Relation{r}, r.Directed
	return &view, nil
}

// Between is Row for the edges of r alone.
func (g *Graph) Between(r Relation, v int) ([]int32, []float32) {
	if r.Edges != nil {
		return r.Edges.Row(v)
	}
	targets, weights := g.Row(v)
	lo, hi := g.stretch(r, v)
	return targets[lo:hi], cut(weights, lo, hi)
}

// stretch returns the part of v's row that leads to the type at the other end of r.
func (g *Graph) stretch(r Relation, v int) (lo, hi int) {
	own, other := g.EndsOf(r)
	if !own.Has(v) && !r.Directed {
		own, other = other, own
	}
	if !own.Has(v) {
		return 0, 0
	}
	targets, _ := g.Row(v)
	lo, _ = slices.BinarySearch(targets, int32(other.Lo))
	count, _ := slices.BinarySearch(targets[lo:], int32(other.Hi))
	return lo, lo + count
}

// CheckSchema is the part of Check that reads no entries: the types and the relations.
func (g *Graph) CheckSchema() error {
	if err := g.checkSchema(g.Len()); err != nil {
		return err
	}
	for _, r := range g.Relations {
		if e := r.Edges; e != nil && (e.Len() != g.Len() || e.Relations != nil) {
			return fmt.Errorf("the edges of the relation %q must be a plain graph of all %d vertices", r.Name, g.Len())
		}
	}
	return nil
}

func (g *Graph) checkSchema(n int) error {
	if len(g.Relations) == 0 && len(g.Types) > 2 {
		return errors.New("a graph of more than two types must list its relations")
	}
	for _, r := range g.Relations {
		if min(r.Source, r.Target) < 0 || max(r.Source, r.Target) >= len(g.Types) {
			return fmt.Errorf("the relation %q must join two of the %d types, got %d and %d", r.Name, len(g.Types), r.Source, r.Target)
		}
		if !(r.Share >= 0 && r.Share <= math.MaxFloat32) {
			return fmt.Errorf("the share of the relation %q must be positive and finite, got %g", r.Name, r.Share)
		}
	}
	return g.Types.Check(n)
}

// FromRelations builds a graph from one table of edges for each relation. The ends are rows of the
// graph, in the ranges of the relation's types. The relations' own Edges are ignored.
func FromRelations(ctx context.Context, types Types, relations []Relation, tables []Columns) (*Graph, error) {
	if len(types) == 0 || len(relations) == 0 || len(tables) != len(relations) {
		return nil, errors.New("there must be a type, a relation, and a table for each relation")
	}
	n, schema := types[len(types)-1].Hi, &Graph{Types: types, Relations: slices.Clone(relations)}
	if err := schema.checkSchema(n); err != nil {
		return nil, err
	}
	// Relations that overlap no other are sorted together, as the rows of one table would be.
	var parts []*Graph
	for _, directed := range []bool{false, true} {
		var together []Relation
		var columns []Columns
		for i := range relations {
			r := &schema.Relations[i]
			if r.Directed != directed {
				continue
			}
			if r.Edges = nil; !schema.Overlapping(i) {
				together, columns = append(together, *r), append(columns, tables[i])
				continue
			}
			var err error
			if r.Edges, err = schema.fill(ctx, n, relations[i:i+1], tables[i:i+1]); err != nil {
				return nil, err
			}
			parts = append(parts, r.Edges)
		}
		if together != nil {
			part, err := schema.fill(ctx, n, together, columns)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
	}
	g, err := sum(ctx, parts...)
	if err == nil {
		g.Types, g.Relations = types, schema.Relations
	}
	return g, err
}
