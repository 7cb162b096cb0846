package main

// #include "linevec.h"
import "C"

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/line"
	"linevec/golib/mem"
	"linevec/golib/shard"
)

// shardArg views a caller's shard. The second result lists the arrays that it has.
func shardArg(in *C.linevec_shard) (s shard.Shard, has []string, _ error) {
	if in == nil {
		return s, nil, errors.New("the shard is NULL")
	}
	if in.index < 0 || in.index >= in.shards || in.rows < 1 || in.rows > graph.MaxVertices/in.shards {
		return s, nil, fmt.Errorf("there cannot be a shard %d of %d with %d rows", in.index, in.shards, in.rows)
	}
	o, _ := optionsArg(&in.options)
	types, err1 := typesArg(in.type_count, in.types)
	list, err2 := view[C.linevec_shard_array]("arrays", in.arrays, int64(in.array_count))
	s, err3 := shard.New(o, line.Cut{
		Shards: int(in.shards), Rows: int(in.rows), Types: types,
		Directed: in.directed != 0, Bipartite: in.bipartite != 0, Weighted: in.weighted != 0, Mixed: in.mixed != 0,
	}, int(in.index))
	if err := errors.Join(err1, err2, err3, types.Check(int(in.rows)), o.Set(nil)); err != nil {
		return s, nil, err
	}
	arrays := s.Arrays()
	for _, given := range list {
		name := C.GoString(given.name)
		data, err := view[byte](name, (*byte)(given.data), int64(given.bytes))
		if array, known := arrays[name]; known && err == nil {
			has, err = append(has, name), array.Bind(data)
		}
		if err != nil {
			return s, nil, fmt.Errorf("the array %q: %w", name, err)
		}
	}
	return s, has, nil
}

// shardWith is shardArg for a shard that must have some arrays.
func shardWith(in *C.linevec_shard, needs ...string) (shard.Shard, error) {
	s, has, err := shardArg(in)
	for _, name := range needs {
		if err == nil && !slices.Contains(has, name) {
			err = fmt.Errorf("the shard lacks the array %q", name)
		}
	}
	return s, err
}

// pairArg views the two ends of a block, which both have the arrays of a stage.
func pairArg(from, to *C.linevec_shard, needs []string) (a, b shard.Shard, _ error) {
	a, err1 := shardWith(from, needs...)
	b, err2 := shardWith(to, needs...)
	if err := errors.Join(err1, err2); err != nil {
		return a, b, err
	}
	if a.Rows != b.Rows || a.Widths() != b.Widths() {
		return a, b, errors.New("the two shards must have the same rows and columns")
	}
	return a, b, nil
}

// stagesArg lists the stages of a caller's plan.
func stagesArg(in *C.linevec_shard, plan C.int64_t) ([]line.Stage, error) {
	s, _, err := shardArg(in)
	switch {
	case err != nil:
		return nil, err
	case plan == C.LINEVEC_PLAN_CENSUS:
		return line.Census(), nil
	case plan != C.LINEVEC_PLAN_FIT:
		return nil, fmt.Errorf("the plan %d has no stages", plan)
	}
	_, err = s.Shapes(s.Rows) // refuses options that are not resolved
	return s.SpreadStages(s.Cut), err
}

// trainingArg returns the training stage of a caller's fit, which must have that order.
func trainingArg(in *C.linevec_shard, order C.int64_t) (line.Stage, error) {
	stages, err := stagesArg(in, C.LINEVEC_PLAN_FIT)
	if err != nil {
		return line.Stage{}, err
	}
	if order < 0 || order > 1 || in.options.order&(order+1) == 0 {
		return line.Stage{}, fmt.Errorf("the fit has no order %d", order)
	}
	return stages[slices.IndexFunc(stages, func(s line.Stage) bool { return s.Kind == line.Training })], nil
}

// rowsArg views a caller's edges from the rows of a shard, without checking their targets. If the
// graph is weighted, they get weights.
func rowsArg(in *C.linevec_graph, s shard.Shard, weighted bool) (*graph.Graph, error) {
	g, err := graphView(in)
	switch {
	case err != nil:
		return nil, err
	case g.Len() != s.Rows || g.Offsets[0] != 0 || !slices.IsSorted(g.Offsets):
		return nil, fmt.Errorf("a block must have %d rows, whose offsets rise from 0", s.Rows)
	case slices.ContainsFunc(g.Weights, func(w float32) bool { return !(w >= 0 && w <= math.MaxFloat32) }):
		return nil, errors.New("a block's weights must be finite and not negative")
	case weighted && g.Weights == nil:
		g.Weights, err = mem.Make[float32]("a block's weights", len(g.Targets))
		for i := range g.Weights {
			g.Weights[i] = 1
		}
	}
	g.Types, g.Directed = s.Types, s.Directed
	return g, err
}

// blocksArg is rowsArg for a list of blocks, whose targets it checks.
func blocksArg(in *C.linevec_graph, count int, s shard.Shard, weighted bool) (blocks []*graph.Graph, _ error) {
	list, err := view[C.linevec_graph]("blocks", in, int64(count))
	for i := range list {
		g, err := rowsArg(&list[i], s, weighted)
		if err != nil {
			return nil, err
		}
		if rows := uint32(s.Rows); slices.ContainsFunc(g.Targets, func(t int32) bool { return uint32(t) >= rows }) {
			return nil, fmt.Errorf("a block's targets must be from 0 to %d", rows-1)
		}
		blocks = append(blocks, g)
	}
	return blocks, err
}

//export linevec_shard_plan
func linevec_shard_plan(call *C.linevec_call, in *C.linevec_shard, plan C.int64_t, out *C.linevec_result) C.linevec_status {
	return produce(call, out, func(context.Context) (parts, error) {
		needs := map[C.int64_t][]string{C.LINEVEC_PLAN_FIT: {"census"}, C.LINEVEC_PLAN_TRAINING: {"census", "mass"}}
		s, err := shardWith(in, needs[plan]...)
		if err == nil && plan == C.LINEVEC_PLAN_FIT {
			o, _ := optionsArg(&in.options)
			if o, err = o.Resolve(s.Shape()); err == nil {
				putOptions(&in.options, o)
			}
		}
		if err != nil {
			return nil, err
		}
		answer := map[string]any{"Arrays": s.Arrays()}
		if plan == C.LINEVEC_PLAN_TRAINING {
			answer["Schedule"], answer["Orders"] = s.Schedule(), s.Orders()
		} else if answer["Stages"], err = stagesArg(in, plan); err != nil {
			return nil, err
		}
		text, err := json.Marshal(answer)
		return parts{C.LINEVEC_LAYOUT: text}, err
	})
}

//export linevec_shard_run
func linevec_shard_run(call *C.linevec_call, in *C.linevec_shard, plan, place C.int64_t, other *C.linevec_shard, block *C.linevec_graph) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		stages, err := stagesArg(in, plan)
		if err != nil {
			return err
		}
		if place < 0 || int(place) >= len(stages) {
			return fmt.Errorf("there is no stage %d among %d", place, len(stages))
		}
		stage := stages[place]
		from, to, err := pairArg(in, cmp.Or(other, in), slices.Concat(stage.Reads, stage.Writes))
		if err != nil {
			return err
		}
		if stage.Kind != line.Sweep {
			return stage.Run(ctx, from.Shard)
		}
		blocks, err := blocksArg(block, 1, from, from.Weighted)
		if err != nil {
			return err
		}
		return stage.Visit(ctx, from.Shard, to.Shard, blocks[0])
	})
}
