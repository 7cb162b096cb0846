package graph

import (
	"context"
	"math"
	"slices"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// enoughValues is the size of a type above which its relations get a full share. One that leads to
// a few categories has less to teach, and at a full share would pull their members into lumps.
const enoughValues = 200

// Shares returns each relation's share of training: its own Share, or else the default.
//
// The default is 1, times the relation's credit, which is from 0 to 1 and may be nil for all 1. A
// relation with a type of only 18 vertices has √(18/200) of that, beside one between larger types.
// The attributes of a type have no more than 1 together.
func Shares(types Types, relations []Relation, credit []float64) []float64 {
	shares := make([]float64, len(relations))
	for i, r := range relations {
		shares[i] = math.Sqrt(float64(max(min(types[r.Source].Len(), types[r.Target].Len(), enoughValues), 1)))
	}
	largest, ofAttributes := slices.Max(shares), make([]float64, len(types))
	for i, r := range relations {
		if shares[i] /= largest; credit != nil {
			shares[i] *= credit[i]
		}
		if r.Share == 0 && types[r.Target].Kind != Entities {
			ofAttributes[r.Source] += shares[i]
		}
	}
	for i, r := range relations {
		if r.Share > 0 {
			shares[i] = r.Share
		} else if types[r.Target].Kind != Entities {
			shares[i] /= max(ofAttributes[r.Source], 1)
		}
	}
	return shares
}

// Total is the weight of all the entries of a relation with that share. Each type that it joins
// gets the share, so a vertex divides itself equally between relations with equal shares.
func (r Relation) Total(share float64) float64 {
	if r.Source == r.Target {
		return share
	}
	return 2 * share
}

// EachRow calls do, in parallel, with the edges of r that leave each vertex that has any.
func (g *Graph) EachRow(ctx context.Context, r Relation, do func(v int, targets []int32, weights []float32)) error {
	source, target := g.EndsOf(r)
	return g.Spans(ctx, batchSize, func(_, lo, hi int) error {
		for _, t := range slices.Compact([]Type{source, target}) {
			for v := max(lo, t.Lo); v < min(hi, t.Hi); v++ {
				if targets, weights := g.Between(r, v); len(targets) > 0 {
					do(v, targets, weights)
				}
			}
		}
		return nil
	})
}

// Size sums up the entries of a relation.
type Size struct {
	Entries int64
	Weight  float64
	Uniform bool // whether they all weigh the same
}

// SizeOf measures a relation of g.
func (g *Graph) SizeOf(ctx context.Context, r Relation) (Size, error) {
	size, first := Size{Uniform: true}, float32(0)
	// One thread adds the weights, so that their order is fixed.
	err := g.EachRow(par.WithThreads(ctx, 1), r, func(_ int, targets []int32, weights []float32) {
		if size.Entries == 0 && weights != nil {
			first = weights[0]
		}
		size.Entries += int64(len(targets))
		sum, same := float64(len(targets)-len(weights)), size.Uniform
		for _, w := range weights {
			sum, same = sum+float64(w), same && w == first
		}
		size.Weight, size.Uniform = size.Weight+sum, same
	})
	return size, err
}

// Part returns the edges of r alone, as a plain graph of all the vertices.
func (g *Graph) Part(ctx context.Context, r Relation) (*Graph, error) {
	if r.Edges != nil {
		return r.Edges, nil
	}
	offsets, err := mem.Make[int64]("the vertices", g.Len()+1)
	if err == nil {
		err = g.EachRow(ctx, r, func(v int, targets []int32, _ []float32) { offsets[v+1] = int64(len(targets)) })
	}
	if err != nil {
		return nil, err
	}
	for v := range g.Len() {
		offsets[v+1] += offsets[v]
	}
	size := int(offsets[g.Len()])
	if err := checkRoom(8*size, false); err != nil {
		return nil, err
	}
	part := &Graph{Offsets: offsets, Targets: reserve[int32](size), Weights: reserve[float32](size), Directed: r.Directed}
	return part, g.EachRow(ctx, r, func(v int, targets []int32, weights []float32) {
		copy(part.Targets[offsets[v]:], targets)
		copyWeights(part.Weights[offsets[v]:offsets[v+1]], weights)
	})
}
