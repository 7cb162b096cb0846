package train

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"linevec/golib/kernel"
	"linevec/golib/par"
	"linevec/golib/sample"
)

const (
	freshBatch = 4    // samples in a batch when each has its own negatives
	maxStep    = 0.6  // of one row in one batch, in terms times their rate
	usualRate  = 0.2  // the highest that is kept from overshooting; a higher one is the caller's risk
	rateFloor  = 1e-4 // of the starting rate
)

// column is the state of one target part in the current round.
type column struct {
	steps atomic.Int32 // source parts finished
	loss  Mean
	_     [104]byte // neighbours are written by other threads
}

// await blocks until the column has finished that many steps. After a cancellation it may never start.
func (c *column) await(ctx context.Context, steps int) error {
	return par.Await(ctx, func() bool { return int(c.steps.Load()) >= steps })
}

func (t *trainer) loss() (loss Mean) {
	for i := range t.columns {
		loss.merge(t.columns[i].loss)
	}
	return loss
}

// trainColumn trains the samples whose targets are in part c. At step s their sources are in
// part c+s, which column c−1 used at its step s+1. By then every earlier column is done with
// that part and with c, and no later one has reached either.
func (t *trainer) trainColumn(ctx context.Context, worker, round, c int) error {
	self := &t.columns[c]
	defer self.steps.Store(math.MaxInt32) // even after a failure, so that no one waits for ever
	w, b := t.worker(worker), t.newBatcher(round, c)
	now, next := &w.batches[0], &w.batches[1]
	step, untilLoss := b.fill(now), b.rand.Uint64()%t.lossEvery
	for s := range t.parts {
		if c > 0 {
			if err := t.columns[c-1].await(ctx, min(s+2, t.parts)); err != nil {
				return err
			}
		}
		for step == s {
			if err := ctx.Err(); err != nil {
				return err
			}
			step = b.fill(next)
			if untilLoss == 0 {
				self.loss.merge(Mean{w.stepper.StepLoss(now, next.Rows), now.Samples})
				untilLoss = t.lossEvery
			} else {
				w.stepper.Step(now, next.Rows)
			}
			now, next, untilLoss = next, now, untilLoss-1
		}
		self.steps.Store(int32(s + 1))
	}
	return nil
}

// batcher cuts a column's buckets into batches, and draws their negatives.
type batcher struct {
	*trainer
	pool      *pool
	column    int
	rand      sample.Rand
	rate      float64
	place     int // 2·step + the side of the target tile
	bucket    []pair
	top       float64 // the largest share that one vertex has of the bucket's sources
	negatives []int32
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
func (t *batcher) fill(b *kernel.Batch) int {
	part := t.pool.parts[t.column]
	for len(t.bucket) == 0 {
		if t.place++; t.place >= 2*t.parts {
			b.Rows = b.Rows[:0]
			return t.parts
		}
		source := (t.column + t.place/2) % t.parts
		t.bucket = t.pool.bucket(source, part[t.place%2])
		t.top = max(t.tiles[t.pool.parts[source][0]].source.top, t.tiles[t.pool.parts[source][1]].source.top)
	}
	from, weight := t.noiseTile(&t.tiles[part[t.place%2]], &t.tiles[part[1-t.place%2]])
	size, draws := t.plan.Sharing, t.plan.Negative
	if size == 1 {
		size = freshBatch
	}
	// A batch's terms are all scored before any is applied, so where a hub would recur in most
	// of them their summed step overshoots. Such batches are cut short. Where one sample would
	// overshoot, as with the negatives of a tile that holds most of the weight, it is slowed.
	terms, rate := float64(min(draws, 5)), t.rate
	if load := (1+terms*max(1, weight))*t.top + terms*from.noise.top*weight; t.Rate*load*float64(size) > maxStep {
		size = max(1, int(maxStep/(t.Rate*load)))
		rate *= min(1, maxStep/(min(t.Rate, usualRate)*load))
	}
	if size = min(size, len(t.bucket)); t.plan.Sharing == 1 {
		draws *= size
	}
	t.negatives = slices.Grow(t.negatives[:0], draws)[:draws]
	t.rand = from.noise.Draw(t.rand, from.first, t.negatives)

	b.Samples, b.Pull, b.Push = size, float32(rate), float32(rate*weight)
	b.Rows = slices.Grow(b.Rows[:0], 2*size+draws)[:2*size+draws]
	rows, u, c := b.Rows, t.U, t.C
	for i, p := range t.bucket[:size] {
		rows[2*i], rows[2*i+1] = &u.Data[int(p.source)*u.Stride], &c.Data[int(p.target)*c.Stride]
	}
	rows = rows[2*size:][:draws]
	for i, v := range t.negatives {
		rows[i] = &c.Data[int(v)*c.Stride]
	}
	t.bucket = t.bucket[size:]
	return t.place / 2
}

// noiseTile picks the tile that a batch's negatives come from, and their weight. The column
// holds only the target's tile and its partner. Taking the first as often as its share of the
// noise, and else the partner, which over the rounds is each other tile equally often, weighted
// by its own share, gives every vertex exactly its due in expectation.
func (t *batcher) noiseTile(own, partner *tile) (*tile, float64) {
	if float64(t.rand.Uint64()>>11)/(1<<53) < own.noise.share {
		return own, 1
	}
	if partner.noise.share == 0 {
		return own, 0
	}
	return partner, partner.noise.share * float64(len(t.tiles)-1) / (1 - own.noise.share)
}
