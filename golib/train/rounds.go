package train

import (
	"math"
	"slices"
)

const (
	fewestRounds  = 8
	shortestRound = 512
	longestRound  = 32 << 20 // caps the sample pools
)

// rounds allows a few samples a vertex in each. A column updates its rows in one burst, and
// longer bursts cost quality, most of all in the first order on the edges of a sparse graph.
func (p Plan) rounds(objectives []Objective) int {
	length := min(p.Samples/fewestRounds, longestRound)
	for _, o := range objectives {
		n, entries := int64(o.Graph.Len()), int64(len(o.Graph.Targets))
		own := 3 * min(n, entries)
		if !o.firstOrder() {
			own = max(own, LongRound(p.Samples, min(n, entries), o.U.Dim))
		} else if o.Depth == 1 {
			own = min(own, max(n, entries/4))
		}
		length = min(length, own)
	}
	return int(max(1, p.Samples/max(length, shortestRound)))
}

// partCount is as high as leaves buckets and tiles of a useful size. No tile may hold much more
// than its share of the negatives, which a hub alone can do.
func partCount(noise []float64, roundLength int) int {
	const bucket, tile, most = 128, 64, 256
	hub := slices.Max(noise) / sum(noise)
	parts := min(math.Sqrt(float64(roundLength)/(2*bucket)), float64(len(noise))/(2*tile), 1/(4*hub), most)
	return max(1, int(parts)&^1)
}

// LongRound is how far a second-order run may stretch its rounds. Rows that outgrow the cache
// are fetched once a round, and in a run of hundreds of rounds their length matters little.
func LongRound(samples, vertices int64, dim int) int64 {
	if 4*vertices*int64(dim) < 128<<20 {
		return 0
	}
	return min(samples/400, 12*vertices, longestRound)
}
