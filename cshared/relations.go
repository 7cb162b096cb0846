package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"

	"linevec/golib/graph"
	"linevec/golib/line"
	"linevec/golib/mem"
)

// typesArg turns a caller's list of types into ranges of rows.
func typesArg(count C.int64_t, in *C.linevec_type) (types graph.Types, _ error) {
	list, err := view[C.linevec_type]("types", in, int64(count))
	lo := 0
	for _, t := range list {
		if t.vertices < 0 || t.vertices > C.int64_t(graph.MaxVertices-lo) {
			return nil, fmt.Errorf("the types have 0 to %d vertices in all, but one has %d", graph.MaxVertices, t.vertices)
		}
		types = append(types, graph.Type{Name: C.GoString(t.name), Lo: lo, Hi: lo + int(t.vertices), Kind: graph.Kind(t.kind)})
		lo += int(t.vertices)
	}
	return types, err
}

// relationsArg views a caller's relations, over a graph of so many vertices.
func relationsArg(count C.int64_t, in *C.linevec_relation, vertices C.int64_t) (relations []graph.Relation, _ error) {
	list, err := view[C.linevec_relation]("relations", in, int64(count))
	for _, r := range list {
		relation := graph.Relation{
			Name: C.GoString(r.name), Source: int(r.source), Target: int(r.target), Directed: r.directed != 0, Share: float64(r.share),
		}
		if r.offsets != nil {
			own := C.linevec_graph{vertices: vertices, offsets: r.offsets, targets: r.targets, weights: r.weights, directed: r.directed}
			if relation.Edges, err = graphView(&own); err != nil {
				return nil, fmt.Errorf("the relation %q: %w", relation.Name, err)
			}
		}
		relations = append(relations, relation)
	}
	return relations, err
}

// built returns the parts of a new graph. If an edge was refused, its ends go to fault.
func built(g *graph.Graph, err error, fault *C.int64_t) (parts, error) {
	if bad, ok := errors.AsType[*graph.EdgeError](err); ok && fault != nil {
		var ends []int64
		if ends, err = view[int64]("fault", fault, 2); err == nil {
			ends[0], ends[1], err = int64(bad.Source), int64(bad.Target), bad.Err
		}
	}
	if err != nil {
		return nil, err
	}
	return graphParts(g), nil
}

//export linevec_graph_from_relations
func linevec_graph_from_relations(call *C.linevec_call, typeCount C.int64_t, typeList *C.linevec_type, count C.int64_t,
	relationList *C.linevec_relation, tableList *C.linevec_table, fault *C.int64_t, out *C.linevec_result) C.linevec_status {
	return produce(call, out, func(ctx context.Context) (parts, error) {
		types, err1 := typesArg(typeCount, typeList)
		relations, err2 := relationsArg(count, relationList, 0)
		list, err3 := view[C.linevec_table]("tables", tableList, int64(count))
		if err := errors.Join(err1, err2, err3); err != nil {
			return nil, err
		}
		tables := make([]graph.Columns, len(list))
		for i, t := range list {
			tables[i].Source, err1 = view[int32]("source", t.source, int64(t.edges))
			tables[i].Target, err2 = view[int32]("target", t.target, int64(t.edges))
			tables[i].Weight, err3 = optional[float64]("weight", t.weight, int64(t.edges))
			if err := errors.Join(err1, err2, err3); err != nil {
				return nil, fmt.Errorf("table %d: %w", i, err)
			}
		}
		g, err := graph.FromRelations(ctx, types, relations, tables)
		return built(g, err, fault)
	})
}

//export linevec_graph_union
func linevec_graph_union(call *C.linevec_call, in, added *C.linevec_graph, fault *C.int64_t, out *C.linevec_result) C.linevec_status {
	return produce(call, out, func(ctx context.Context) (parts, error) {
		g, err1 := graphArg(ctx, in)
		more, err2 := graphArg(ctx, added)
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		g, err := g.Union(ctx, more)
		return built(g, err, fault)
	})
}

//export linevec_graph_shares
func linevec_graph_shares(call *C.linevec_call, in *C.linevec_graph, options *C.linevec_options, shareList, edgeList *C.double) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		g, err := graphArg(ctx, in)
		if err != nil {
			return err
		}
		o := line.Defaults()
		if options != nil {
			o, err = optionsArg(options)
		}
		outShares, err1 := view[float64]("shares", shareList, int64(len(g.AllRelations())))
		outPerEdge, err2 := view[float64]("per_edge", edgeList, int64(len(g.AllRelations())))
		if err := errors.Join(err, err1, err2); err != nil {
			return err
		}
		shares, err := o.Shares(ctx, g)
		if err != nil {
			return err
		}
		perEdge, err := line.PerEdge(ctx, g, shares)
		copy(outShares, shares)
		copy(outPerEdge, perEdge)
		return err
	})
}

//export linevec_mix_links
func linevec_mix_links(call *C.linevec_call, relationCount C.int64_t, edgeList *C.double, edges C.int64_t,
	added, relation *C.int32_t, weight *C.double) C.linevec_status {
	return run(call, func(context.Context) error {
		perEdge, err1 := view[float64]("per_edge", edgeList, int64(relationCount))
		ends, err2 := view[int32]("added", added, int64(edges))
		relations, err3 := view[int32]("relation", relation, int64(edges))
		weights, err4 := view[float64]("weight", weight, int64(edges))
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		return line.Links{New: ends, Weight: weights}.Mix(relations, perEdge)
	})
}

//export linevec_bin
func linevec_bin(call *C.linevec_call, count C.int64_t, in *C.double, binCount *C.int64_t, lowList *C.double, out *C.int32_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		values, err1 := view[float64]("values", in, int64(count))
		bins, err2 := view[int]("bins", binCount, 1)
		lows, err3 := view[float64]("lows", lowList, graph.MaxBins)
		found, err4 := view[int32]("out", out, int64(count))
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		if err := mem.Check("the values", 8*float64(count)); err != nil {
			return err
		}
		if bins[0] < 0 || bins[0] > graph.MaxBins {
			return fmt.Errorf("there are 0 to %d bins, got %d", graph.MaxBins, bins[0])
		}
		if bins[0] == 0 {
			bins[0] = copy(lows, graph.FindBins(values))
		}
		for i, value := range values {
			found[i] = int32(graph.Bin(lows[:bins[0]], value))
		}
		return nil
	})
}
