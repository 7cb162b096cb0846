package line

import (
	"context"
	"math"

	"linevec/golib/graph"
	"linevec/golib/par"
)

// Shape is what the defaults depend on.
type Shape struct {
	Vertices int64 // that have an edge
	Entries  int64
	// Fanout is the mean number of neighbours of the vertex at the end of an edge. Hubs make it far
	// higher than the mean degree.
	Fanout float64
	// UsualFanout is the same where each vertex has one vote, in a mean that no hub can raise by
	// much: its logarithm is the harmonic mean of theirs.
	UsualFanout float64
	Bipartite   bool
	Mixed       bool // of several relations
}

// The places in Shard.census. Each holds a sum over the shards, so a statistic that is no sum, such
// as a median, needs a place for each bin of a histogram.
const (
	censusVertices = iota
	censusEntries
	censusSampled // the entries that a sample of them stands for,
	censusFanout  // the sum of their targets' neighbours,
	censusVotes   // their shares of their own vertices' neighbours,
	censusVoted   // and those shares over the log of their targets' neighbours
	censusSize
)

// censusSample is about the most entries of a block that the fan-out is taken from.
const censusSample = 1 << 16

// ShapeOf measures g, which need not have been checked.
func ShapeOf(ctx context.Context, g *graph.Graph) (Shape, error) {
	s, err := wholeShard(&Model{}, g)
	if err == nil {
		err = s.runWhole(ctx, Census())
	}
	if err != nil {
		return Shape{}, err
	}
	return s.Shape(), nil
}

// Census lists the stages that measure a graph, ahead of a fit and of resolving its options.
func Census() []Stage {
	return freeing([]Stage{
		sweep("count neighbours", "", "neighbours", countNeighbours),
		sweep("sample the fan-out", "neighbours", "census", sampleFanout),
		reduction("count vertices", "neighbours", "census", countVertices),
	}, "census")
}

// Shape is the result of Census.
func (s *Shard) Shape() Shape {
	c := s.census
	return Shape{
		Vertices: int64(c[censusVertices]), Entries: int64(c[censusEntries]), Bipartite: s.Bipartite, Mixed: s.Mixed,
		Fanout: c[censusFanout] / c[censusSampled], UsualFanout: math.Exp(c[censusVotes] / c[censusVoted]),
	}
}

// countNeighbours counts the edges that arrive too, if the graph is directed.
func countNeighbours(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	for v := range from.neighbours {
		from.neighbours[v] += uint32(block.Offsets[v+1] - block.Offsets[v])
	}
	if !from.Directed {
		return nil
	}
	return par.Ranges(par.WithThreads(ctx, 1), len(block.Targets), 1<<18, func(_, lo, hi int) error {
		counts := to.neighbours
		for _, v := range block.Targets[lo:hi] {
			if uint(v) < uint(len(counts)) {
				counts[v]++
			}
		}
		return nil
	})
}

func sampleFanout(_ context.Context, from, to *Shard, block *graph.Graph) error {
	from.census[censusEntries] += float64(len(block.Targets))
	stride := 1 + len(block.Targets)/censusSample
	for e, v := 0, 0; e < len(block.Targets); e += stride {
		for v+1 < from.Rows && block.Offsets[v+1] <= int64(e) {
			v++
		}
		if t := block.Targets[e]; uint(t) < uint(to.Rows) {
			fanout, vote := float64(to.neighbours[t]), float64(stride)/float64(max(from.neighbours[v], 1))
			from.census[censusSampled] += float64(stride)
			from.census[censusFanout] += float64(stride) * fanout
			from.census[censusVotes] += vote
			from.census[censusVoted] += vote / math.Log(max(fanout, 2))
		}
	}
	return nil
}

func countVertices(_ context.Context, s *Shard) error {
	count := 0
	for _, n := range s.neighbours {
		count += int(min(n, 1))
	}
	s.census[censusVertices] = float64(count)
	return nil
}
