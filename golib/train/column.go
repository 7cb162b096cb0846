package train

import (
	"context"
	"math"
	"sync/atomic"

	"linevec/golib/kernel"
	"linevec/golib/par"
)

// lag is the steps by which a column follows the one before it.
const lag = 2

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
	w, batcher := t.worker(worker), t.newBatcher(round, c)
	step, untilLoss := -1, batcher.rand.Uint64()%t.lossEvery
	enter := func(next int) error {
		step = next
		self.steps.Store(int32(step))
		if c == 0 {
			return nil
		}
		return t.columns[c-1].await(ctx, min(step+lag, t.parts))
	}
	for batcher.fill(&w.stretch) {
		if err := ctx.Err(); err != nil {
			return err
		}
		pairs, negatives := w.stretch.pairs, w.stretch.negatives
		for _, b := range w.stretch.batches {
			if int(b.step) != step {
				if err := enter(int(b.step)); err != nil {
					return err
				}
			}
			now := kernel.Batch{Pairs: pairs[:b.size], Negatives: negatives[:t.plan.draws(int(b.size))], Pull: b.pull, Push: b.push}
			pairs, negatives = pairs[len(now.Pairs):], negatives[len(now.Negatives):]
			if loss := w.stepper.Step(&now, untilLoss == 0); untilLoss == 0 {
				self.loss.merge(Mean{loss, len(now.Pairs)})
				untilLoss = t.lossEvery
			}
			untilLoss--
		}
	}
	return enter(t.parts - 1) // a finished column vouches for those before it
}
