package line

import (
	"context"
	"math"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// finish makes the embedding from the vertex vectors.
func (f *fit) finish(ctx context.Context) error {
	if &f.Embedding[0] == &f.Vertex[0] {
		return nil
	}
	mem.Huge(f.Embedding)
	halves := f.halves()
	if f.smooths() {
		if f.keeper != nil && f.smoothed == 0 && len(halves) > 1 {
			// A checkpoint in the first order's passes holds the second's columns too, which are
			// uninitialised memory so far.
			if err := copyRows(ctx, halves[1].embedding, halves[1].u, f.Len()); err != nil {
				return err
			}
		}
		before := 0
		for _, h := range halves {
			if err := f.smooth(ctx, h, before); err != nil {
				return err
			}
			before += f.Smoothing[h.index]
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
