package graph

import (
	"context"
	"fmt"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// Columns is Edges as a caller has them, with weights that are yet to be checked and narrowed.
type Columns struct {
	Source, Target []int32
	Weight         []float64 // nil when all are 1
}

// FromColumns is FromEdges for float64 weights, which may be nil. With two types the graph is
// bipartite: every source is of the first and every target of the second.
func FromColumns(ctx context.Context, n int, types Types, source, target []int32, weight []float64, directed bool) (*Graph, error) {
	schema := &Graph{Types: types, Directed: directed}
	if err := schema.checkSchema(max(n, 0)); err != nil {
		return nil, err
	}
	g, err := schema.fill(ctx, n, schema.AllRelations(), []Columns{{source, target, weight}})
	if err == nil {
		g.Types = types
	}
	return g, err
}

// fill builds one plain graph of n vertices from the columns of some of g's relations, which are
// all directed or all not.
func (g *Graph) fill(ctx context.Context, n int, relations []Relation, columns []Columns) (*Graph, error) {
	list := edgeList{sources: n, targets: n, directed: relations[0].Directed}
	for i, c := range columns {
		edges, err := c.narrow(ctx, g.Types, relations[i])
		defer mem.Release(edges.Weight)
		if err != nil {
			return nil, err
		}
		list.batches = edges.appendBatches(list.batches)
	}
	return list.build(ctx)
}

// narrow checks that the edges join the types of r, and converts their weights.
func (c Columns) narrow(ctx context.Context, types Types, r Relation) (Edges, error) {
	edges := Edges{Source: c.Source, Target: c.Target}
	if c.Weight != nil {
		if err := mem.Check("the weights", 4*float64(len(c.Weight))); err != nil {
			return edges, err
		}
		edges.Weight = reserve[float32](len(c.Weight))
	}
	if err := edges.check(); err != nil {
		return edges, err
	}
	return edges, par.Ranges(ctx, len(c.Source), batchSize, func(_, lo, hi int) (err error) {
		if len(types) > 0 {
			from, to := types[r.Source], types[r.Target]
			for i := lo; i < hi; i++ {
				if !from.Has(int(c.Source[i])) || !to.Has(int(c.Target[i])) {
					return fmt.Errorf("edge %d must lead from the type %q to the type %q", i, from.Name, to.Name)
				}
			}
		}
		for i := lo; i < hi && c.Weight != nil; i++ {
			if edges.Weight[i], err = Weight(c.Weight[i]); err != nil {
				return &EdgeError{c.Source[i], c.Target[i], err}
			}
		}
		return nil
	})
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
		const run = mem.PrefetchRun / 2
		for i := lo; i < hi; i++ {
			for _, column := range columns {
				if i%run == 0 && i+5*run <= len(column) {
					mem.Prefetch(ranks, column[i+4*run:i+5*run])
				}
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
