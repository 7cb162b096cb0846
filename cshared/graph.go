package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"linevec/golib/densify"
	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/names"
)

//export linevec_graph_from_edges
func linevec_graph_from_edges(call *C.linevec_call, count C.int64_t, source, target *C.int32_t, weight *C.double,
	vertices, directed, sourceCount C.int64_t, fault *C.int64_t, out *C.linevec_result) C.linevec_status {
	return produce(call, out, func(ctx context.Context) (parts, error) {
		sources, err1 := view[int32]("source", source, int64(count))
		targets, err2 := view[int32]("target", target, int64(count))
		weights, err3 := optional[float64]("weight", weight, int64(count))
		if err := errors.Join(err1, err2, err3); err != nil {
			return nil, err
		}
		if directed < C.LINEVEC_UNDIRECTED || directed > C.LINEVEC_DIRECTED_IF_ASYMMETRIC {
			return nil, fmt.Errorf("directed must be 0, 1 or 2, got %d", directed)
		}
		var types graph.Types
		if sourceCount != 0 {
			types = graph.Sides(int(sourceCount), int(vertices-sourceCount))
		}
		g, err := graph.FromColumns(ctx, int(vertices), types, sources, targets, weights, directed != C.LINEVEC_UNDIRECTED)
		if err == nil && directed == C.LINEVEC_DIRECTED_IF_ASYMMETRIC {
			err = g.DetectSymmetry(ctx)
		}
		return built(g, err, fault)
	})
}

//export linevec_renumber
func linevec_renumber(call *C.linevec_call, rows C.int64_t, source, target *C.int32_t, bound C.int64_t,
	order *C.int32_t, count *C.int64_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		sources, err1 := view[int32]("source", source, int64(rows))
		targets, err2 := optional[int32]("target", target, int64(rows))
		old, err3 := view[int32]("order", order, int64(bound))
		out, err4 := view[int]("count", count, 1)
		err := errors.Join(err1, err2, err3, err4)
		if err == nil {
			out[0], err = graph.Renumber(ctx, sources, targets, old)
		}
		return err
	})
}

//export linevec_number_text
func linevec_number_text(call *C.linevec_call, rows C.int64_t, source, target *C.linevec_text_column,
	out *C.linevec_result) C.linevec_status {
	return produce(call, out, func(ctx context.Context) (parts, error) {
		if source == nil || rows < 0 {
			return nil, errors.New("the source column is NULL, or its length negative")
		}
		var columns []names.Column
		for _, in := range []*C.linevec_text_column{source, target} {
			if in == nil {
				continue
			}
			offsets, err := view[int64]("offsets", in.offsets, int64(rows)+1)
			if err != nil {
				return nil, err
			}
			text, err1 := view[byte]("text", in.text, offsets[rows])
			ranks, err2 := view[int32]("ranks", in.ranks, int64(rows))
			if err := errors.Join(err1, err2); err != nil {
				return nil, err
			}
			columns = append(columns, names.Column{Text: text, Offsets: offsets, Rows: ranks})
		}
		ids, err := names.Number(ctx, columns...)
		return parts{C.LINEVEC_ID_TEXT: ids.Text, C.LINEVEC_ID_ENDS: mem.Bytes(ids.Ends)}, err
	})
}

//export linevec_graph_check
func linevec_graph_check(call *C.linevec_call, in *C.linevec_graph) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		_, err := graphArg(ctx, in)
		return err
	})
}

//export linevec_hash
func linevec_hash(call *C.linevec_call, data unsafe.Pointer, bytes C.int64_t, digest *C.int64_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		in, err1 := view[byte]("data", (*byte)(data), int64(bytes))
		state, err2 := view[byte]("digest", digest, 16)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		return (*graph.Digest)(state).Add(ctx, in)
	})
}

//export linevec_densify
func linevec_densify(call *C.linevec_call, in *C.linevec_graph, minNeighbors C.int64_t, out *C.linevec_result) C.linevec_status {
	return transformGraph(call, in, out, func(ctx context.Context, g *graph.Graph) (*graph.Graph, error) {
		return densify.Densify(ctx, g, int(minNeighbors))
	})
}

//export linevec_reconstruct
func linevec_reconstruct(call *C.linevec_call, in *C.linevec_graph, depth, threshold C.int64_t, out *C.linevec_result) C.linevec_status {
	return transformGraph(call, in, out, func(ctx context.Context, g *graph.Graph) (*graph.Graph, error) {
		return densify.Reconstruct(ctx, g, int(depth), int(threshold))
	})
}

// transformGraph is produce for an export that makes a new graph from the caller's.
func transformGraph(call *C.linevec_call, in *C.linevec_graph, out *C.linevec_result,
	f func(context.Context, *graph.Graph) (*graph.Graph, error)) C.linevec_status {
	return produce(call, out, func(ctx context.Context) (parts, error) {
		g, err := graphArg(ctx, in)
		if err == nil {
			g, err = f(ctx, g)
		}
		if err != nil {
			return nil, err
		}
		return graphParts(g), nil
	})
}
