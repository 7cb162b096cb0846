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
	defaultDamping = 0.25
	defaultPasses  = 3 // of smoothing; the second order has none where it trains on edges alone

	reachPerStep   = 4 // depth for each step beyond the first that a walk needs to cover the graph
	mostReach      = 10
	bipartiteReach = 3   // the nearest new vertices of the other side, which recommending needs
	chainFanout    = 1.5 // below this a graph is mostly chains, which no short walk covers

	samplesPerVertex       = 700
	samplesPerEntry        = 15
	samplesPerEntryOnEdges = 25    // at a depth of 1, for its lower rate
	mostSamplesPerVertex   = 4000  // caps the entries' part on a dense graph,
	uncappedSamples        = 500e6 // beyond this many
	samplesPerPair         = 4     // a small graph gets so many for each pair of vertices,
	mostPairs              = 2e6   // up to this many pairs
	fewestSamples          = 100_000

	firstRate         = 0.05
	secondRateOnEdges = 0.025 // the paper's
	secondRateOnWalks = 0.1   // walks repeat less than edges, and so bear a higher rate
	mostHurry         = 2
	warmPace          = 0.3 // a warm start's share of the rates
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

	fill(&o.Sharing, defaultSharing)
	fill(&o.Damping, defaultDamping)
	reach := s.reach()
	fill(&o.Depth[0], reach)
	fill(&o.Depth[1], reach)
	fill(&o.Smoothing[0], defaultPasses)
	fill(&o.Smoothing[1], defaultPasses*min(reach-1, 1))

	// A warm start has less to learn, and should move the old vectors little.
	enough, pace := s.enoughSamples(), 1.0
	if o.Warm {
		enough, pace = enough/2, warmPace
	}
	fill(&o.Samples, enough)

	// The second order is slow to leave its start, so with a quarter of enough samples, say, its
	// rate is √4 times as high.
	second := secondRateOnWalks
	if o.Depth[1] == 1 {
		second = secondRateOnEdges
	}
	hurry := min(max(math.Sqrt(float64(enough)/float64(o.Samples)), 1), mostHurry)
	fill(&o.Rate[0], pace*firstRate)
	fill(&o.Rate[1], pace*hurry*second)
	return o, nil
}

// reach is the default depth. A walk covers the graph in about ln n / ln fanout steps. The more it
// needs, the further it says something about its start; where one or two do, only the edges do.
func (s Shape) reach() int {
	reach := mostReach
	if s.Fanout > chainFanout {
		steps := math.Log(float64(s.Vertices)) / math.Log(s.Fanout)
		reach = int(min(max(math.Round(reachPerStep*(steps-1)), 1), mostReach))
	}
	if s.Bipartite {
		return min(reach, bipartiteReach)
	}
	return reach
}

// enoughSamples is the default number for each order of a cold start.
func (s Shape) enoughSamples() int64 {
	n, perEntry := s.Vertices, int64(samplesPerEntry)
	if s.reach() == 1 {
		perEntry = samplesPerEntryOnEdges
	}
	forEntries := min(perEntry*s.Entries, mostSamplesPerVertex*n+uncappedSamples)
	return max(samplesPerVertex*n+forEntries, samplesPerPair*min(n*n, mostPairs), fewestSamples)
}

func fill[T int | int64 | float64](option *T, value T) {
	if *option == Auto {
		*option = value
	}
}
