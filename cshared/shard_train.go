package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/shard"
)

//export linevec_shard_train
func linevec_shard_train(call *C.linevec_call, in *C.linevec_shard, order, step C.int64_t, other *C.linevec_shard, block *C.linevec_graph, tally *C.double) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		stage, err := trainingArg(in, order)
		if err != nil {
			return err
		}
		from, to, err := pairArg(in, other, slices.Concat(stage.Reads, stage.Writes))
		if err != nil {
			return err
		}
		blocks, err1 := blocksArg(block, 1, from, from.Weighted && from.Depth[order] == 1)
		losses, err2 := view[shard.Losses]("losses", tally, 1)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		return from.Train(ctx, int(order), int(step), to, blocks[0], &losses[0])
	})
}

//export linevec_shard_reweigh
func linevec_shard_reweigh(call *C.linevec_call, in *C.linevec_shard, order C.int64_t, other *C.linevec_shard, block *C.linevec_graph, out *C.float) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		stage, err := trainingArg(in, order)
		if err != nil {
			return err
		}
		from, to, err := pairArg(in, other, stage.Reads)
		if err != nil {
			return err
		}
		blocks, err := blocksArg(block, 1, from, true)
		if err != nil {
			return err
		}
		weights, err1 := view[float32]("weights", out, int64(len(blocks[0].Targets)))
		followed, err2 := from.Followed(ctx, int(order), to.Shard, blocks[0])
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		copy(weights, followed.Weights)
		return nil
	})
}

//export linevec_shard_scales
func linevec_shard_scales(call *C.linevec_call, in *C.linevec_shard, count C.int64_t, list *C.linevec_relation, entries, weights, shares, scales *C.double) C.linevec_status {
	return run(call, func(context.Context) error {
		s, err1 := shardWith(in)
		relations, err2 := relationsArg(count, list, 0)
		var columns [4][]float64
		for i, column := range []*C.double{entries, weights, shares, scales} {
			var err error
			columns[i], err = view[float64]("a column", column, int64(count))
			err2 = errors.Join(err2, err)
		}
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		if len(relations) == 0 || slices.ContainsFunc(relations, func(r graph.Relation) bool {
			return min(r.Source, r.Target) < 0 || max(r.Source, r.Target) >= len(s.Types)
		}) {
			return errors.New("there must be a relation, and each must join two of the types")
		}
		copy(columns[2], graph.Shares(s.Types, relations, nil))
		copy(columns[3], shard.Scales(relations, columns[2], columns[0], columns[1]))
		return nil
	})
}

//export linevec_shard_join
func linevec_shard_join(call *C.linevec_call, in *C.linevec_shard, list *C.linevec_graph, offsets *C.int64_t, targets, cells *C.int32_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		s, err := shardWith(in)
		if err != nil {
			return err
		}
		blocks, err := blocksArg(list, s.Shards, s, s.Weighted)
		entries := int64(0)
		for _, block := range blocks {
			if entries += int64(len(block.Targets)); block.Weights != nil && cells == nil {
				err = errors.New("tables is NULL")
			}
		}
		var out graph.Graph
		var tables []uint32
		var errs [3]error
		out.Offsets, errs[0] = view[int64]("offsets", offsets, int64(s.Rows)+1)
		out.Targets, errs[1] = view[int32]("targets", targets, entries)
		tables, errs[2] = optional[uint32]("tables", cells, entries)
		if err := errors.Join(err, errors.Join(errs[:]...)); err != nil {
			return err
		}
		return shard.Join(ctx, blocks, &out, tables)
	})
}

//export linevec_shard_walk
func linevec_shard_walk(call *C.linevec_call, in *C.linevec_shard, order, leg, number C.int64_t, joined *C.linevec_graph,
	cells, given *C.int32_t, sizes *C.int64_t, moved *C.int32_t, ends *C.int64_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		stage, err1 := trainingArg(in, order)
		s, err2 := shardWith(in, stage.Reads...)
		shape, err3 := view[int64]("shape", sizes, 2)
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		hop := shard.Hop{Index: int(order), Leg: int(leg), Number: int(number)}
		if leg < 0 || hop.Leg >= len(s.Schedule().Legs)-1 || number < 0 || hop.Number >= s.Depth[order] {
			return fmt.Errorf("there is no hop %d in leg %d", number, leg)
		}
		arriving := shape[0] * int64(s.Width(shard.Hop{Index: hop.Index, Number: hop.Number - 1}))
		if shape[1] = int64(s.Width(hop)); number == 0 {
			shape[0], arriving = int64(s.Starting(hop)), 0
		}
		if moved == nil {
			return nil
		}
		edges, err1 := rowsArg(joined, s, false)
		walks, err2 := view[int32]("walks", given, arriving)
		out, err3 := view[int32]("out", moved, shape[0]*shape[1])
		bounds, err4 := view[int64]("bounds", ends, int64(s.Shards)+1)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		tables, err := optional[uint32]("tables", cells, int64(len(edges.Targets)))
		if err != nil {
			return err
		}
		return s.Walk(ctx, hop, edges, tables, walks, out, bounds)
	})
}

//export linevec_shard_collect
func linevec_shard_collect(call *C.linevec_call, in *C.linevec_shard, count C.int64_t, given *C.int32_t, starts *C.int64_t, ends *C.int32_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		s, err := shardWith(in)
		if err != nil {
			return err
		}
		pairs, err1 := view[int32]("pairs", given, 2*int64(count))
		offsets, err2 := view[int64]("offsets", starts, int64(s.Shards*s.Rows)+1)
		targets, err3 := view[int32]("targets", ends, int64(count))
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		return s.Collect(ctx, pairs, offsets, targets)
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
