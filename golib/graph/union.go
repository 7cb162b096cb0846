package graph

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// Union returns the edges of g and those of more, whose weights add where both have an edge.
//
// more is numbered as the result is. Its types and relations start with g's, and each type with
// g's vertices of that type. So it may add vertices to any type, and further types and relations.
func (g *Graph) Union(ctx context.Context, more *Graph) (*Graph, error) {
	from, to := g.Types.Over(g.Len()), more.Types.Over(more.Len())
	old, all := g.AllRelations(), more.AllRelations()
	if len(to) < len(from) || len(all) < len(old) {
		return nil, errors.New("the added edges must list every type and relation of the graph")
	}
	for i, t := range from {
		if to[i].Len() < t.Len() {
			return nil, fmt.Errorf("the added edges must be numbered among all %d vertices of the type %q", t.Len(), t.Name)
		}
	}
	add := func(a, b *Graph) (*Graph, error) {
		a, err := a.spread(ctx, from, to)
		if err != nil {
			return nil, err
		}
		return sum(ctx, a, b)
	}
	relations := slices.Clone(more.Relations)
	for i, r := range old {
		now := all[i]
		if r.Source != now.Source || r.Target != now.Target || r.Directed != now.Directed || (r.Edges == nil) != (now.Edges == nil) {
			return nil, fmt.Errorf("the relation %q must keep its types and direction, and gain no other between them", now.Name)
		}
		if r.Edges != nil {
			var err error
			if relations[i].Edges, err = add(r.Edges, now.Edges); err != nil {
				return nil, err
			}
		}
	}
	out, err := add(g, more)
	if err == nil {
		out.Types, out.Relations = more.Types, relations
	}
	return out, err
}

// spread moves the vertices of each type in from to the start of that type in to. The result is
// plain, and shares what it can with g.
func (g *Graph) spread(ctx context.Context, from, to Types) (*Graph, error) {
	offsets, err := mem.Make[int64]("the vertices", to[len(to)-1].Hi+1)
	if err != nil {
		return nil, err
	}
	for i, t := range from {
		copy(offsets[to[i].Lo+1:], g.Offsets[t.Lo+1:t.Hi+1])
	}
	for v := 1; v < len(offsets); v++ {
		offsets[v] = max(offsets[v], offsets[v-1])
	}
	out := &Graph{Offsets: offsets, Targets: g.Targets, Weights: g.Weights, Directed: g.Directed}
	if last := len(from) - 1; from[last].Lo == to[last].Lo {
		return out, nil
	}
	if out.Targets, err = mem.Make[int32]("the edges", len(g.Targets)); err != nil {
		return nil, err
	}
	return out, par.Ranges(ctx, len(g.Targets), batchSize, func(_, lo, hi int) error {
		var current Type
		var shift int32
		for e, v := range g.Targets[lo:hi] {
			if !current.Has(int(v)) {
				i := from.Of(int(v))
				current, shift = from[i], int32(to[i].Lo-from[i].Lo)
			}
			out.Targets[lo+e] = v + shift
		}
		return nil
	})
}

// sum adds up graphs of one size. One graph is its own sum.
func sum(ctx context.Context, parts ...*Graph) (*Graph, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	a, err1 := sum(ctx, parts[:len(parts)/2]...)
	b, err2 := sum(ctx, parts[len(parts)/2:]...)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	offsets, err := mem.Make[int64]("the vertices", a.Len()+1)
	if err != nil {
		return nil, err
	}
	err = a.Spans(ctx, batchSize, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			x, _ := a.Row(v)
			y, _ := b.Row(v)
			offsets[v+1] = int64(len(x) + len(y) - common(x, y))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for v := range a.Len() {
		offsets[v+1] += offsets[v]
	}
	size := int(offsets[a.Len()])
	if err := checkRoom(8*size, false); err != nil {
		return nil, err
	}
	g := &Graph{Offsets: offsets, Targets: reserve[int32](size), Directed: a.Directed || b.Directed}
	if a.Weights != nil || b.Weights != nil || size < len(a.Targets)+len(b.Targets) {
		g.Weights = reserve[float32](size)
	}
	return g, g.Spans(ctx, batchSize, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			if err := g.sumRow(a, b, v); err != nil {
				return err
			}
		}
		return nil
	})
}

// common counts the values that are in both of two ascending lists.
func common(x, y []int32) (count int) {
	for i, j := 0, 0; i < len(x) && j < len(y); {
		first, second := one(x[i] <= y[j]), one(y[j] <= x[i])
		i, j, count = i+first, j+second, count+first&second
	}
	return count
}

// one lets a merge advance without a branch, which would be mispredicted half of the time.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// sumRow fills row v of g with the sum of a's and b's.
func (g *Graph) sumRow(a, b *Graph, v int) error {
	x, xWeights := a.Row(v)
	y, yWeights := b.Row(v)
	targets, weights := g.Row(v)
	i, j, k := 0, 0, 0
	for ; i < len(x) && j < len(y); k++ {
		first, second := one(x[i] <= y[j]), one(y[j] <= x[i])
		targets[k] = min(x[i], y[j])
		if weights != nil {
			w := float64(first)*weightAt(xWeights, i) + float64(second)*weightAt(yWeights, j)
			if w > math.MaxFloat32 {
				return &EdgeError{int32(v), targets[k], fmt.Errorf("its repeats add up, and %w", weightError(w))}
			}
			weights[k] = float32(w)
		}
		i, j = i+first, j+second
	}
	if i == len(x) {
		x, xWeights, i = y, yWeights, j
	}
	copy(targets[k:], x[i:])
	copyWeights(cut(weights, k, len(targets)), cut(xWeights, i, len(x)))
	return nil
}

// weightAt reads weights that may be nil.
func weightAt(weights []float32, i int) float64 {
	if weights == nil {
		return 1
	}
	return float64(weights[i])
}
