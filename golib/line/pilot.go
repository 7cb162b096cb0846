package line

import (
	"context"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// A relation that is noise, given an equal share, blurs what the others say. So a short fit is
// made with some edges of each relation held out, and a relation keeps its share only if the fit
// tells those edges from the same ends paired at random.

const (
	fewestToJudge        = 300      // edges. A smaller relation keeps its share
	fewestHeld, mostHeld = 60, 2000 // of a relation's edges, and otherwise a tenth
	pairings             = 4        // trials for each edge held out
	clearLead            = 0.03     // the share of wins, beyond chance and its error, that earns full credit
	leastCredit          = 0.03     // still places the vertices that have no other edges

	pilotDim              = 32
	pilotSamplesPerVertex = 60
	pilotRate             = 0.2
)

type pair [2]int32

// pilot returns each relation's credit, of which the greatest is 1. The result is a property of
// the graph: of the options, only Balance and the Kernel count.
func (o Options) pilot(ctx context.Context, g *graph.Graph, shares []float64) ([]float64, error) {
	held := make([][]pair, len(g.Relations))
	for i, r := range g.Relations {
		var err error
		if held[i], err = holdOut(ctx, g, r); err != nil {
			return nil, err
		}
	}
	credit := slices.Repeat([]float64{1}, len(held))
	all := slices.Concat(held...)
	if len(all) == 0 {
		return credit, nil
	}
	mixed, err := o.mix(ctx, g, shares)
	if err != nil {
		return nil, err
	}
	rest, err := without(mixed, all)
	if err != nil {
		return nil, err
	}
	p, n := Defaults(), int64(g.Len())
	p.Dim, p.Order, p.Balance, p.Kernel, p.Rate[0] = pilotDim, First, false, o.Kernel, pilotRate
	p.Depth[0], p.Smoothing[0], p.Decay = 1, mixedPasses, forRelations.decay
	p.Samples = max(pilotSamplesPerVertex*n+min(int64(len(g.Targets)), 4*pilotSamplesPerVertex*n), fewestSamples)
	m, err := Fit(ctx, rest, p)
	if err != nil {
		return nil, err
	}
	for i, r := range g.Relations {
		credit[i] = m.credit(g, r, held[i])
	}
	greatest := slices.Max(credit)
	for i := range credit {
		credit[i] /= greatest
	}
	return credit, nil
}

// holdOut picks some of a relation's edges, each from its source, in a random order.
func holdOut(ctx context.Context, g *graph.Graph, r graph.Relation) (held []pair, _ error) {
	size, err := g.SizeOf(ctx, r)
	edges := float64(size.Entries)
	if !r.Directed {
		edges /= 2
	}
	if err != nil || edges < fewestToJudge {
		return nil, err
	}
	source, _ := g.EndsOf(r)
	random := sample.NewRand(0, 0, 0)
	below := uint64(min(max(edges/10, fewestHeld), mostHeld) / edges * (1 << 53))
	err = g.EachRow(par.WithThreads(ctx, 1), r, func(v int, targets []int32, _ []float32) {
		for _, t := range targets {
			once := r.Directed || r.Source != r.Target || v < int(t)
			if source.Has(v) && v != int(t) && once && random.Uint64()>>11 < below {
				held = append(held, pair{int32(v), t})
				i, j := len(held)-1, random.Uint64()%uint64(len(held))
				held[i], held[j] = held[j], held[i]
			}
		}
	})
	return held, err
}

// without returns g as a plain graph with no entry between those pairs. It destroys g's weights.
func without(g *graph.Graph, pairs []pair) (*graph.Graph, error) {
	for _, p := range pairs {
		for end, v := range p {
			targets, weights := g.Row(int(v))
			if at, found := slices.BinarySearch(targets, p[1-end]); found {
				weights[at] = 0
			}
		}
	}
	offsets, err := mem.Make[int64]("the vertices", g.Len()+1)
	if err != nil {
		return nil, err
	}
	kept, err := mem.Make[int32]("the edges", len(g.Targets))
	if err != nil {
		return nil, err
	}
	count := 0
	for v := range g.Len() {
		targets, weights := g.Row(v)
		for i, w := range weights {
			if w > 0 {
				kept[count], g.Weights[count] = targets[i], w
				count++
			}
		}
		offsets[v+1] = int64(count)
	}
	return &graph.Graph{Offsets: offsets, Targets: kept[:count], Weights: g.Weights[:count], Directed: g.Directed}, nil
}

// credit rates a relation by its held-out edges. Where the pilot has too few of their
// ends to judge, the relation has the benefit of the doubt.
func (m *Model) credit(g *graph.Graph, r graph.Relation, held []pair) float64 {
	count := len(held)
	held = slices.DeleteFunc(held, func(p pair) bool { return m.Degree[p[1]] == 0 })
	if g.Types[r.Target].Kind != graph.Entities && len(held) < count/10 {
		return leastCredit // hardly any value is shared, as in a column of names
	}
	held = slices.DeleteFunc(held, func(p pair) bool { return m.Degree[p[0]] == 0 })
	cosine := func(a, b int32) (sum float32) {
		for i, x := range m.Embedding[int(a)*m.Dim:][:m.Dim] {
			sum += float32(x * m.Embedding[int(b)*m.Dim+i])
		}
		return sum
	}
	// Two edges win if they are closer than with their ends swapped. Both sides of that comparison
	// have the same four vertices, so one that is close to everything, as a hub is, earns nothing.
	unlinked := func(a, b int32) bool {
		targets, _ := g.Between(r, int(a))
		_, found := slices.BinarySearch(targets, b)
		return !found && a != b
	}
	wins, trials := 0.0, 0.0
	for i, p := range held {
		for step := 1; step <= pairings; step++ {
			if q := held[(i+step)%len(held)]; unlinked(p[0], q[1]) && unlinked(q[0], p[1]) {
				if trials++; cosine(p[0], p[1])+cosine(q[0], q[1]) > cosine(p[0], q[1])+cosine(q[0], p[1]) {
					wins++
				}
			}
		}
	}
	if min(float64(len(held)), trials) < fewestHeld/2 {
		return 1
	}
	// The second term is for the trials that have an edge in common.
	deviation := math.Sqrt(0.25/trials + 0.16/float64(len(held)))
	return min(max(math.Round(100*(wins/trials-0.5-2*deviation)/clearLead)/100, leastCredit), 1)
}
