package line

import (
	"context"
	"errors"
	"fmt"

	"linevec/golib/smooth"
)

// Run does one of the steps that linevec.h calls LINEVEC_STAGE_*.
func (m *Model) Run(ctx context.Context, step int) error {
	s, err := NewShard(m, Cut{Shards: 1, Rows: m.Len()})
	switch {
	case err != nil:
		return err
	case step == 0:
		return start(ctx, s)
	case step == 4 && !m.smooths():
		return joinOrders(ctx, s)
	case step < 0 || step > 4 || !m.smooths():
		return fmt.Errorf("a fit with these options has no stage %d", step)
	case step == 1:
		s.centreSum = make([]float64, s.Dim+1)
		return errors.Join(sumDirections(ctx, s), findCentre(ctx, s))
	case step == 2:
		for _, h := range m.halves() {
			err = errors.Join(err, centreRows(h.index)(ctx, s))
		}
		return err
	case step == 3:
		s.moment = make([]float32, s.Dim*s.Dim)
		return errors.Join(sumMoment(ctx, s), smooth.FindWhitening(ctx, s.kernel, s.matrix(s.moment), s.whitening()))
	}
	return s.applyWhitening(ctx)
}

// Lean turns each row of means into the successor of that row of own.
func Lean(ctx context.Context, means, own []float32, dim int) error {
	row := make([]float32, dim)
	for at := 0; at < len(means); at += dim {
		copy(row, own[at:])
		smooth.TurnTowards(row, means[at:][:dim])
		copy(means[at:], row)
	}
	return ctx.Err()
}
