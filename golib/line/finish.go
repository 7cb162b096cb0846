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
	if f.Raw() {
		copy(f.Embedding, f.Vertex)
		return nil
	}
	mem.Huge(f.Embedding)
	halves := f.halves()
	for _, h := range halves {
		from := h.u
		if f.Smoothing[h.index] > 0 {
			if err := f.smooth(ctx, h); err != nil {
				return err
			}
			from = h.embedding
		}
		err := par.Ranges(ctx, f.Len(), rowsPerTask, func(_, lo, hi int) error {
			for v := lo; v < hi; v++ {
				to := float32(math.Sqrt(1 / float64(len(halves))))
				if !f.Normalize {
					to = length(h.u.Row(v))
				}
				resize(h.embedding.Row(v), from.Row(v), to)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fit) smooth(ctx context.Context, h half) error {
	g, err := f.undirectedGraph(ctx)
	if err != nil {
		return err
	}
	data, err := mem.Make[float32]("smoothing", f.Len()*h.u.Dim)
	if err != nil {
		return err
	}
	defer mem.Release(data)
	from := train.Matrix{Data: data, Stride: h.u.Dim, Dim: h.u.Dim}
	for pass := range f.Smoothing[h.index] {
		for v := range f.Len() {
			if pass == 0 {
				resize(from.Row(v), h.u.Row(v), 1)
			} else {
				resize(from.Row(v), h.embedding.Row(v), 1)
			}
		}
		a := newAverager(f.kernel, from, nil)
		for v := range f.Len() {
			targets, weights := g.Row(v)
			out := h.embedding.Row(v)
			a.mean(out, targets, weights)
			resize(out, out, 1)
			for i, x := range from.Row(v) {
				out[i] += x
			}
		}
	}
	return nil
}
