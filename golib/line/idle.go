package line

import (
	"context"
	"slices"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// fillIdle gives each vertex that training never moved, such as a sink in the second order, the
// weighted mean of its neighbours' vectors. It works outwards from the trained vertices.
func (f *fit) fillIdle(ctx context.Context) error {
	if f.Samples == 0 || f.smoothed > 0 {
		return nil
	}
	for _, h := range f.halves() {
		idle, err := mem.Make[bool]("idle vertices", f.Len())
		if err != nil {
			return err
		}
		err = par.Ranges(ctx, f.Len(), 4096, func(_, lo, hi int) error {
			start := make([]float32, min(h.u.Dim, 4))
			for v := lo; v < hi; v++ {
				// A lone self-loop is its own negative, which in the first order shrinks it to nothing.
				row := h.u.Row(v)
				if f.Degree[v] > 0 && length(row[:len(start)]) < 1e-15 {
					f.startRow(h, v, row)
				}
				f.startRow(h, v, start)
				idle[v] = slices.Equal(start, row[:len(start)])
			}
			return nil
		})
		if err == nil && slices.Contains(idle, true) {
			err = f.spread(ctx, h, idle)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spread fills the idle rows breadth first, a layer at a time.
func (f *fit) spread(ctx context.Context, h half, idle []bool) error {
	g, err := f.undirectedGraph(ctx)
	if err != nil {
		return err
	}
	queued, err := mem.Make[bool]("idle vertices", len(idle))
	if err != nil {
		return err
	}
	err = g.Spans(ctx, 1<<16, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			targets, _ := g.Row(v)
			queued[v] = idle[v] && slices.ContainsFunc(targets, func(t int32) bool { return !idle[t] })
		}
		return nil
	})
	if err != nil {
		return err
	}
	var layer []int32
	for v := range queued {
		if queued[v] {
			layer = append(layer, int32(v))
		}
	}
	averagers := make([]*averager, par.Threads(ctx))
	for len(layer) > 0 {
		err := par.Ranges(ctx, len(layer), 16, func(worker, lo, hi int) error {
			if averagers[worker] == nil {
				averagers[worker] = newAverager(f.kernel, h.u, idle)
			}
			for _, v := range layer[lo:hi] {
				targets, weights := g.Row(int(v))
				averagers[worker].mean(h.u.Row(int(v)), targets, weights)
			}
			return nil
		})
		if err != nil {
			return err
		}
		var next []int32
		for _, v := range layer {
			if err := ctx.Err(); err != nil {
				return err
			}
			idle[v] = false
			targets, _ := g.Row(int(v))
			for _, t := range targets {
				if idle[t] && !queued[t] {
					next, queued[t] = append(next, t), true
				}
			}
		}
		layer = next
	}
	return nil
}
