package par

import "context"

// Progress is the state of a long call, in the call's own unit: bytes, vertices or samples.
type Progress struct {
	Done  int64
	Total int64   // 0 when unknown
	Loss  float64 // 0 outside training
}

type progressKey struct{}

// WithProgress has long calls under ctx report to f, which must be quick and safe to call from
// any goroutine.
func WithProgress(ctx context.Context, f func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, f)
}

// Report passes p to the callback of ctx, if it has one.
func Report(ctx context.Context, p Progress) {
	if f, _ := ctx.Value(progressKey{}).(func(Progress)); f != nil {
		f(p)
	}
}
