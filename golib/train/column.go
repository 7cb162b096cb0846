package train

import (
	"context"
	"math"
	"sync/atomic"

	"linevec/golib/par"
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
