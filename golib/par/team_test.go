package par

import (
	"errors"
	"sync/atomic"
	"testing"
)

func TestATeamFinishesEachJobBeforeTheNext(t *testing.T) {
	team := NewTeam(WithThreads(t.Context(), 5))
	defer team.Dismiss()
	var counts [64]int // unguarded, so the race detector sees any overlap
	for job := range 300 {
		var taken atomic.Int32
		err := team.Do(func(int) error {
			for i := taken.Add(1) - 1; i < int32(len(counts)); i = taken.Add(1) - 1 {
				counts[i]++
			}
			return nil
		})
		for i, count := range counts {
			if err != nil || count != job+1 {
				t.Fatalf("after job %d, task %d has run %d times: %v", job, i, count, err)
			}
		}
	}
}

func TestAHelpersPanicIsTheJobsError(t *testing.T) {
	ctx := WithThreads(t.Context(), 2)
	team := NewTeam(ctx)
	defer team.Dismiss()
	var joined atomic.Bool
	err := team.Do(func(worker int) error {
		if worker == 0 {
			return Await(ctx, joined.Load)
		}
		joined.Store(true)
		panic("fault")
	})
	if _, ok := errors.AsType[*Panic](err); !ok {
		t.Errorf("got %v", err)
	}
}
