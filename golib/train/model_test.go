package train

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"linevec/golib/par"
)

// BenchmarkCriticalPath models the speed-up of training both orders, as a default fit does, on
// more cores than the machine has. It times the set-up and every task of some rounds on one thread,
// then replays the tasks on many workers under the schedule's dependencies. Memory bandwidth is
// taken to be no limit. What follows training, which is parallel by rows, is left out.
func BenchmarkCriticalPath(b *testing.B) {
	const samplesPerVertex, depth = 300, 3
	const wake = 1e-6 // seconds for each worker of a round: they spin, and each passes a few cache lines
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
			objectives := []Objective{objective(g.graph(), 1, 64), objective(g.graph(), 2, 64)}
			objectives[0].Depth, objectives[1].Depth = depth, depth
			p := plan(samplesPerVertex*int64(g.graph().Len()), 16)
			rounds := p.rounds(objectives)

			// Each order's set-up counts as serial, but for the moving of rows.
			var trainers [2]*trainer
			var serial [2]float64
			moving := 0.0
			for i, o := range objectives {
				serial[i] = timed(func() (err error) {
					trainers[i], err = newTrainer(ctx, o, walkerOf(b, o), p, rounds, p.seedOf(i))
					return err
				})
				moving += 2 * timed(func() error { return leaveLayout(ctx, trainers[i:i+1]) }) // in and out
			}

			seconds := map[int][]float64{1: nil, 16: nil, 64: nil} // of each round
			for round := range min(rounds, 3+1e6/g.graph().Len()) {
				deal, work := 0.0, [2]tasks{}
				for i, t := range trainers {
					deal += timed(func() error { t.deal(round); return nil })
					for part := range t.parts {
						work[i].draws = append(work[i].draws, timed(func() error { return t.draw(ctx, t.worker(0), round, part) }))
					}
					for c := range t.parts {
						whole := timed(func() error { return t.trainColumn(ctx, 0, round, c) })
						work[i].columns = append(work[i].columns, t.shareOut(whole, round, c))
					}
				}
				for workers := range seconds {
					seconds[workers] = append(seconds[workers], deal+replay(work, workers))
				}
			}
			total := func(workers int) float64 {
				round := slices.Sorted(slices.Values(seconds[workers]))[len(seconds[workers])/2]
				if workers == 1 {
					return serial[0] + serial[1] + moving + round*float64(rounds)
				}
				return max(serial[0], serial[1]) + moving/float64(workers) + (round+wake*float64(workers))*float64(rounds)
			}
			for _, workers := range []int{16, 64} {
				b.ReportMetric(total(1)/total(workers), fmt.Sprint("x-on-", workers))
			}
			b.ReportMetric(100*slices.Max(objectives[0].Source)/sum(objectives[0].Source), "hub-%")
			b.ReportMetric(float64(trainers[0].parts), "parts")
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

// tasks are the seconds that one objective's round takes.
type tasks struct {
	columns [][]float64 // by step
	draws   []float64
}

// replay is the length of a round in which workers take tasks as runRound has them do.
func replay(work [2]tasks, workers int) float64 {
	free := make([]float64, workers)
	before := [2][]float64{make([]float64, len(work[0].columns)), make([]float64, len(work[1].columns))}
	left := func(i int) int { return len(work[i].draws) + len(work[i].columns) }
	for left(0)+left(1) > 0 {
		worker := slices.Index(free, slices.Min(free))
		now, i := &free[worker], worker%2
		if left(i) == 0 {
			i = 1 - i
		}
		ready := func(s int) float64 { return before[i][min(s+lag, len(before[i]))-1] }
		if len(work[i].columns) == 0 || ready(0) > *now && len(work[i].draws) > 0 {
			*now, work[i].draws = *now+work[i].draws[0], work[i].draws[1:]
			continue
		}
		for s, seconds := range work[i].columns[0] {
			*now = max(*now, ready(s)) + seconds
			before[i][s] = *now
		}
		work[i].columns = work[i].columns[1:]
	}
	return slices.Max(free)
}
