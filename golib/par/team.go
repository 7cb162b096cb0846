package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Await blocks until ready is true, or ctx is cancelled. It is for waits of microseconds, which
// are over before a sleeping thread could be woken.
func Await(ctx context.Context, ready func() bool) error {
	if ready() {
		return nil
	}
	var spin time.Duration
	if Threads(ctx) <= runtime.GOMAXPROCS(0) {
		spin = 200 * time.Microsecond // no other worker needs this core
	}
	for start := time.Now(); !ready(); {
		switch waited := time.Since(start); {
		case waited < spin:
		case ctx.Err() != nil:
			return ctx.Err()
		case waited < 2*spin+100*time.Microsecond:
			runtime.Gosched()
		default:
			time.Sleep(50 * time.Microsecond)
		}
	}
	return nil
}

// Team is workers that stay awake from one short job to the next, so each tends to keep its core
// and what that core has cached.
type Team struct {
	ctx     context.Context
	job     atomic.Pointer[job]
	dismiss context.CancelFunc
	helpers sync.WaitGroup
}

type job struct {
	work func(worker int) error
	busy atomic.Int32 // helpers at work, or below zero once no more may join
	err  atomic.Pointer[error]
}

// NewTeam starts Threads(ctx) − 1 helpers for the caller, who must Dismiss them.
func NewTeam(ctx context.Context) *Team {
	t := new(Team)
	t.ctx, t.dismiss = context.WithCancel(context.WithoutCancel(ctx))
	for worker := 1; worker < Threads(ctx); worker++ {
		t.helpers.Go(func() {
			var last *job
			for Await(t.ctx, func() bool { return t.job.Load() != last }) == nil {
				if last = t.job.Load(); last == nil {
					return
				}
				if last.busy.Add(1) > 0 {
					last.do(worker)
				}
				last.busy.Add(-1)
			}
		})
	}
	return t
}

func (j *job) do(worker int) {
	if err := Catch(func() error { return j.work(worker) }); err != nil {
		j.err.CompareAndSwap(nil, &err)
	}
}

// Do calls work on the caller, as worker 0, and on each helper that comes before that returns.
// So the calls must share the tasks out among themselves. It returns the first failure.
func (t *Team) Do(work func(worker int) error) error {
	const closed = -2 * maxThreads
	j := &job{work: work}
	t.job.Store(j)
	j.do(0)
	j.busy.Add(closed)
	if err := Await(t.ctx, func() bool { return j.busy.Load() == closed }); err != nil {
		return err
	}
	if err := j.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Dismiss ends the helpers.
func (t *Team) Dismiss() {
	t.job.Store(nil)
	t.dismiss()
	t.helpers.Wait()
}
