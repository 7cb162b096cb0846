package line

import (
	"context"
	"math"

	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/train"
)

// finish makes the embedding from the vertex vectors.
func (f *fit) finish(ctx context.Context) error {
	if &f.Embedding[0] == &f.Vertex[0] {
		return nil
	}
	mem.Huge(f.Embedding)
	halves := f.halves()
	if f.smooths() {
		for _, h := range halves {
			if err := f.smooth(ctx, h); err != nil {
				return err
			}
		}
		if err := f.findWhitening(ctx); err != nil {
			return err
		}
		return f.whiten(ctx)
	}
	return par.Ranges(ctx, f.Len(), rowsPerTask, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			for _, h := range halves {
				if f.Normalize {
					resize(h.embedding.Row(v), h.u.Row(v), float32(math.Sqrt(1/float64(len(halves)))))
				} else {
					copy(h.embedding.Row(v), h.u.Row(v))
				}
			}
		}
		return nil
	})
}

// smooth centres one order's unit rows, and then in each pass adds to every row the direction of
// its neighbours' mean. It leaves unit rows in the embedding.
func (f *fit) smooth(ctx context.Context, h half) error {
	passes, from, to := f.Smoothing[h.index], h.embedding, train.Matrix{Stride: h.u.Dim, Dim: h.u.Dim}
	if passes > 0 {
		var err error
		if to.Data, err = mem.Make[float32]("smoothing", f.Len()*to.Dim); err != nil {
			return err
		}
		defer mem.Release(to.Data)
	}
	if passes%2 == 1 {
		from, to = to, from
	}

	f.findCentre(h)
	err := par.Ranges(ctx, f.Len(), rowsPerTask, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			f.centreRow(h, from.Row(v), h.u.Row(v))
		}
		return nil
	})
	if err != nil || passes == 0 {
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
		damped[v] = float32(damp(float64(degree), f.Damping))
	}
	for range passes {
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

// damp is the factor by which a vertex of that degree counts for less than its edges say.
func damp(degree, damping float64) float64 {
	switch {
	case damping == 0 || degree == 0:
		return 1
	case damping == 0.25:
		return 1 / math.Sqrt(math.Sqrt(degree)) // many times quicker than Pow
	}
	return math.Pow(degree, -damping)
}
