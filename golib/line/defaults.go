package line

import (
	"context"
	"errors"
	"math"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// Shape is what the defaults depend on.
type Shape struct {
	Vertices int64 // that have an edge
	Entries  int64
	// Fanout is the mean number of neighbours of the vertex that a sampled edge leads to. Hubs
	// make it far higher than the mean degree.
	Fanout    float64
	Bipartite bool
}

// ShapeOf measures g, which need not have been checked. Fanout comes from up to 65,536 entries.
func ShapeOf(ctx context.Context, g *graph.Graph) (Shape, error) {
	s := Shape{Entries: int64(len(g.Targets)), Bipartite: g.Bipartite()}
	entries := func(v int) int64 { return max(g.Offsets[v+1]-g.Offsets[v], 0) }
	for v := range g.Len() {
		s.Vertices += min(entries(v), 1)
	}
	// In a directed graph the number of edges that arrive counts too.
	var arrivals []uint32
	if g.Directed {
		var err error
		if arrivals, err = mem.Make[uint32]("degrees", g.Len()); err != nil {
			return s, err
		}
		defer mem.Release(arrivals)
		err = par.Ranges(par.WithThreads(ctx, 1), len(g.Targets), 1<<18, func(_, lo, hi int) error {
			for _, v := range g.Targets[lo:hi] {
				if uint(v) < uint(len(arrivals)) {
					if arrivals[v]++; arrivals[v] == 1 && entries(int(v)) == 0 {
						s.Vertices++
					}
				}
			}
			return nil
		})
		if err != nil {
			return s, err
		}
	}
	total := 0.0
	for e := 0; e < len(g.Targets); e += 1 + len(g.Targets)>>16 {
		v, weight := int(g.Targets[e]), 1.0
		if v < 0 || v >= g.Len() {
			continue
		}
		if g.Weights != nil {
			weight = float64(g.Weights[e])
		}
		neighbours := float64(entries(v))
		if g.Directed {
			neighbours += float64(arrivals[v])
		}
		s.Fanout, total = s.Fanout+weight*neighbours, total+weight
	}
	s.Fanout /= total
	return s, nil
}

// Resolve checks the options, and replaces each Auto by its value for a graph of that shape.
func (o Options) Resolve(s Shape) (Options, error) {
	if err := o.check(true); err != nil {
		return o, err
	}
	if s.Entries < 1 || s.Vertices < 1 {
		return o, errors.New("the graph has no edges")
	}
	k, err := kernel.Pick(o.Kernel)
	if err != nil {
		return o, err
	}
	o.Kernel = k.Name()

	fill(&o.Sharing, 16)
	fill(&o.Damping, 0.25)

	// A walk covers the graph in about ln n / ln fanout steps. The more it needs, the further it
	// says something about its start; where one or two do, only the edges themselves do.
	steps := 10.0
	if s.Fanout > 1.5 {
		steps = math.Log(float64(s.Vertices)) / math.Log(s.Fanout)
	}
	reach := int(min(max(math.Round(4*(steps-1)), 1), 10))
	if s.Bipartite {
		reach = min(reach, 3) // the nearest new vertices of the other side, which recommending needs
	}
	fill(&o.Depth[0], reach)
	fill(&o.Depth[1], reach)
	fill(&o.Smoothing[0], 3)
	fill(&o.Smoothing[1], 3*min(reach-1, 1))

	// A warm start has less to learn, and should move the old vectors little.
	n, budget, pace := s.Vertices, int64(2), 1.0
	if o.Warm {
		budget, pace = 1, 0.3
	}
	each := int64(15)
	if reach == 1 {
		each = 25 // for the lower rate
	}
	enough := budget * max(700*n+min(each*s.Entries, 4000*n+500e6), 4*min(n*n, 2e6), 100_000) / 2
	fill(&o.Samples, enough)

	// Walks repeat less than edges, and so bear a higher rate. The second order is slow to leave
	// its start, so it hurries when samples are few.
	second := 0.1
	if o.Depth[1] == 1 {
		second = 0.025
	}
	hurry := min(max(math.Sqrt(float64(enough)/float64(o.Samples)), 1), 2)
	fill(&o.Rate[0], pace*0.05)
	fill(&o.Rate[1], pace*hurry*second)
	return o, nil
}

func fill[T int | int64 | float64](option *T, value T) {
	if *option == Auto {
		*option = value
	}
}
