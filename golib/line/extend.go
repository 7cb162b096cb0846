package line

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/search"
	"linevec/golib/smooth"
)

// Links are the edges between new vertices and a model's own, in any order. Repeats add up.
type Links struct {
	New, Known []int32   // the two ends; new vertices are numbered from 0
	Weight     []float64 // finite and not negative; nil for all 1
	Inward     []bool    // of a directed graph: whether the edge ends at the new vertex; nil for none
}

// twinSearch bounds the search for a twin among the neighbours of a hub.
const twinSearch = 4096

// link is one of a new vertex's Links.
type link struct {
	known  int32
	inward bool
	weight float64
}

// Extend embeds new vertices by eq. 10 of the paper, with every fitted vector held still. It fills
// a row of out for each, in the space of Embedding. g is the graph that m was fitted to.
//
// A vertex's row depends on its own links alone, and its cost not on the size of the graph. With
// no link of any weight to a vertex that has an edge, it gets zeros.
func (m *Model) Extend(ctx context.Context, g *graph.Graph, links Links, out []float32) error {
	if m.Dim < 1 || len(out)%m.Dim != 0 {
		return fmt.Errorf("the output must be rows of %d values", m.Dim)
	}
	return m.eachNew(ctx, g, links, len(out)/m.Dim, func(e *extender, v int, links []link) error {
		return e.embed(out[v*m.Dim:][:m.Dim], links)
	})
}

// eachNew calls do for each of count new vertices, in parallel, with its usable links in order.
func (m *Model) eachNew(ctx context.Context, g *graph.Graph, links Links, count int, do func(e *extender, v int, links []link) error) error {
	k, err := m.ready(g)
	if err != nil {
		return err
	}
	grouped, offsets, err := m.group(ctx, links, count)
	if err != nil {
		return err
	}
	negatives := m.drawNegatives()
	extenders := make([]*extender, par.Threads(ctx))
	return par.For(ctx, count, func(worker, v int) error {
		if extenders[worker] == nil {
			extenders[worker] = m.newExtender(k, g, negatives)
		}
		own := slices.DeleteFunc(grouped[offsets[v]:offsets[v+1]], func(l link) bool { return l.weight == 0 || !(m.Degree[l.known] > 0) })
		slices.SortFunc(own, func(a, b link) int { return cmp.Or(cmp.Compare(a.known, b.known), cmp.Compare(a.weight, b.weight)) })
		return do(extenders[worker], v, own)
	})
}

// group checks the links, and sorts them by new vertex.
func (m *Model) group(ctx context.Context, l Links, count int) ([]link, []int, error) {
	n := len(l.New)
	if len(l.Known) != n || l.Weight != nil && len(l.Weight) != n || l.Inward != nil && len(l.Inward) != n {
		return nil, nil, errors.New("the links' columns must have the same length")
	}
	grouped, err1 := mem.Make[link]("the new edges", n)
	offsets, err2 := mem.Make[int]("the new vertices", count+2)
	if err := errors.Join(err1, err2, search.CheckRows(l.New, count), search.CheckRows(l.Known, m.Len())); err != nil {
		return nil, nil, err
	}
	for _, v := range l.New {
		offsets[v+2]++
	}
	for v := range count {
		offsets[v+2] += offsets[v+1]
	}
	return grouped, offsets[:count+1], par.Ranges(par.WithThreads(ctx, 1), n, 1<<18, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			e := link{l.Known[i], l.Inward != nil && l.Inward[i], 1}
			if l.Weight != nil {
				if e.weight = l.Weight[i]; !(e.weight >= 0 && e.weight <= math.MaxFloat64) {
					return fmt.Errorf("weights must be finite and not negative, got %g at position %d", e.weight, i)
				}
			}
			grouped[offsets[l.New[i]+1]] = e
			offsets[l.New[i]+1]++
		}
		return nil
	})
}

// neighbours are distinct vertices with their weights.
type neighbours struct {
	rows    []int32
	weights []float32
}

// gather sets n from sorted links, scaled so that no sum overflows.
func (n *neighbours) gather(links []link, keep func(link) bool) {
	top := 0.0
	for _, l := range links {
		if keep(l) {
			top = max(top, l.weight)
		}
	}
	n.rows, n.weights = n.rows[:0], n.weights[:0]
	sum, total := 0.0, 0.0
	for _, l := range links {
		if keep(l) {
			total += l.weight / top
		}
	}
	for i, l := range links {
		if keep(l) {
			sum += l.weight / top
		}
		if sum > 0 && (i+1 == len(links) || links[i+1].known != l.known) {
			n.rows, n.weights, sum = append(n.rows, l.known), append(n.weights, float32(sum/total)), 0
		}
	}
}

// twin returns the first vertex of an undirected graph that has these neighbours, with weights in
// the same ratios, or −1. The fit has then solved this very problem.
func (n *neighbours) twin(g *graph.Graph) int {
	if g.Directed {
		return -1
	}
	size := func(v int32) int64 { return g.Offsets[v+1] - g.Offsets[v] }
	candidates, _ := g.Row(int(slices.MinFunc(n.rows, func(a, b int32) int { return cmp.Compare(size(a), size(b)) })))
	for _, v := range candidates[:min(len(candidates), twinSearch)] {
		if uint32(v) >= uint32(g.Len()) {
			break // a damaged graph
		}
		targets, weights := g.Row(int(v))
		same := slices.Equal(targets, n.rows)
		for i := 1; same && i < len(targets); i++ {
			ratio := float64(n.weights[i]) / float64(n.weights[0])
			if weights != nil {
				ratio *= float64(weights[0]) / float64(weights[i])
			}
			same = math.Abs(ratio-1) < 1e-6
		}
		if same {
			return int(v)
		}
	}
	return -1
}

// extender is one worker's state.
type extender struct {
	*Model
	graph        *graph.Graph
	solvers      []*solver // for each half
	all, outward neighbours

	whole    *smooth.Rows
	turners  [2]*smooth.Rows  // for each order
	finished *smooth.Averager // of the embedding
	whitener *smooth.Whitener
	around   []float32
}

func (m *Model) newExtender(k *kernel.Kernel, g *graph.Graph, negatives []int32) *extender {
	e := &extender{Model: m, graph: g, whole: smooth.NewRows(k, m.Dim), around: make([]float32, m.Dim)}
	for _, h := range m.halves() {
		e.solvers = append(e.solvers, m.newSolver(k, g, h, negatives))
		e.turners[h.index] = smooth.NewRows(k, h.u.Dim)
	}
	if m.smooths() {
		e.finished, e.whitener = smooth.NewAverager(k, m.matrix(m.Embedding), nil), smooth.NewWhitener(k, m.whitening(), 1)
	}
	return e
}

func (e *extender) embed(out []float32, links []link) error {
	if clear(out); len(links) == 0 {
		return nil
	}
	twin, err := e.place(out, links)
	if twin >= 0 {
		copy(out, e.Embedding[twin*e.Dim:])
	} else {
		e.finish(out)
	}
	return err
}

// place trains a new vertex's row of Vertex in out, which starts as zeros, and returns −1. If the
// vertex has a twin, it returns that instead.
func (e *extender) place(out []float32, links []link) (twin int, _ error) {
	g := e.graph
	e.all.gather(links, func(link) bool { return true })
	if twin := e.all.twin(g); twin >= 0 {
		return twin, nil
	}
	e.outward.gather(links, func(l link) bool { return !(g.Directed && l.inward) })
	// Links to several types have been through Links.Mix, which balancing would undo.
	if g.Types.Of(int(links[0].known)) == g.Types.Of(int(links[len(links)-1].known)) {
		e.balanceRow(e.all.rows, e.all.weights)
		e.balanceRow(e.outward.rows, e.outward.weights)
	}
	for _, s := range e.solvers {
		u, own := s.columns(out), e.all
		if s.index == 1 {
			own = e.outward
		}
		// With no out-edge the second order has no objective, and keeps this mean, as a sink does in a fit.
		s.trained.Add(u, 0, e.all.rows, e.all.weights)
		if err := s.solve(u, own); err != nil {
			return -1, err
		}
	}
	return -1, nil
}

// finish does to a new vertex's row what the fit did to the others. Their rows have been through
// every pass of smoothing already, so it turns towards them once: the further, the deeper the
// walks, of which its own edges were then a smaller part.
func (e *extender) finish(out []float32) {
	if !e.smooths() {
		for _, s := range e.solvers {
			if own := s.columns(out); e.Normalize {
				e.turners[s.index].Resize(own, own, float32(math.Sqrt(1/float64(len(e.solvers)))))
			}
		}
		return
	}
	for i, v := range e.all.rows {
		e.all.weights[i] *= e.neighbourFactor(v, len(e.graph.Relations) > 1)
	}
	e.finished.Add(e.around, 0, e.all.rows, e.all.weights)
	e.whitener.Undo(e.around)
	for _, s := range e.solvers {
		own, mean := s.columns(out), s.columns(e.around)
		e.turners[s.index].Centre(own, own, e.centre(s.half))
		if e.Smoothing[s.index] > 0 {
			e.turners[s.index].Resize(own, own, min(2, 5/float32(e.Depth[s.index])))
			e.turners[s.index].TurnTowards(own, mean)
		}
	}
	e.whitener.Apply(out, e.Normalize)
}
