package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/line"
	"linevec/golib/search"
)

// fittedArgs views a model, and the relation of its graph that a call is about, in constant time.
func fittedArgs(in *C.linevec_graph, model *C.linevec_model) (*graph.Graph, *line.Model, error) {
	g, err1 := askedArg(in)
	m, err2 := modelArg(model)
	return g, m, errors.Join(err1, err2)
}

// matrixArg is view for rows × columns items.
func matrixArg[T, P any](name string, p *P, rows, columns C.int64_t) ([]T, error) {
	if rows < 0 || columns < 1 || rows > (1<<44)/columns {
		return nil, fmt.Errorf("%s cannot have %d rows of %d", name, rows, columns)
	}
	return view[T](name, p, int64(rows*columns))
}

func searchArgs(count C.int64_t, queries *C.int32_t, k C.int64_t, rows *C.int32_t, scores *C.float) (asked []int32, out search.Results, _ error) {
	var errs [3]error
	out.K = int(k)
	asked, errs[0] = view[int32]("queries", queries, int64(count))
	out.Rows, errs[1] = matrixArg[int32]("rows", rows, count, k)
	out.Scores, errs[2] = matrixArg[float32]("scores", scores, count, k)
	return asked, out, errors.Join(errs[:]...)
}

//export linevec_most_similar
func linevec_most_similar(call *C.linevec_call, vectors *C.float, vertices, dim, typeCount C.int64_t, typeList *C.linevec_type, unit C.int64_t, name *C.char,
	count C.int64_t, queries *C.int32_t, k C.int64_t, rows *C.int32_t, scores *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		matrix, err1 := matrixArg[float32]("vectors", vectors, vertices, dim)
		asked, out, err2 := searchArgs(count, queries, k, rows, scores)
		routines, err3 := kernel.Pick(C.GoString(name))
		types, err4 := typesArg(typeCount, typeList)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		return search.Vectors{Data: matrix, Dim: int(dim), Types: types, Unit: unit != 0}.Similar(ctx, routines, asked, out)
	})
}

//export linevec_score_edges
func linevec_score_edges(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model,
	count C.int64_t, source, target *C.int32_t, scores *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		g, m, err1 := fittedArgs(in, model)
		sources, err2 := view[int32]("source", source, int64(count))
		targets, err3 := view[int32]("target", target, int64(count))
		out, err4 := view[float32]("scores", scores, int64(count))
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		return m.Score(ctx, g, sources, targets, out)
	})
}

func exclusionsArg(in *C.linevec_exclusions, known *graph.Graph) (e line.Exclusions, err error) {
	if in == nil {
		in = new(C.linevec_exclusions)
	}
	if in.keep_known == 0 {
		e.Edges = append(e.Edges, known)
	}
	if in.edges != nil {
		more, err := graphView(in.edges)
		if err != nil {
			return e, err
		}
		e.Edges = append(e.Edges, more)
	}
	e.Vertices, err = view[int32]("the excluded vertices", in.vertices, int64(in.count))
	return e, err
}

//export linevec_recommend
func linevec_recommend(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model, exclude *C.linevec_exclusions,
	count C.int64_t, queries *C.int32_t, k C.int64_t, rows *C.int32_t, scores *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		g, m, err1 := fittedArgs(in, model)
		asked, out, err2 := searchArgs(count, queries, k, rows, scores)
		exclusions, err3 := exclusionsArg(exclude, g)
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		return m.Recommend(ctx, g, asked, exclusions, out)
	})
}

//export linevec_embed_new
func linevec_embed_new(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model, edges C.int64_t,
	added, known *C.int32_t, weight *C.double, inward *C.uint8_t, count C.int64_t, out *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		g, err1 := graphView(in)
		m, err2 := modelArg(model)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		var links line.Links
		var errs [4]error
		links.New, errs[0] = view[int32]("added", added, int64(edges))
		links.Known, errs[1] = view[int32]("known", known, int64(edges))
		links.Weight, errs[2] = optional[float64]("weight", weight, int64(edges))
		links.Inward, errs[3] = optional[bool]("inward", inward, int64(edges))
		rows, err := matrixArg[float32]("out", out, count, C.int64_t(m.Dim))
		if err := errors.Join(append(errs[:], err)...); err != nil {
			return err
		}
		return m.Extend(ctx, g, links, rows)
	})
}
