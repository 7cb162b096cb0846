// Package densify gives vertices of low degree more neighbours, by eq. 9 of the LINE paper:
//
//	w_ij = Σ_k w_ik · w_kj / d_k
//
// where d_k is the total weight of the edges that leave k.
package densify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

const (
	// hubDegree bounds the entries that Densify reads from one neighbour's row.
	hubDegree = 4096

	// beam is the fewest vertices of its own side through which a bipartite vertex looks.
	beam = 128

	// MaxDepth is the greatest depth of Reconstruct.
	MaxDepth = 1000
)

// Densify returns g with more edges: each vertex that has fewer than minNeighbors out-neighbours
// gains its heaviest neighbours' neighbours, until it has that many or there are no more. Old edges
// keep their weights. In an undirected graph, where eq. 9 is symmetric, a new edge joins both ends.
//
// The weights are exact, and so is the choice, up to ties, unless a vertex has several neighbours
// with over max(4096, 4·minNeighbors) edges each. Then it may miss a vertex that is among the
// heaviest neighbours of none of them.
//
// A bipartite graph stays bipartite. Eq. 9 finds the max(128, minNeighbors) heaviest vertices on a
// vertex's own side, and is applied again to reach the other side through them.
func Densify(ctx context.Context, g *graph.Graph, minNeighbors int) (*graph.Graph, error) {
	if minNeighbors < 1 {
		return nil, fmt.Errorf("the number of neighbours must be at least 1, got %d", minNeighbors)
	}
	if len(g.Relations) > 1 {
		return nil, errors.New("densifying would add edges that belong to none of this graph's relations")
	}
	want := min(minNeighbors, g.Len())
	walked, widest, end := g, want, g.Len()
	if g.Bipartite() {
		var err error
		if walked, err = g.Undirected(ctx); err != nil {
			return nil, err
		}
		if widest = max(want, beam); g.Directed {
			end = g.Types[0].Hi
		}
	}
	net, err := newNetwork(ctx, walked, widest+1, max(hubDegree, 4*want))
	if err != nil {
		return nil, err
	}
	if !g.Bipartite() {
		if err := net.checkMemory(ctx, want); err != nil {
			return nil, err
		}
	}
	added, err := net.collect(ctx, func(w *walker, v int32) ([]item, error) {
		neighbors, _ := g.Row(int(v))
		if len(neighbors) >= want || int(v) >= end {
			return nil, nil
		}
		from := w.start(v)
		if g.Bipartite() {
			peers, err := w.heaviest(from, widest, v, nil)
			if err != nil {
				return nil, err
			}
			from = append(from[:0], peers...)
		}
		return w.heaviest(from, want-len(neighbors), v, neighbors)
	})
	if err == nil && !g.Directed {
		var mirror *graph.Graph
		if mirror, err = added.Transpose(ctx); err == nil {
			added, err = union(ctx, added, mirror)
			release(mirror)
		}
	}
	if err != nil {
		return nil, err
	}
	out, err := union(ctx, added, g)
	if err != nil {
		return nil, err
	}
	out.Directed, out.Types, out.Relations = g.Directed, g.Types, g.Relations
	return trimmed(out), nil
}

// Reconstruct is the reconstruct program of the paper's authors, up to ties. It takes each entry
// of g as a directed edge. A vertex with at most threshold out-neighbours gets a new row: the
// threshold heaviest of the sums of eq. 9 over walks of 1 to depth steps, with a tenth of the
// vertex's in- and out-weight added to its self-loop.
func Reconstruct(ctx context.Context, g *graph.Graph, depth, threshold int) (*graph.Graph, error) {
	switch {
	case depth < 0 || depth > MaxDepth:
		return nil, fmt.Errorf("the depth must be 0 to %d, got %d", MaxDepth, depth)
	case threshold < 0:
		return nil, fmt.Errorf("the threshold must not be negative, got %d", threshold)
	case len(g.Types) > 1 || len(g.Relations) > 1:
		return nil, errors.New("reconstructing would join vertices on one side of this bipartite or typed graph")
	}
	threshold = min(threshold, g.Len())
	net, err := newNetwork(ctx, g, threshold+1, math.MaxInt)
	if err != nil {
		return nil, err
	}
	if depth > 1 {
		if err := net.checkMemory(ctx, threshold); err != nil {
			return nil, err
		}
	}
	in, err := inWeights(ctx, g)
	if err != nil {
		return nil, err
	}
	out, err := net.collect(ctx, func(w *walker, v int32) ([]item, error) {
		from := w.start(v)
		if len(from) > threshold || in[v]+net.strength[v] == 0 {
			return from, nil
		}
		w.sums.add(v, (in[v]+net.strength[v])/10)
		if depth == 0 {
			from = nil
		}
		for step := 1; len(from) > 0; step++ {
			for _, it := range from {
				w.sums.add(it.vertex, it.weight)
			}
			if step == depth {
				from = nil
			}
			if step >= depth-1 {
				break // heaviest takes the last step
			}
			var err error
			if from, err = w.advance(from); err != nil {
				return nil, err
			}
		}
		return w.heaviest(from, threshold, -1, nil)
	})
	if err != nil {
		return nil, err
	}
	return trimmed(out), nil
}

// trimmed drops the weights of g if all are 1.
func trimmed(g *graph.Graph) *graph.Graph {
	if !slices.ContainsFunc(g.Weights, func(w float32) bool { return w != 1 }) {
		g.Weights = nil
	}
	return g
}

func inWeights(ctx context.Context, g *graph.Graph) ([]float64, error) {
	in, err := mem.Make[float64]("the degrees", g.Len())
	if err != nil {
		return nil, err
	}
	return in, par.Ranges(par.WithThreads(ctx, 1), len(g.Targets), 1<<18, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			in[g.Targets[i]] += weightAt(g.Weights, i)
		}
		return nil
	})
}

// checkMemory refuses at once a job whose result cannot fit, by the vertices two steps away.
func (net *network) checkMemory(ctx context.Context, want int) error {
	sizes := make([]int, par.Threads(ctx))
	err := par.Ranges(ctx, net.Len(), 1024, func(worker, lo, hi int) error {
		size := 0
		for v := lo; v < hi; v++ {
			if targets, _ := net.Row(v); len(targets) < want {
				reach := 0
				for _, k := range targets {
					reach = max(reach, net.degree(k))
				}
				size += min(reach, want)
			}
		}
		sizes[worker] += size
		return nil
	})
	if err != nil {
		return err
	}
	total := 0.0
	for _, size := range sizes {
		total += float64(size)
	}
	return mem.Check("the new edges", 16*total)
}
