package main

// #include "linevec.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/line"
)

// modelArg views a caller's model.
func modelArg(in *C.linevec_model) (*line.Model, error) {
	if in == nil {
		return nil, errors.New("the model is NULL")
	}
	o, _ := optionsArg(&in.options)
	n := int64(in.vertices)
	if n < 1 || n > graph.MaxVertices || o.Dim < 1 || o.Dim > line.MaxDim {
		return nil, fmt.Errorf("a model cannot have %d vertices and %d columns", n, o.Dim)
	}
	m := &line.Model{Options: o}
	var errs [7]error
	m.Embedding, errs[0] = view[float32]("embedding", in.embedding, n*int64(o.Dim))
	m.Vertex, errs[1] = view[float32]("vertex", in.vertex, n*int64(o.Dim))
	m.Context, errs[2] = view[float32]("context", in.context, n*int64(o.Widths()[1]))
	m.Degree, errs[3] = view[float32]("degree", in.degree, n)
	m.Whitening, errs[4] = optional[float32]("whitening", in.whitening, int64((o.Dim+1)*o.Dim))
	m.Popularity, errs[5] = optional[float32]("popularity", in.popularity, n)
	m.Discount, errs[6] = optional[float32]("discount", in.discount, n)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return m, m.Check()
}

//export linevec_options_resume
func linevec_options_resume(call *C.linevec_call, path *C.char, options *C.linevec_options) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		o, err := optionsArg(options)
		if err != nil || path == nil {
			return cmp.Or(err, errors.New("the path is NULL"))
		}
		putOptions(options, o.Resuming(ctx, C.GoString(path)))
		return nil
	})
}

//export linevec_options_resolve
func linevec_options_resolve(call *C.linevec_call, in *C.linevec_graph, options *C.linevec_options) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		g, err1 := graphView(in)
		o, err2 := optionsArg(options)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		shape, err := line.ShapeOf(ctx, g)
		if err != nil {
			return err
		}
		if o, err = o.Resolve(shape); err != nil {
			return err
		}
		putOptions(options, o)
		return o.CheckMemory(g)
	})
}

//export linevec_fit
func linevec_fit(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		m, err := modelArg(model)
		if err != nil {
			return err
		}
		g, err := graphArg(ctx, in)
		if err != nil {
			return err
		}
		m.Checkpoint = line.Checkpoint{Path: C.GoString(model.checkpoint), AnySeed: model.any_seed != 0}
		if err := m.Train(ctx, g); err != nil {
			return err
		}
		model.options.seed = C.uint64_t(m.Seed)
		putLoss(model, m.Loss)
		return nil
	})
}

//export linevec_update
func linevec_update(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model, whole *C.linevec_graph, updated *C.linevec_model) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		m, err1 := modelArg(model)
		next, err2 := modelArg(updated)
		g, err3 := graphArg(ctx, in)
		merged, err4 := graphArg(ctx, whole)
		if err := cmp.Or(err1, err2, err3, err4); err != nil {
			return err
		}
		if err := m.UpdateInto(ctx, g, merged, next); err != nil {
			return err
		}
		updated.loss_points, updated.loss = model.loss_points, model.loss
		return nil
	})
}

//export linevec_describe
func linevec_describe(call *C.linevec_call) C.linevec_status {
	return answer(call, func() (string, error) { return kernel.Describe(), nil })
}
