package train

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"linevec/golib/par"
)

// BenchmarkCriticalPath models the speed-up of a whole run on more cores than the machine has.
// It times the set-up and every task of a few rounds on one thread, then replays the tasks on
// many workers under the schedule's dependencies. Memory bandwidth is taken to be no limit.
func BenchmarkCriticalPath(b *testing.B) {
	const measured, wake = 3, 50e-6 // rounds, and seconds to start a round's workers
	ctx := par.WithThreads(b.Context(), 1)
	timed := func(f func() error) float64 {
		start := time.Now()
		if err := f(); err != nil {
			b.Fatal(err)
		}
		return time.Since(start).Seconds()
	}
	for _, g := range benchGraphs {
		b.Run(g.name, func(b *testing.B) {
			o := objective(g.graph(), 2, 128)
			p := plan(1000*int64(o.Graph.Len()), 16)
			rounds := p.rounds([]Objective{o})
			var t *trainer
			setUp := timed(func() (err error) {
				if t, err = newTrainer(ctx, o, walkerOf(b, o), p, rounds, 1); err != nil {
					return err
				}
				return enterLayout(ctx, []*trainer{t})
			}) + timed(func() error { return leaveLayout(ctx, []*trainer{t}) })

			seconds := map[int]float64{1: setUp, 16: setUp, 64: setUp} // set-up counts as serial
			for round := range measured {
				deal := timed(func() error { t.deal(round); return nil })
				draws, steps := make([]float64, t.parts), make([][]float64, t.parts)
				for part := range draws {
					draws[part] = timed(func() error { return t.draw(ctx, t.worker(0), round, part) })
				}
				for c := range steps {
					whole := timed(func() error { return t.trainColumn(ctx, 0, round, c) })
					steps[c] = t.shareOut(whole, round, c)
				}
				for workers := range seconds {
					seconds[workers] += (deal + wake + replay(steps, draws, workers)) * float64(rounds) / measured
				}
			}
			for _, workers := range []int{16, 64} {
				b.ReportMetric(seconds[1]/seconds[workers], fmt.Sprint("x-on-", workers))
			}
			b.ReportMetric(100*slices.Max(o.Source)/sum(o.Source), "hub-%")
			b.ReportMetric(float64(t.parts), "parts")
		})
	}
}

// shareOut splits a column's time between its steps, by their batches.
func (t *trainer) shareOut(seconds float64, round, c int) []float64 {
	steps, s := make([]float64, t.parts), &t.worker(0).stretch
	for batcher := t.newBatcher(round, c); batcher.fill(s); {
		for _, b := range s.batches {
			steps[b.step] += float64(2*int(b.size) + t.plan.draws(int(b.size)))
		}
	}
	rows := sum(steps)
	for s := range steps {
		steps[s] *= seconds / rows
	}
	return steps
}

// replay is the length of a round in which each task goes to the first free worker.
func replay(steps [][]float64, draws []float64, workers int) float64 {
	free, before := make([]float64, workers), make([]float64, len(steps))
	first := func() *float64 { return &free[slices.Index(free, slices.Min(free))] }
	for _, column := range steps {
		now := first()
		for s, seconds := range column {
			*now = max(*now, before[min(s+1, len(before)-1)]) + seconds
			before[s] = *now
		}
	}
	for _, seconds := range draws {
		*first() += seconds
	}
	return slices.Max(free)
}
