package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"

	"linevec/golib/kernel"
	"linevec/golib/line"
	"linevec/golib/search"
)

// matrixArg is view for rows × columns items.
func matrixArg[T, P any](name string, p *P, rows, columns C.int64_t) ([]T, error) {
	if rows < 0 || columns < 1 || rows > (1<<44)/columns {
		return nil, fmt.Errorf("%s cannot have %d rows of %d", name, rows, columns)
	}
	return view[T](name, p, int64(rows*columns))
}

func resultsArg(count, k C.int64_t, rows *C.int32_t, scores *C.float) (search.Results, error) {
	found, err1 := matrixArg[int32]("rows", rows, count, k)
	scored, err2 := matrixArg[float32]("scores", scores, count, k)
	return search.Results{K: int(k), Rows: found, Scores: scored}, errors.Join(err1, err2)
}

// candidatesArg is nil for NULL alone, which means every row.
func candidatesArg(count C.int64_t, candidates *C.int32_t) ([]int32, error) {
	if candidates != nil && count == 0 {
		return []int32{}, nil
	}
	return optional[int32]("candidates", candidates, int64(count))
}

//export linevec_most_similar
func linevec_most_similar(call *C.linevec_call, vectors *C.float, vertices, dim, typeCount C.int64_t, typeList *C.linevec_type, unit C.int64_t, name *C.char,
	count C.int64_t, queries *C.int32_t, k C.int64_t, rows *C.int32_t, scores *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		matrix, err1 := matrixArg[float32]("vectors", vectors, vertices, dim)
		asked, err2 := view[int32]("queries", queries, int64(count))
		out, err5 := resultsArg(count, k, rows, scores)
		routines, err3 := kernel.Pick(C.GoString(name))
		types, err4 := typesArg(typeCount, typeList)
		if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
			return err
		}
		return search.Vectors{Data: matrix, Dim: int(dim), Types: types, Unit: unit != 0}.Similar(ctx, routines, asked, out)
	})
}

//export linevec_nearest
func linevec_nearest(call *C.linevec_call, vectors *C.float, vertices, dim, unit C.int64_t, name *C.char, candidateCount C.int64_t, candidates *C.int32_t,
	count C.int64_t, queries *C.float, own *C.int32_t, k C.int64_t, rows *C.int32_t, scores *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		matrix, err1 := matrixArg[float32]("vectors", vectors, vertices, dim)
		asked, err2 := matrixArg[float32]("queries", queries, count, dim)
		skipped, err3 := optional[int32]("own", own, int64(count))
		among, err4 := candidatesArg(candidateCount, candidates)
		out, err5 := resultsArg(count, k, rows, scores)
		routines, err6 := kernel.Pick(C.GoString(name))
		if err := errors.Join(err1, err2, err3, err4, err5, err6); err != nil {
			return err
		}
		return search.Vectors{Data: matrix, Dim: int(dim), Unit: unit != 0}.Nearest(ctx, routines, asked, skipped, among, out)
	})
}

func linksArg(edges C.int64_t, added, known *C.int32_t, weight *C.double, inward *C.uint8_t) (links line.Links, _ error) {
	var errs [4]error
	links.New, errs[0] = view[int32]("added", added, int64(edges))
	links.Known, errs[1] = view[int32]("known", known, int64(edges))
	links.Weight, errs[2] = optional[float64]("weight", weight, int64(edges))
	links.Inward, errs[3] = optional[bool]("inward", inward, int64(edges))
	return links, errors.Join(errs[:]...)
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
		links, err1 := linksArg(edges, added, known, weight, inward)
		rows, err2 := matrixArg[float32]("out", out, count, C.int64_t(m.Dim))
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		return m.Extend(ctx, g, links, rows)
	})
}
