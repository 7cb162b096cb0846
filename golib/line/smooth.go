package line

import (
	"context"

	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/train"
)

// smooth centres one order's unit rows, and then in each pass adds to every row the direction of
// its neighbours' mean. It leaves unit rows in the embedding. The other order took the given
// passes before this one.
func (f *fit) smooth(ctx context.Context, h half, before int) error {
	passes, from, to := f.Smoothing[h.index], h.embedding, train.Matrix{Stride: h.u.Dim, Dim: h.u.Dim}
	done := min(max(f.smoothed-before, 0), passes)
	if done < passes {
		var err error
		if to.Data, err = mem.Make[float32]("smoothing", f.Len()*to.Dim); err != nil {
			return err
		}
		defer mem.Release(to.Data)
	}
	if (passes-done)%2 == 1 {
		from, to = to, from
	}

	f.findCentre(h)
	var err error
	if done > 0 {
		err = copyRows(ctx, from, h.embedding, f.Len())
	} else {
		err = par.Ranges(ctx, f.Len(), rowsPerTask, func(_, lo, hi int) error {
			for v := lo; v < hi; v++ {
				f.centreRow(h, from.Row(v), h.u.Row(v))
			}
			return nil
		})
	}
	if err != nil || done == passes {
		return err
	}

	g, err := f.undirectedGraph(ctx)
	if err != nil {
		return err
	}
	damped, err := mem.Make[float32]("smoothing", f.Len())
	if err != nil {
		return err
	}
	for v, degree := range f.Degree {
		damped[v] = float32(Damp(float64(degree), f.Damping))
	}
	for pass := done; pass < passes; pass++ {
		err := g.Spans(ctx, 1<<13, func(_, lo, hi int) error {
			a := newAverager(f.kernel, from, nil)
			a.factor = damped
			for v := lo; v < hi; v++ {
				targets, weights := g.Row(v)
				a.mean(to.Row(v), targets, weights)
				lean(to.Row(v), from.Row(v))
			}
			return nil
		})
		if err == nil && f.keeper != nil {
			err = f.keeper.afterPass(ctx, before+pass+1, to, h.embedding)
		}
		if err != nil {
			return err
		}
		from, to = to, from
	}
	return nil
}

// lean turns the neighbours' mean into the unit vector halfway between it and the unit row own.
func lean(mean, own []float32) {
	scale := float32(0)
	if size := length(mean); size > 0 {
		scale = 1 / size
	}
	for i, x := range own[:len(mean)] {
		mean[i] = x + scale*mean[i]
	}
	// Opposites, such as the two ends of a lone edge, would cancel to rounding noise.
	if size := length(mean); size < 0.01 {
		copy(mean, own)
	} else {
		for i := range mean {
			mean[i] *= 1 / size
		}
	}
}
