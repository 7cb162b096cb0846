package line

import (
	"context"
	"errors"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// Update returns a model of merged, which is the Union of more edges with the graph g that m was
// fitted to. m does not change.
//
// Only the vertices that gained an edge, or weight on one, are trained, and those of their
// neighbours that have few others. All other vectors stay as they were, so the space does too.
// Beyond a pass over the model and the graph, the time follows the number of new edges.
func (m *Model) Update(ctx context.Context, g, merged *graph.Graph) (*Model, error) {
	if err := errors.Join(g.Check(ctx), merged.Check(ctx), m.CheckMemory(merged)); err != nil {
		return nil, err
	}
	next, err := m.Options.allocate(merged.Len())
	if err != nil {
		return nil, err
	}
	return next, m.UpdateInto(ctx, g, merged, next)
}

// UpdateInto is Update into matrices that the caller owns, under the same options. The graphs are
// checked. After an error the matrices hold nothing of use.
func (m *Model) UpdateInto(ctx context.Context, g, merged *graph.Graph, next *Model) error {
	_, err1 := m.ready(g)
	_, err2 := next.ready(merged)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	if next.Options != m.Options || &next.Vertex[0] == &m.Vertex[0] || &next.Embedding[0] == &m.Embedding[0] {
		return errors.New("an updated model needs the same options, and matrices of its own")
	}
	moves, err := movesBetween(g, merged)
	if err != nil {
		return err
	}
	mixed, err := m.mixed(ctx, merged)
	if err != nil {
		return err
	}
	s, err := wholeShard(next, mixed)
	if err != nil {
		return err
	}
	changed, err := findChanges(ctx, g, merged, moves)
	if err != nil {
		return err
	}
	if err := next.carryOver(ctx, m, moves); err != nil {
		return err
	}
	refit := local("refit", "degree neighbours source1 source2 noise leaving1 leaving2 arriving"+m.balanced(s.Cut), "vertex context embedding",
		func(ctx context.Context, s *Shard) error {
			changed, err := s.withFollowers(ctx, changed)
			if err != nil {
				return err
			}
			scratch, err := mem.Make[float32]("the update", len(changed)*s.Dim)
			if err != nil {
				return err
			}
			defer mem.Release(scratch)
			if err := s.refit(ctx, changed, scratch); err != nil {
				return err
			}
			return s.refinish(ctx, changed, scratch)
		})
	stages := m.weighing(s.Cut)
	if !m.Balance {
		stages = append(stages, sweep("count neighbours", "", "neighbours", countNeighbours))
	}
	return s.runWhole(ctx, freeing(append(stages, refit)))
}

// carryOver copies the vectors of an earlier model. New vertices get zeros.
func (m *Model) carryOver(ctx context.Context, before *Model, moves moves) error {
	m.Loss = before.Loss
	copy(m.Whitening, before.Whitening)
	for _, pair := range [][2][]float32{{m.Vertex, before.Vertex}, {m.Context, before.Context}, {m.Embedding, before.Embedding}} {
		to, from, width := pair[0], pair[1], len(pair[0])/m.Len()
		mem.Huge(to)
		for i, t := range moves.to {
			var old []float32
			if i < len(moves.from) {
				old = from[moves.from[i].Lo*width : moves.from[i].Hi*width]
			}
			err := par.Ranges(ctx, t.Len()*width, 1<<20, func(_, lo, hi int) error {
				part := to[t.Lo*width:][lo:hi]
				clear(part[copy(part, old[min(lo, len(old)):]):])
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// refinish brings the changed rows of the embedding up to date, as Extend finishes a new vertex's.
// That is not quite what smoothing the whole graph gives, so a row that changed little keeps most of
// what it was.
func (s *Shard) refinish(ctx context.Context, changes []change, scratch []float32) error {
	if &s.Embedding[0] == &s.Vertex[0] {
		return nil
	}
	g, err := s.edges(ctx, s.smooths())
	if err != nil {
		return err
	}
	// New rows are zeros so far, so they go first, for their neighbours to turn towards.
	fresh := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.share < 1 })
	extenders := make([]*extender, par.Threads(ctx))
	for _, some := range [][]change{fresh, changes} {
		err := replaceRows(ctx, s.matrix(s.Embedding), some, scratch, func(worker int, some []change, rows []float32) {
			if extenders[worker] == nil {
				extenders[worker] = s.newExtender(s.kernel, g, nil)
			}
			for i, c := range some {
				extenders[worker].refinish(rows[i*s.Dim:][:s.Dim], c, s.balances(s.Cut))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *extender) refinish(out []float32, c change, balances bool) {
	v := int(c.v)
	copy(out, e.matrix(e.Vertex).Row(v))
	if !e.smooths() {
		e.finish(out)
		return
	}
	targets, weights := e.graph.Row(v)
	e.all.rows, e.all.weights = targets, append(e.all.weights[:0], weights...)
	if balances {
		e.balanceRow(targets, e.all.weights)
	}
	for len(e.all.weights) < len(targets) {
		e.all.weights = append(e.all.weights, 1)
	}
	e.finish(out)
	taken := float32(math.Sqrt(float64(c.share)))
	for i, was := range e.matrix(e.Embedding).Row(v) {
		out[i] = taken*out[i] + (1-taken)*was
	}
	if e.Normalize {
		e.whole.Resize(out, out, 1)
	}
}
