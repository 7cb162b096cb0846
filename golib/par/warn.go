package par

import (
	"context"
	"log/slog"
)

type warningsKey struct{}

// WithWarnings has calls under ctx pass to f the faults that they carry on after. Without it, those
// go to the default logger.
func WithWarnings(ctx context.Context, f func(error)) context.Context {
	return context.WithValue(ctx, warningsKey{}, f)
}

// Warn reports a fault that does not end the call.
func Warn(ctx context.Context, fault error) {
	if f, _ := ctx.Value(warningsKey{}).(func(error)); f != nil {
		f(fault)
	} else {
		slog.WarnContext(ctx, fault.Error())
	}
}
