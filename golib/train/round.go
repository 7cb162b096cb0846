package train

import (
	"cmp"
	"context"

	"linevec/golib/par"
)

// runRound trains one round and draws the next. Draws fill the time that workers would spend
// waiting: for a column to be able to start, and for the last ones to end.
// A worker keeps to one objective while that has tasks, so that few rows pass between cores.
func runRound(ctx context.Context, team *par.Team, trainers []*trainer, round int, training bool) error {
	for _, t := range trainers {
		t.deal(round + 1)
		t.columnsTaken.Store(0)
		t.drawsTaken.Store(0)
		if !training {
			t.columnsTaken.Store(int32(t.parts))
		}
		if round+1 == t.rounds {
			t.drawsTaken.Store(int32(t.parts))
		}
	}
	return team.Do(func(worker int) (err error) {
		for i := range trainers {
			t := trainers[(worker+i)%len(trainers)]
			for more := true; more && err == nil; {
				more, err = t.doTask(ctx, worker, round)
			}
		}
		return cmp.Or(err, ctx.Err())
	})
}

// doTask trains a column or draws a part, and reports whether there may be more.
func (t *trainer) doTask(ctx context.Context, worker, round int) (bool, error) {
	next := int(t.columnsTaken.Load())
	if next >= t.parts || next > 0 && t.columns[next-1].steps.Load() < lag {
		if part := int(t.drawsTaken.Add(1)) - 1; part < t.parts {
			return true, t.draw(ctx, t.worker(worker), round+1, part)
		}
	}
	if c := int(t.columnsTaken.Add(1)) - 1; c < t.parts {
		return true, t.trainColumn(ctx, worker, round, c)
	}
	return int(t.drawsTaken.Load()) < t.parts, nil
}
