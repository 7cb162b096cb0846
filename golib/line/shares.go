package line

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
)

// Several relations are trained as one graph, in which each weighs in proportion to its share.
// So they take turns, as the networks do in PTE (Tang, Qu and Mei, 2015).

// Shares returns each relation's share of training. Those that have none of their own get
// graph.Shares, less for any that a pilot fit finds to be noise.
func (o Options) Shares(ctx context.Context, g *graph.Graph) ([]float64, error) {
	if len(g.Relations) < 2 {
		return []float64{1}, nil
	}
	shares := graph.Shares(g.Types, g.Relations, nil)
	if !slices.ContainsFunc(g.Relations, func(r graph.Relation) bool { return r.Share == 0 }) {
		return shares, nil
	}
	credit, err := o.pilot(ctx, g, shares)
	if err != nil {
		return nil, err
	}
	return graph.Shares(g.Types, g.Relations, credit), nil
}

// mixed returns g with the weights that a fit trains on, which is g itself if it has one relation.
func (o Options) mixed(ctx context.Context, g *graph.Graph) (*graph.Graph, error) {
	if len(g.Relations) < 2 {
		return g, nil
	}
	shares, err := o.Shares(ctx, g)
	if err != nil {
		return nil, err
	}
	return o.mix(ctx, g, shares)
}

// mix balances each relation's weights by themselves, and scales them to its share.
func (o Options) mix(ctx context.Context, g *graph.Graph, shares []float64) (*graph.Graph, error) {
	mixed, largest := *g, slices.Max(shares)
	var err error
	if mixed.Weights, err = mem.Make[float32]("the relations' weights", len(g.Targets)); err != nil {
		return nil, err
	}
	for i, r := range g.Relations {
		size, err := g.SizeOf(ctx, r)
		if err == nil && o.Balance && !size.Uniform {
			r.Edges, err = o.balancedPart(ctx, g, r)
			size.Weight = float64(size.Entries)
		}
		if err != nil {
			return nil, err
		}
		scale := r.Total(shares[i]/largest) * float64(len(g.Targets)) / size.Weight
		err = g.EachRow(ctx, r, func(v int, targets []int32, weights []float32) {
			all, sums := mixed.Row(v)
			at, _ := slices.BinarySearch(all, targets[0])
			for k, t := range targets {
				for at < len(all)-1 && all[at] < t {
					at++
				}
				w := scale
				if weights != nil {
					w *= float64(weights[k])
				}
				if at < len(all) {
					sums[at] += float32(max(w, graph.MinWeight))
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if slices.Contains(mixed.Weights, 0) {
		return nil, errors.New("the graph has an edge that is in none of its relations")
	}
	return &mixed, nil
}

// PerEdge returns what one edge of each relation counts for on average, given their shares.
func PerEdge(ctx context.Context, g *graph.Graph, shares []float64) ([]float64, error) {
	var counts []float64
	for i, r := range g.AllRelations() {
		size, err := g.SizeOf(ctx, r)
		if err != nil {
			return nil, err
		}
		counts = append(counts, r.Total(shares[i])/float64(max(size.Entries, 1)))
	}
	return counts, nil
}

// Mix prepares links that are of several relations, each given by its index, for Extend. It scales
// Weight in place, so that a new vertex's links of a relation count for PerEdge on average.
func (l Links) Mix(relations []int32, perEdge []float64) error {
	if len(relations) != len(l.New) || len(l.Weight) != len(l.New) {
		return errors.New("each link needs a relation and a weight")
	}
	type mean struct{ value, count float64 }
	means := map[pair]mean{}
	for i, r := range relations {
		if r < 0 || int(r) >= len(perEdge) {
			return fmt.Errorf("the graph has the relations 0 to %d, got %d", len(perEdge)-1, r)
		}
		if m := means[pair{l.New[i], r}]; l.Weight[i] > 0 {
			means[pair{l.New[i], r}] = mean{m.value + (l.Weight[i]-m.value)/(m.count+1), m.count + 1}
		}
	}
	for i, r := range relations {
		if l.Weight[i] > 0 {
			l.Weight[i] = l.Weight[i] / means[pair{l.New[i], r}].value * perEdge[r]
		}
	}
	return nil
}

// balancedPart returns a relation's edges with the weights that they would count for in a fit of
// that relation alone, which are 1 on average.
func (o Options) balancedPart(ctx context.Context, g *graph.Graph, r graph.Relation) (*graph.Graph, error) {
	part, err := g.Part(ctx, r)
	if err != nil {
		return nil, err
	}
	o.Order, o.Smoothing = Second, [2]int{} // so that a directed relation is balanced as it runs
	s, err := wholeShard(&Model{Options: o}, part)
	if err != nil {
		return nil, err
	}
	count := sweep("count neighbours", "", "neighbours", countNeighbours)
	if err := s.runWhole(ctx, append([]Stage{count}, o.balancing(s.Cut)...)); err != nil {
		return nil, err
	}
	balanced, reweigh := *part, s.reweigh(1, s, part)
	if balanced.Weights, err = mem.Make[float32]("the relations' weights", len(part.Targets)); err != nil {
		return nil, err
	}
	return &balanced, part.Spans(ctx, 1<<16, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			_, weights := part.Row(v)
			_, out := balanced.Row(v)
			reweigh(v, weights, out)
		}
		return nil
	})
}
