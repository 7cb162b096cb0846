package line

import (
	"errors"
	"math"

	"linevec/golib/kernel"
)

// The constants of the defaults. None is from the paper unless it says so: they were tuned on the
// graphs of docs/benchmarks.md.
const (
	defaultSharing = 16
	defaultPasses  = 3 // of smoothing; the second order has none where neighbours are not alike
	mixedPasses    = 6 // where one relation leads to another, smoothing does what walks would
	fewestForBoth  = 4 // columns. With fewer, an order would have only one, and its direction is a sign

	reachPerStep   = 4 // depth for each step beyond the first that a walk needs to cover the graph
	mostReach      = 10
	bipartiteReach = 3   // the nearest new vertices of the other side
	chainFanout    = 1.5 // below this a graph is mostly chains, which no short walk covers

	// The limits on the samples, before they are multiplied by a recipe's own factor:
	mostSamplesPerVertex = 2000  // caps the entries' part on a dense graph,
	uncappedSamples      = 250e6 // beyond this many
	samplesPerPair       = 2     // a small graph gets so many for each pair of vertices,
	mostPairs            = 2e6   // up to this many pairs
	fewestSamples        = 50_000

	slowest, fastest = 0.25, 1.5 // bound the factor by which the number of samples changes the rates
	warmPace         = 0.3       // a warm start's share of the rates
)

// A recipe is the defaults that depend on the kind of graph.
type recipe struct {
	perVertex, perEntry    int64 // samples
	limits                 int64 // the factor on the limits on them
	rate                   [2]float64
	damping, offset, decay float64
}

var (
	// In most graphs neighbours are alike, and walks find more of them.
	forWalks = recipe{250, 5, 1, [2]float64{0.2, 0.28}, 0.4, 4.5, 0.035}
	// In a graph that two steps cover, as one of words, only the edges themselves say anything.
	forDense = recipe{350, 12, 1, [2]float64{0.05, 0.03}, 0.15, 2.5, 0.01}
	// A bipartite graph is mostly used to recommend, which gains from strong decay.
	forChoices = recipe{700, 15, 2, [2]float64{0.1, 0.2}, 0.4, 2.5, 0.1}
	// A thin one needs walks too: long ones to find groups, and short ones to recommend.
	forThinChoices = recipe{250, 5, 1, [2]float64{0.2, 0.28}, 0.4, 2.5, 0.1}
	// Decay also suits a graph of several relations, where fewer of all pairs can be edges.
	forRelations = recipe{700, 15, 4, [2]float64{0.1, 0.2}, 0.4, 3.25, 0.1}
	// With no offset, as in the paper, vectors first have to learn that most pairs are no edge.
	forNoOffset         = recipe{700, 15, 2, [2]float64{0.05, 0.1}, 0.25, 0, 0}
	forDenseAndNoOffset = recipe{700, 25, 2, [2]float64{0.05, 0.025}, 0.25, 0, 0}
)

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

	reach := s.reach()
	passes := [2]int{defaultPasses, defaultPasses * min(reach-1, 1)}
	r, depth, secondDepth := forWalks, reach, reach
	switch {
	case o.Offset == 0 && reach == 1:
		r = forDenseAndNoOffset
	case o.Offset == 0 && s.Bipartite:
		r, depth = forNoOffset, min(reach, bipartiteReach)
	case o.Offset == 0:
		r = forNoOffset
	case s.Mixed:
		r, depth, passes = forRelations, 1, [2]int{mixedPasses, mixedPasses}
	case s.Bipartite && s.thin(reach):
		r, secondDepth = forThinChoices, bipartiteReach
	case s.Bipartite:
		r, depth = forChoices, 1
	case reach == 1:
		r = forDense
	}
	fill(&o.Sharing, defaultSharing)
	fill(&o.Damping, r.damping)
	fill(&o.Offset, r.offset)
	fill(&o.Depth[0], depth)
	fill(&o.Depth[1], min(depth, secondDepth))
	fill(&o.Smoothing[0], passes[0])
	fill(&o.Smoothing[1], passes[1])
	if o.Order == Both && o.Dim < fewestForBoth && o.Offset > 0 && !o.Raw() {
		o.Order = First
	}

	// A warm start has less to learn, and should move the old vectors little.
	enough, ample := r.samples(s)
	pace := 1.0
	if o.Warm {
		enough, ample, pace = enough/2, ample/2, warmPace
	}
	fill(&o.Samples, ample)

	// A long fit has time to learn the known edges by heart, so a weak decay rises with the samples.
	longer := float64(o.Samples) / float64(enough)
	fill(&o.Decay, max(r.decay, min(r.decay*longer, forWalks.decay)))

	// With 8 times as many samples as are enough, say, the rates are half as high.
	pace *= min(max(1/math.Cbrt(longer), slowest), fastest)
	fill(&o.Rate[0], pace*r.rate[0])
	fill(&o.Rate[1], pace*r.rate[1])
	return o, nil
}

// thin reports whether a bipartite graph's edges say too little without walks: its vertices have
// few neighbours, and no hubs bring them close, as with papers and their authors.
func (s Shape) thin(reach int) bool {
	const fewNeighbours = 4
	return reach == mostReach && s.Entries < fewNeighbours*s.Vertices
}

// reach is how far a walk says something about its start. It covers the graph in about
// ln n / ln fanout steps: the more it needs, the further, and where one or two do, only the edges
// do. One hub or one dense part can raise Fanout at will, so UsualFanout sets a floor.
func (s Shape) reach() int {
	at := func(fanout float64) float64 {
		if !(fanout > chainFanout) {
			return mostReach
		}
		steps := math.Log(float64(s.Vertices)) / math.Log(fanout)
		return min(max(reachPerStep*(steps-1), 1), mostReach)
	}
	return max(int(math.Round(at(s.Fanout))), int(at(s.UsualFanout)/2))
}

// samples gives the number for each order of a cold start that the recipe's rates suit, and the
// default number, which is more on a small graph, as they cost little there.
func (r recipe) samples(s Shape) (enough, ample int64) {
	n := s.Vertices
	enough = r.perVertex*n + min(r.perEntry*s.Entries, r.limits*(mostSamplesPerVertex*n+uncappedSamples))
	return enough, max(enough, r.limits*max(samplesPerPair*min(n*n, mostPairs), fewestSamples))
}

func fill[T int | int64 | float64](option *T, value T) {
	if *option == Auto {
		*option = value
	}
}
