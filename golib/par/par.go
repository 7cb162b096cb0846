// Package par runs the library's parallel loops. A call's thread count and progress
// callback travel in its context, beside its cancellation.
package par

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// maxThreads bounds the workers of a loop, and so their scratch memory.
const maxThreads = 1024

type threadsKey struct{}

// WithThreads limits the work done under ctx to n threads. Below 1 means every usable core.
func WithThreads(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, threadsKey{}, n)
}

// Threads is the number of workers that a loop under ctx may use.
func Threads(ctx context.Context) int {
	if n, _ := ctx.Value(threadsKey{}).(int); n > 0 {
		return min(n, maxThreads)
	}
	return runtime.GOMAXPROCS(0)
}

// Panic is a recovered panic: a fault of the library, not of its input.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("internal error: %v\n%s", p.Value, p.Stack) }

// Catch calls f and returns its panic, or its memory fault, as a *Panic. Every goroutine that
// the library starts runs under it, since an unrecovered panic would end the host process.
func Catch(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if v := recover(); v != nil {
			err = &Panic{v, debug.Stack()}
		}
	}()
	return f()
}

// For calls task(worker, i) for each i below n, with worker below Threads(ctx). Tasks start in
// order, and none starts after a failure or cancellation, so keep each to a few milliseconds.
// The error is that of the lowest failed task, whatever the thread count.
func For(ctx context.Context, n int, task func(worker, i int) error) error {
	var (
		next   atomic.Int64
		mu     sync.Mutex
		failed = n
		first  error
	)
	work := func(worker int) {
		i := 0
		err := Catch(func() error {
			for {
				if i = int(next.Add(1) - 1); i >= n {
					return nil
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := task(worker, i); err != nil {
					return err
				}
			}
		})
		if err != nil {
			next.Store(int64(n))
			mu.Lock()
			if i < failed {
				failed, first = i, err
			}
			mu.Unlock()
		}
	}
	var wg sync.WaitGroup
	for worker := 1; worker < min(Threads(ctx), n); worker++ {
		wg.Go(func() { work(worker) })
	}
	work(0)
	wg.Wait()
	return first
}

// Ranges is For over [0, n) cut into spans of the given size. The cuts do not depend on the
// thread count.
func Ranges(ctx context.Context, n, size int, task func(worker, lo, hi int) error) error {
	return For(ctx, (n+size-1)/size, func(worker, i int) error {
		return task(worker, i*size, min((i+1)*size, n))
	})
}
