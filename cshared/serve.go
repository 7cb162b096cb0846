package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"

	"linevec/golib/line"
)

// scorerArg views a model, and the relation of its graph that a call is about, in constant time.
func scorerArg(in *C.linevec_graph, model *C.linevec_model) (*line.Scorer, error) {
	g, err1 := graphView(in)
	m, err2 := modelArg(model)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	return m.Scorer(g, int(in.relation), in.from_target != 0)
}

func exclusionsArg(in *C.linevec_exclusions) (e line.Exclusions, _ error) {
	if in == nil {
		return e, nil
	}
	var errs [3]error
	if e.KeepKnown = in.keep_known != 0; in.edges != nil {
		e.Edges, errs[0] = graphView(in.edges)
	}
	e.Vertices, errs[1] = view[int32]("the excluded vertices", in.vertices, int64(in.count))
	e.Candidates, errs[2] = candidatesArg(in.candidate_count, in.candidates)
	return e, errors.Join(errs[:]...)
}

//export linevec_score_edges
func linevec_score_edges(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model,
	count C.int64_t, source, target *C.int32_t, scores *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		s, err1 := scorerArg(in, model)
		sources, err2 := view[int32]("source", source, int64(count))
		targets, err3 := view[int32]("target", target, int64(count))
		out, err4 := view[float32]("scores", scores, int64(count))
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		return s.Score(ctx, sources, targets, out)
	})
}

//export linevec_scoring_vectors
func linevec_scoring_vectors(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model, width *C.int64_t, queries, items *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		s, err1 := scorerArg(in, model)
		columns, err2 := view[int64]("width", width, 1)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		if columns[0] = int64(s.Width()); queries == nil && items == nil {
			return nil
		}
		asking, err1 := matrixArg[float32]("queries", queries, in.vertices, *width)
		offered, err2 := matrixArg[float32]("items", items, in.vertices, *width)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		return s.Vectors(ctx, asking, offered)
	})
}

//export linevec_recommend
func linevec_recommend(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model, exclude *C.linevec_exclusions,
	count C.int64_t, queries *C.int32_t, k C.int64_t, rows *C.int32_t, scores *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		s, err1 := scorerArg(in, model)
		exclusions, err2 := exclusionsArg(exclude)
		asked, err3 := view[int32]("queries", queries, int64(count))
		out, err4 := resultsArg(count, k, rows, scores)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		return s.Recommend(ctx, asked, exclusions, out)
	})
}

//export linevec_recommend_new
func linevec_recommend_new(call *C.linevec_call, in *C.linevec_graph, model *C.linevec_model, exclude *C.linevec_exclusions,
	edges C.int64_t, added, known *C.int32_t, weight *C.double, inward *C.uint8_t,
	count, k C.int64_t, rows *C.int32_t, scores *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		s, err1 := scorerArg(in, model)
		exclusions, err2 := exclusionsArg(exclude)
		links, err3 := linksArg(edges, added, known, weight, inward)
		out, err4 := resultsArg(count, k, rows, scores)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		return s.RecommendNew(ctx, links, int(count), exclusions, out)
	})
}
