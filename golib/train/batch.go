package train

import (
	"slices"
	"unsafe"

	"linevec/golib/kernel"
	"linevec/golib/sample"
)

const (
	freshBatch = 4    // samples in a batch when each has its own negatives
	maxStep    = 0.6  // of one row in one batch, in terms times their rate
	usualRate  = 0.2  // the highest that is kept from overshooting; a higher one is the caller's risk
	rateFloor  = 1e-4 // of the starting rate
)

// batcher cuts a column's buckets into batches, and draws their negatives.
type batcher struct {
	*trainer
	pool      *pool
	column    int
	rand      sample.Rand
	rate      float64
	place     int // 2·step + the side of the target tile
	negatives []int32

	// Of the current bucket:
	bucket       []pair
	own, partner *tile   // the target's tile, and the other of its part
	weight       float64 // of a negative from the partner
	size         int     // of a batch
	pull         float64
}

func (t *trainer) newBatcher(round, c int) *batcher {
	done := (float64(round) + (float64(c)+0.5)/float64(t.parts)) / float64(t.rounds)
	return &batcher{
		trainer: t, pool: &t.pools[round%2], column: c, place: -1,
		rand: sample.NewRand(t.seed, round, t.parts+c),
		rate: t.Rate * max(rateFloor, t.plan.left(done)),
	}
}

// fill puts the next batch in b and returns its step, or the number of steps at the end.
//
// The column holds only the target's tile and its partner. Taking negatives from the first as
// often as its share of the noise, and else from the partner, which over the rounds is each other
// tile equally often, weighted by its own share, gives every vertex exactly its due in expectation.
func (t *batcher) fill(b *kernel.Batch) int {
	for len(t.bucket) == 0 {
		if t.place++; t.place >= 2*t.parts {
			b.Rows = b.Rows[:0]
			return t.parts
		}
		t.open()
	}
	from, weight := t.partner, t.weight
	if float64(int64(t.rand.Uint64()>>11))/(1<<53) < t.own.noise.share {
		from, weight = t.own, 1
	} else if weight == 0 {
		from = t.own
	}
	size, draws := min(t.size, len(t.bucket)), t.plan.Negative
	if t.plan.Sharing == 1 {
		draws *= size
	}
	t.negatives = slices.Grow(t.negatives[:0], draws)[:draws]
	t.rand = from.noise.Draw(t.rand, from.first, t.negatives)

	b.Samples, b.Pull, b.Push = size, float32(t.pull), float32(t.pull*weight)
	b.Rows = slices.Grow(b.Rows[:0], 2*size+draws)[:2*size+draws]
	point(b.Rows, t.bucket[:size], t.negatives, &t.U, &t.C)
	t.bucket = t.bucket[size:]
	return t.place / 2
}

// open takes up the bucket at t.place.
func (t *batcher) open() {
	part, source := t.pool.parts[t.column], (t.column+t.place/2)%t.parts
	t.bucket = t.pool.bucket(source, part[t.place%2])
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
	if t.Rate*load*float64(t.size) > maxStep {
		t.size = max(1, int(maxStep/(t.Rate*load)))
		t.pull *= min(1, maxStep/(min(t.Rate, usualRate)*load))
	}
}

// point sets rows to those of the pairs and then of the negatives. It is apart from fill so that
// its loops have the registers to themselves, and the layout bounds its row numbers.
//
//go:noinline
func point(rows []*float32, pairs []pair, negatives []int32, u, c *Matrix) {
	us, uStride := unsafe.Pointer(&u.Data[0]), 4*u.Stride
	cs, cStride := unsafe.Pointer(&c.Data[0]), 4*c.Stride
	for i, p := range pairs {
		two := (*[2]*float32)(rows[2*i:])
		two[0] = (*float32)(unsafe.Add(us, int(p.source)*uStride))
		two[1] = (*float32)(unsafe.Add(cs, int(p.target)*cStride))
	}
	rows = rows[2*len(pairs):][:len(negatives)]
	for i, v := range negatives {
		rows[i] = (*float32)(unsafe.Add(cs, int(v)*cStride))
	}
}
