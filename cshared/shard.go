package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/line"
	"linevec/golib/par"
	"linevec/golib/shard"
	"linevec/golib/smooth"
	"linevec/golib/train"
)

// blockArg views a caller's block, and checks that its rows are in order and its targets at most
// last. A negative last is the block's own last row.
func blockArg(in *C.linevec_graph, last int) (*graph.Graph, error) {
	g, err := graphView(in)
	if err != nil {
		return nil, err
	}
	if last < 0 {
		last = g.Len() - 1
	}
	switch {
	case g.Offsets[0] != 0 || !slices.IsSorted(g.Offsets):
		return nil, errors.New("a block's offsets must rise from 0")
	case slices.ContainsFunc(g.Targets, func(t int32) bool { return t < 0 || int(t) > last }):
		return nil, fmt.Errorf("a block's targets must be from 0 to %d", last)
	case slices.ContainsFunc(g.Weights, func(w float32) bool { return !(w > 0 && w <= math.MaxFloat32) }):
		return nil, errors.New("a block's weights must be positive and finite")
	}
	return g, nil
}

func rowsArg(name string, data *C.float, rows, dim C.int64_t) (train.Matrix, error) {
	values, err := matrixArg[float32](name, data, rows, dim)
	return train.Matrix{Data: values, Stride: int(dim), Dim: int(dim)}, err
}

//export linevec_shard_resolve
func linevec_shard_resolve(call *C.linevec_call, vertices, entries C.int64_t, fanout C.double, bipartite C.int64_t, options *C.linevec_options) C.linevec_status {
	return run(call, func(context.Context) error {
		o, err := optionsArg(options)
		if err == nil {
			o, err = o.Resolve(line.Shape{Vertices: int64(vertices), Entries: int64(entries), Fanout: float64(fanout), Bipartite: bipartite != 0})
		}
		if err == nil {
			putOptions(options, o)
		}
		return err
	})
}

//export linevec_shard_stage
func linevec_shard_stage(call *C.linevec_call, stage C.int64_t, model *C.linevec_model) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		m, err := modelArg(model)
		if err != nil {
			return err
		}
		return m.Run(ctx, int(stage))
	})
}

//export linevec_shard_damp
func linevec_shard_damp(call *C.linevec_call, vertices C.int64_t, degree *C.float, damping C.double, starting C.int64_t, factor *C.double) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		in, err1 := view[float32]("degree", degree, int64(vertices))
		out, err2 := view[float64]("factor", factor, int64(vertices))
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		damp := line.Damp
		if starting != 0 {
			damp = line.DampStarts
		}
		return par.Ranges(ctx, len(in), 1<<15, func(_, lo, hi int) error {
			for v := lo; v < hi; v++ {
				out[v] = damp(float64(in[v]), float64(damping))
			}
			return nil
		})
	})
}

//export linevec_shard_train
func linevec_shard_train(call *C.linevec_call, block *C.linevec_graph, order C.int64_t, from, to *C.linevec_model,
	density *C.double, before, after C.double, report *C.double) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		g, err1 := blockArg(block, -1)
		source, err2 := modelArg(from)
		target, err3 := modelArg(to)
		out, err4 := view[float64]("report", report, 2)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		densities, err := view[float64]("density", density, int64(g.Len()))
		switch {
		case err != nil:
			return err
		case source.Len() != g.Len() || target.Len() != g.Len() || source.Widths() != target.Widths():
			return errors.New("the two shards must have the block's rows, and the same columns")
		case order != C.LINEVEC_FIRST && order != C.LINEVEC_SECOND || source.Widths()[order-1] == 0:
			return fmt.Errorf("the model has no order %d", order)
		case !(before >= 0 && after >= 0 && before+after <= 1):
			return fmt.Errorf("before and after must be shares of one run, got %g and %g", before, after)
		}
		visit := shard.Visit{Block: g, From: source, To: target, Density: densities, Before: float64(before), After: float64(after)}
		samples, loss, err := visit.Train(ctx, line.Order(order))
		out[0], out[1] = float64(samples), loss
		return err
	})
}

//export linevec_shard_average
func linevec_shard_average(call *C.linevec_call, block *C.linevec_graph, name *C.char, dim C.int64_t,
	rows, factor, means *C.float, totals *C.double) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		g, err := blockArg(block, -1)
		if err != nil {
			return err
		}
		k, err1 := kernel.Pick(C.GoString(name))
		in, err2 := rowsArg("rows", rows, block.vertices, dim)
		out, err3 := rowsArg("means", means, block.vertices, dim)
		factors, err4 := view[float32]("factor", factor, int64(g.Len()))
		sums, err5 := view[float64]("totals", totals, int64(g.Len()))
		if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
			return err
		}
		return smooth.Average(ctx, k, g, in, factors, out, sums)
	})
}

//export linevec_shard_lean
func linevec_shard_lean(call *C.linevec_call, vertices, dim C.int64_t, means, own *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		out, err1 := rowsArg("means", means, vertices, dim)
		in, err2 := rowsArg("own", own, vertices, dim)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		return line.Lean(ctx, out.Data, in.Data, out.Dim)
	})
}

//export linevec_shard_step
func linevec_shard_step(call *C.linevec_call, rows *C.linevec_graph, seed, walks C.int64_t, at, to *C.int32_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		g, err1 := blockArg(rows, graph.MaxVertices)
		in, err2 := view[int32]("at", at, int64(walks))
		out, err3 := view[int32]("to", to, int64(walks))
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		return shard.Step(ctx, g, uint64(seed), in, out)
	})
}

//export linevec_shard_group
func linevec_shard_group(call *C.linevec_call, count C.int64_t, keys *C.int32_t, size, groups C.int64_t, order, bounds *C.int64_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		if size < 1 || size > graph.MaxVertices || groups < 1 {
			return fmt.Errorf("there cannot be %d groups of %d", groups, size)
		}
		in, err1 := view[int32]("keys", keys, int64(count))
		places, err2 := view[int64]("order", order, int64(count))
		ends, err3 := view[int64]("bounds", bounds, int64(groups)+1)
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		return shard.Group(ctx, in, uint32(size), places, ends)
	})
}
