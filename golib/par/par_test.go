package par

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

func TestThreads(t *testing.T) {
	all := runtime.GOMAXPROCS(0)
	for asked, want := range map[int]int{-1: all, 0: all, 3: 3, 1 << 30: maxThreads} {
		if got := Threads(WithThreads(t.Context(), asked)); got != want {
			t.Errorf("asked for %d threads and got %d, want %d", asked, got, want)
		}
	}
}

func TestRangesCoverOnceWithPrivateWorkers(t *testing.T) {
	for _, threads := range []int{1, 2, 7} {
		for _, n := range []int{0, 1, 10, 1001} {
			visits, busy := make([]int, n), make([]atomic.Bool, threads)
			err := Ranges(WithThreads(t.Context(), threads), n, 10, func(worker, lo, hi int) error {
				if busy[worker].Swap(true) {
					return fmt.Errorf("worker %d runs two tasks at once", worker)
				}
				defer busy[worker].Store(false)
				if lo%10 != 0 || hi != min(lo+10, n) {
					return fmt.Errorf("got the span %d to %d", lo, hi)
				}
				runtime.Gosched()
				for i := lo; i < hi; i++ {
					visits[i]++
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			for i, count := range visits {
				if count != 1 {
					t.Fatalf("%d threads: item %d of %d was visited %d times", threads, i, n, count)
				}
			}
		}
	}
}

func TestLowestFailureWinsEvenIfLast(t *testing.T) {
	early, late := errors.New("task 0"), errors.New("task 1")
	failed := make(chan struct{})
	err := For(WithThreads(t.Context(), 2), 100, func(_, i int) error {
		switch i {
		case 0:
			<-failed
			runtime.Gosched()
			return early
		case 1:
			defer close(failed)
			return late
		}
		t.Errorf("task %d started after a failure", i)
		return nil
	})
	if err != early {
		t.Errorf("got %v, want %v", err, early)
	}
}

func TestCancel(t *testing.T) {
	const threads = 4
	ctx, cancel := context.WithCancel(WithThreads(t.Context(), threads))
	var started atomic.Int64
	err := For(ctx, 1000, func(_, _ int) error {
		started.Add(1)
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || started.Load() > threads {
		t.Errorf("got %v after %d tasks", err, started.Load())
	}
}

func TestPanicInAnyWorkerIsAnError(t *testing.T) {
	err := For(WithThreads(t.Context(), 4), 100, func(_, i int) error { panic(i) })
	p, ok := errors.AsType[*Panic](err)
	if !ok || p.Value != 0 || !strings.Contains(p.Error(), t.Name()) {
		t.Errorf("got %v, want the panic of task 0 with its stack", err)
	}
}

func TestReport(t *testing.T) {
	want, got := Progress{1, 2, 0.5}, Progress{}
	Report(t.Context(), want)
	Report(WithProgress(t.Context(), func(p Progress) { got = p }), want)
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
