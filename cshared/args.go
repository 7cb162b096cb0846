package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"linevec/golib/graph"
)

// view checks a caller's buffer of n items and returns it as a slice, without copying.
func view[T, P any](name string, p *P, n int64) ([]T, error) {
	var item T
	switch {
	case n < 0 || n > 1<<44:
		return nil, fmt.Errorf("%s cannot have %d items", name, n)
	case n == 0:
		return nil, nil
	case p == nil:
		return nil, fmt.Errorf("%s is NULL", name)
	case uintptr(unsafe.Pointer(p))%unsafe.Alignof(item) != 0:
		return nil, fmt.Errorf("%s is not aligned for its type", name)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(p)), n), nil
}

// optional is view for a buffer that may be NULL.
func optional[T, P any](name string, p *P, n int64) ([]T, error) {
	if p == nil {
		return nil, nil
	}
	return view[T](name, p, n)
}

// graphArg views a caller's graph, and checks every entry of it.
func graphArg(ctx context.Context, in *C.linevec_graph) (*graph.Graph, error) {
	g, err := graphView(in)
	if err != nil {
		return nil, err
	}
	return g, g.Check(ctx)
}

// graphView views a caller's graph in constant time, for calls that read only a few rows.
func graphView(in *C.linevec_graph) (*graph.Graph, error) {
	if in == nil {
		return nil, errors.New("the graph is NULL")
	}
	if in.vertices < 0 || in.vertices > graph.MaxVertices {
		return nil, fmt.Errorf("a graph has 0 to %d vertices, got %d", graph.MaxVertices, in.vertices)
	}
	offsets, err := view[int64]("offsets", in.offsets, int64(in.vertices)+1)
	if err != nil {
		return nil, err
	}
	targets, err1 := view[int32]("targets", in.targets, offsets[in.vertices])
	weights, err2 := optional[float32]("weights", in.weights, offsets[in.vertices])
	types, err3 := typesArg(in.type_count, in.types)
	relations, err4 := relationsArg(in.relation_count, in.relations, in.vertices)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	g := &graph.Graph{Offsets: offsets, Targets: targets, Weights: weights, Directed: in.directed != 0, Types: types, Relations: relations}
	return g, g.CheckSchema()
}
