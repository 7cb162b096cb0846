package train

import (
	"context"
	"sync/atomic"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// Measuring the loss is slow, so it is taken of some batches only.
const (
	measuredSamples = 600 // for each point of the curve, at least
	mostUnmeasured  = 256 // batches in a row
)

// trainer is the state of one objective.
type trainer struct {
	Objective
	layout
	plan      Plan
	seed      uint64
	rounds    int
	parts     int
	lossEvery uint64 // batches to each one that is measured
	walker    *sample.Walker
	tiles     []tile
	pools     [2]pool // of even and of odd rounds
	columns   []column
	workers   []*worker

	columnsTaken, drawsTaken atomic.Int32 // in the current round
}

// newTrainers sets up the objectives side by side. Call release even after an error.
func newTrainers(ctx context.Context, plan Plan, objectives []Objective, rounds int) (trainers []*trainer, release func(), err error) {
	trainers = make([]*trainer, len(objectives))
	walkers := map[*graph.Graph]*sample.Walker{}
	release = func() {
		for _, walker := range walkers {
			walker.Release()
		}
		for _, t := range trainers {
			if t != nil {
				mem.Release(t.pools[0].pairs)
				mem.Release(t.pools[1].pairs)
			}
		}
	}
	for _, o := range objectives {
		if walkers[o.Graph] == nil {
			walker, err := sample.NewWalker(ctx, o.Graph, o.Reweigh)
			if err != nil {
				return nil, release, err
			}
			walkers[o.Graph] = walker
		}
	}
	return trainers, release, par.For(ctx, len(objectives), func(_, i int) (err error) {
		trainers[i], err = newTrainer(ctx, objectives[i], walkers[objectives[i].Graph], plan, rounds, plan.seedOf(i))
		return err
	})
}

func newTrainer(ctx context.Context, o Objective, walker *sample.Walker, plan Plan, rounds int, seed uint64) (t *trainer, err error) {
	t = &trainer{Objective: o, walker: walker, plan: plan, seed: seed, rounds: rounds, parts: plan.parts}
	whole := float64(plan.Samples) / max(1-plan.Before-plan.After, 1e-9)
	t.lossEvery = uint64(min(1+whole/(measuredSamples*CurvePoints), mostUnmeasured))
	length := int(plan.Samples/int64(rounds)) + 3*o.Depth
	if t.parts == 0 {
		t.parts = partCount(o.Noise, length)
	}
	if err = t.cutTiles(ctx); err != nil {
		return nil, err
	}
	for i := range t.pools {
		if t.pools[i], err = newPool(t.parts, length); err != nil {
			return nil, err
		}
	}
	t.columns = make([]column, t.parts)
	t.workers = make([]*worker, par.Threads(ctx))
	return t, nil
}

// worker is one thread's scratch for one objective.
type worker struct {
	stepper *kernel.Stepper
	stretch stretch
	drawn   []pair
	tiles   []uint16
}

func (t *trainer) worker(i int) *worker {
	if t.workers[i] == nil {
		t.workers[i] = &worker{stepper: t.plan.Kernel.NewStepper(kernel.Rule{
			U: t.U, C: t.C, Negative: t.plan.Negative, Shared: t.plan.Sharing > 1,
			Offset: float32(t.Offset), Decay: float32(t.Decay),
		})}
	}
	return t.workers[i]
}
