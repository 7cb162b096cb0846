package train

import (
	"slices"

	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/sample"
)

const (
	freshBatch   = 4    // samples in a batch when each has its own negatives
	maxBatchStep = 1.2  // of one row in one batch, in terms times their rate
	maxStep      = 0.6  // the same in one sample, at the starting rate
	usualRate    = 0.2  // the highest that is kept from overshooting; a higher one is the caller's risk
	rateFloor    = 1e-4 // of the starting rate
	stretchLen   = 4096 // samples that are lined up for the kernel at a time
)

// stretch is a run of a column's batches. Their samples, and their negatives, lie end to end, so
// that the kernel sees which rows come next.
type stretch struct {
	batches   []batch
	pairs     []pair
	negatives []int32
}

type batch struct {
	step, size int32 // the column's step that it belongs to, and its samples
	pull, push float32
}

// batcher cuts a column's buckets into batches, and draws their negatives.
type batcher struct {
	*trainer
	pool   *pool
	column int
	rand   sample.Rand
	rate   float64
	place  int // 2·step + the side of the target tile

	// Of the current bucket:
	bucket       []pair  // what is left of it
	own, partner *tile   // the target's tile, and the other of its part
	weight       float64 // of a negative from the partner
	size         int     // of a batch
	pull         float64
}

func (t *trainer) newBatcher(round, c int) batcher {
	for _, k := range t.pools[round%2].parts[c] {
		mem.PrefetchAll(t.tiles[k].noise.Alias)
	}
	done := (float64(round) + (float64(c)+0.5)/float64(t.parts)) / float64(t.rounds)
	return batcher{
		trainer: t, pool: &t.pools[round%2], column: c, place: -1,
		rand: sample.NewRand(t.seed, round, t.parts+c),
		rate: t.Rate * max(rateFloor, t.plan.remaining(done)),
	}
}

// draws is the number of negatives of a batch of that size.
func (p *Plan) draws(size int) int {
	if p.Sharing == 1 {
		return size * p.Negative
	}
	return p.Negative
}

// fill replaces s by the column's next stretch, and reports whether there was one.
func (t *batcher) fill(s *stretch) bool {
	s.batches, s.pairs, s.negatives = s.batches[:0], s.pairs[:0], s.negatives[:0]
	for len(s.pairs) < stretchLen && len(s.negatives) < 8*stretchLen {
		if len(t.bucket) > 0 {
			t.take(s)
		} else if t.place++; t.place < 2*t.parts {
			t.open()
		} else {
			break
		}
	}
	if len(s.batches) == 0 {
		return false
	}
	s.pairs, s.negatives = pad(s.pairs, kernel.Ahead), pad(s.negatives, kernel.Ahead*t.plan.Negative)
	return true
}

// pad repeats the last item in n places past the end. The kernel prefetches the rows named there,
// which must not be another thread's.
func pad[T any](s []T, n int) []T {
	s = slices.Grow(s, n)
	for i, beyond := 0, s[len(s):len(s)+n]; i < n; i++ {
		beyond[i] = s[len(s)-1]
	}
	return s
}

// take moves batches from the current bucket to s: all that are left, unless they are very many.
//
// The column holds only the target's tile and its partner. Taking negatives from the first as
// often as its share of the noise, and else from the partner, which over the rounds is each other
// tile equally often, weighted by its own share, gives every vertex exactly its due in expectation.
func (t *batcher) take(s *stretch) {
	const mostBatches = 64
	count := min(len(t.bucket), mostBatches*t.size)
	s.pairs, t.bucket = append(s.pairs, t.bucket[:count]...), t.bucket[count:]
	for ; count > 0; count -= t.size {
		from, weight := t.partner, t.weight
		if float64(int64(t.rand.Uint64()>>11))/(1<<53) < t.own.noise.share {
			from, weight = t.own, 1
		} else if weight == 0 {
			from = t.own
		}
		size := min(t.size, count)
		s.batches = append(s.batches, batch{int32(t.place / 2), int32(size), float32(t.pull), float32(t.pull * weight)})

		before, draws := len(s.negatives), t.plan.draws(size)
		s.negatives = slices.Grow(s.negatives, draws)[:before+draws]
		t.rand = from.noise.Draw(t.rand, from.first, s.negatives[before:])
	}
}

// sourcePart is that of the bucket at a place.
func (t *batcher) sourcePart(place int) int {
	part := t.column + place/2
	if part >= t.parts {
		part -= t.parts
	}
	return part
}

// open takes up the bucket at t.place.
func (t *batcher) open() {
	part, source := t.pool.parts[t.column], t.sourcePart(t.place)
	t.bucket = t.pool.bucket(source, part[t.place%2])
	if later := t.place + 4; later < 2*t.parts {
		next := t.pool.bucket(t.sourcePart(later), part[later%2])
		mem.PrefetchAll(next[:min(len(next), 256)])
	}
	t.own, t.partner, t.weight = &t.tiles[part[t.place%2]], &t.tiles[part[1-t.place%2]], 0
	if share := t.partner.noise.share; share > 0 {
		t.weight = share * float64(len(t.tiles)-1) / max(1-t.own.noise.share, share)
	}
	if t.size, t.pull = t.plan.Sharing, t.rate; t.size == 1 {
		t.size = freshBatch
	}

	// A batch's terms are all scored before any is applied, so where a hub would recur in most
	// of them their summed step overshoots. Such batches are cut short. Where one sample would
	// overshoot, as beside a tile that holds most of the weight, the bucket is slowed. Neither
	// depends on where a batch's negatives fall, which would bias them.
	sources, terms := t.pool.parts[source], float64(min(t.plan.Negative, 5))
	load := (1+terms*max(1, t.weight))*max(t.tiles[sources[0]].source.top, t.tiles[sources[1]].source.top) +
		terms*max(t.own.noise.top, t.partner.noise.top*t.weight)
	if t.rate*load*float64(t.size) > maxBatchStep {
		t.size = max(1, int(maxBatchStep/(t.rate*load)))
	}
	if step := min(t.Rate, usualRate) * load; step > maxStep {
		t.pull *= maxStep / step
	}
}
