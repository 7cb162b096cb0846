package graph

import (
	"context"
	"fmt"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// FromColumns is FromEdges for float64 weights, which may be nil. With types, every source is of
// the first and every target of the last.
func FromColumns(ctx context.Context, n int, types Types, source, target []int32, weight []float64, directed bool) (*Graph, error) {
	edges := Edges{Source: source, Target: target}
	if weight != nil {
		if err := mem.Check("the weights", 4*float64(len(weight))); err != nil {
			return nil, err
		}
		edges.Weight = reserve[float32](len(weight))
		defer mem.Release(edges.Weight)
	}
	if err := edges.check(); err != nil {
		return nil, err
	}
	if err := types.Check(max(n, 0)); err != nil {
		return nil, err
	}
	err := par.Ranges(ctx, len(source), batchSize, func(_, lo, hi int) (err error) {
		for i := lo; i < hi && len(types) > 0; i++ {
			if from, to := types[0], types[len(types)-1]; !from.Has(int(source[i])) || !to.Has(int(target[i])) {
				return fmt.Errorf("edge %d must lead from the type %q to the type %q", i, from.Name, to.Name)
			}
		}
		for i := lo; i < hi && weight != nil; i++ {
			if edges.Weight[i], err = Weight(weight[i]); err != nil {
				return &EdgeError{source[i], target[i], err}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	g, err := FromEdges(ctx, n, edges, directed)
	if err == nil {
		g.Types = types
	}
	return g, err
}

// Renumber replaces the numbers in source, and in target unless it is nil, by their rank in order
// of first appearance, row by row. They must be below len(order). It returns how many are
// distinct, and fills that much of order with each rank's old number.
func Renumber(ctx context.Context, source, target, order []int32) (int, error) {
	if len(order) > MaxVertices {
		return 0, fmt.Errorf("a graph has at most %d vertices, got %d", MaxVertices, len(order))
	}
	ranks, err := mem.Make[int32]("the ids", len(order)) // each plus 1
	if err != nil {
		return 0, err
	}
	defer mem.Release(ranks)
	columns := [][]int32{source}
	if target != nil {
		if err := (Edges{Source: source, Target: target}).check(); err != nil {
			return 0, err
		}
		columns = append(columns, target)
	}
	count := int32(0)
	err = par.Ranges(par.WithThreads(ctx, 1), len(source), batchSize, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			for _, column := range columns {
				old := column[i]
				if uint(old) >= uint(len(ranks)) {
					return fmt.Errorf("row %d: numbers must be 0 to %d, got %d", i, len(ranks)-1, old)
				}
				if ranks[old] == 0 {
					order[count] = old
					count++
					ranks[old] = count
				}
				column[i] = ranks[old] - 1
			}
		}
		return nil
	})
	return int(count), err
}
