package line

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/par"
	"linevec/golib/search"
	"linevec/golib/train"
)

// Negative sampling drives c_j·u_i to the log of p(j|i) over j's share of the noise. Adding the log
// of that share back gives log p(j|i), up to a constant: the score of the edge from i to j.

// scorer holds the two sides of that product, as the columns of each order.
type scorer struct {
	*Model
	from, to []train.Matrix
}

// scorer prepares for edges that leave v. In a directed relation none leaves the target
// type, so from there the edges that arrive are read backwards.
func (m *Model) scorer(g *graph.Graph, v int) scorer {
	s := scorer{Model: m}
	for _, h := range m.halves() {
		s.from, s.to = append(s.from, h.u), append(s.to, h.c)
	}
	if backwards(g, v) {
		s.from, s.to = s.to, s.from
	}
	return s
}

func backwards(g *graph.Graph, v int) bool {
	source, _ := g.Ends()
	return g.Directed && !source.Has(v)
}

// join returns v's columns as one row, which is pieced together in scratch if need be.
func join(scratch []float32, parts []train.Matrix, v int) *float32 {
	if len(parts) == 1 {
		return &parts[0].Row(v)[0]
	}
	copy(scratch[copy(scratch, parts[0].Row(v)):], parts[1].Row(v))
	return &scratch[0]
}

// weight averages the orders' products. Walks of several steps flatten a product against that of
// the edges alone, and half as much again makes up for it on every graph tried.
func (s scorer) weight() float32 {
	for i, width := range s.Widths() {
		if width > 0 && s.Depth[i] > 1 {
			return 1.5 / float32(len(s.from))
		}
	}
	return 1 / float32(len(s.from))
}

// popularity is what the prior is taken of. On a directed graph Popularity follows the in-weight,
// and so tells an edge from its reverse.
func (m *Model) popularity() []float32 {
	if m.Balance && m.Popularity != nil {
		return m.Popularity
	}
	return m.Degree
}

// prior is the log of a vertex's weight as a negative. A search takes it of every vertex, so it
// uses a short series, which is exact to float32's rounding.
func prior(degree float32) float32 {
	if !(degree > 0) {
		return float32(math.Inf(-1))
	}
	const halfRoot2 = 0x3f3504f3
	bits := math.Float32bits(degree) - halfRoot2
	x := math.Float32frombits(bits&(1<<23-1) + halfRoot2) // degree over a power of 2, near 1
	s := (x - 1) / (x + 1)
	z := s * s
	return float32(0.75*math.Ln2*float32(int32(bits)>>23) + s*(1.5+z*(1.5/3+z*(1.5/5+z*(1.5/7)))))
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

// Score writes the score of each edge from source[i] to target[i]: the mean over the orders of
// c_target·u_source, times 1.5 at a Depth above 1, plus 0.75·ln(the target's Popularity). g is the
// graph that m was fitted to.
func (m *Model) Score(ctx context.Context, g *graph.Graph, source, target []int32, scores []float32) error {
	k, err := m.ready(g)
	if err != nil {
		return err
	}
	if len(source) != len(target) || len(source) != len(scores) {
		return errors.New("there must be as many sources as targets and scores")
	}
	if err := errors.Join(search.CheckRows(source, m.Len()), search.CheckRows(target, m.Len())); err != nil {
		return err
	}
	const batch = 16
	_, far := g.Ends()
	sides := [2]scorer{m.scorer(g, 0), m.scorer(g, far.Lo)}
	weight, popularity := sides[0].weight(), m.popularity()
	return par.Ranges(ctx, len(source), batch+1<<20/m.Dim, func(_, lo, hi int) error {
		dotter, scratch := k.NewDotter(m.Dim), make([]float32, 2*batch*m.Dim)
		rows := make([]*float32, 0, 2*batch)
		for ; lo < hi; lo += batch {
			rows = rows[:0]
			for i := lo; i < min(lo+batch, hi); i++ {
				s, room := &sides[0], scratch[len(rows)*m.Dim:]
				if far.Has(int(source[i])) {
					s = &sides[1]
				}
				rows = append(rows, join(room, s.from, int(source[i])), join(room[m.Dim:], s.to, int(target[i])))
			}
			for i, dot := range dotter.Pairs(rows) {
				scores[lo+i] = float32(dot*weight) + prior(popularity[target[lo+i]])
			}
		}
		return nil
	})
}

// Exclusions are what Recommend leaves out.
type Exclusions struct {
	Edges    []*graph.Graph // over the model's vertices; usually the graph that it was fitted to
	Vertices []int32        // ascending
}

// Recommend finds for each query the targets with the highest Score. It never offers the query
// itself, a vertex with no edge, or one that is not of the type at the relation's other end. Of a
// graph with several relations, g is Only one.
func (m *Model) Recommend(ctx context.Context, g *graph.Graph, queries []int32, exclude Exclusions, out search.Results) error {
	k, err := m.ready(g)
	if err != nil {
		return err
	}
	if err := out.Check(queries, m.Len()); err != nil {
		return err
	}
	if !slices.IsSorted(exclude.Vertices) || slices.ContainsFunc(exclude.Edges, func(e *graph.Graph) bool { return e.Len() != m.Len() }) {
		return errors.New("excluded vertices must ascend, and excluded edges be a graph of the model's vertices")
	}
	source, target := g.Ends()
	if len(g.Relations) > 1 || slices.ContainsFunc(queries, func(v int32) bool { return !source.Has(int(v)) && !target.Has(int(v)) }) {
		return errors.New("recommending needs one relation, and queries of the types that it joins")
	}
	for _, own := range slices.Compact([]graph.Type{source, target}) {
		offered := source
		if own == source {
			offered = target
		}
		s := m.scorer(g, own.Lo)
		weight, popularity := s.weight(), m.popularity()
		find := search.Search{
			Kernel: k, Dim: m.Dim, From: offered.Lo, To: offered.Hi, Skip: exclude.has,
			Query: func(v int, vector []float32) {
				for _, part := range s.from {
					vector = vector[copy(vector, part.Row(v)):]
				}
			},
			Fill: func(b *search.Block, first int) {
				for i := range b.Rows {
					b.Rows[i] = join(b.Scratch[i*m.Dim:], s.to, first+i)
					b.Scale[i], b.Bias[i] = weight, prior(popularity[first+i])
				}
			},
		}
		if err := find.Run(ctx, queries, own.Has, out); err != nil {
			return err
		}
	}
	return nil
}

func (e Exclusions) has(v, candidate int) bool {
	_, found := slices.BinarySearch(e.Vertices, int32(candidate))
	return found || slices.ContainsFunc(e.Edges, func(g *graph.Graph) bool {
		from, to := v, candidate
		if backwards(g, v) {
			from, to = to, from
		}
		targets, _ := g.Row(from)
		_, found := slices.BinarySearch(targets, int32(to))
		return found
	})
}
