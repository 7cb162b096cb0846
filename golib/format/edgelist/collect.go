package edgelist

import (
	"context"
	"errors"
	"fmt"
	"math/bits"

	"linevec/golib/graph"
	"linevec/golib/names"
)

// A collector numbers the ids of edges as they arrive, and builds their graph.
type collector struct {
	sides    []*names.Table // of sources, then of targets if they are apart
	edges    *graph.Builder
	counting bool        // whether to keep seen
	seen     [2][]uint64 // a bit for each vertex that has been a source, and a target
}

func newCollector(directed, bipartite, counting bool) *collector {
	c := &collector{sides: []*names.Table{{}}, edges: graph.NewBuilder(directed), counting: counting}
	if bipartite {
		c.sides = append(c.sides, &names.Table{})
	}
	return c
}

// find looks up the ids that are known. It may run beside number.
func (c *collector) find(sources, targets *names.Batch) {
	c.sides[0].Find(sources)
	c.sides[len(c.sides)-1].Find(targets)
}

// number gives a row to each id that find left out.
func (c *collector) number(ctx context.Context, sources, targets *names.Batch) error {
	if len(c.sides) == 2 {
		return errors.Join(c.sides[0].Add(ctx, sources), c.sides[1].Add(ctx, targets))
	}
	if err := c.sides[0].Add(ctx, sources, targets); err != nil || !c.counting {
		return err
	}
	for end, rows := range [][]int32{sources.Rows, targets.Rows} {
		seen := append(c.seen[end], make([]uint64, c.sides[0].Len()/64+1-len(c.seen[end]))...)
		for _, v := range rows {
			seen[v>>6] |= 1 << (v & 63)
		}
		c.seen[end] = seen
	}
	return nil
}

// sharedIDs is the note on ids that were merged, though nothing said that they are one kind of thing.
func (c *collector) sharedIDs() string {
	n := 0
	for i, word := range c.seen[0] {
		n += bits.OnesCount64(word & c.seen[1][i])
	}
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("; ids in both columns: %d (if those are different things, use bipartite=True or --bipartite)", n)
}

func (c *collector) sizes() (sources, targets int) {
	return c.sides[0].Len(), c.sides[len(c.sides)-1].Len()
}

// build empties the collector.
func (c *collector) build(ctx context.Context, ids names.IDs, sources, targets int) (file *File, err error) {
	file = &File{IDs: ids}
	bipartite := len(c.sides) == 2
	c.sides = nil // frees the tables before memory peaks
	if bipartite {
		file.Graph, err = c.edges.BuildBipartite(ctx, sources, targets)
	} else {
		file.Graph, err = c.edges.Build(ctx, sources)
	}
	return file, err
}

// nameEdge puts the ids of an edge in place of its vertices' numbers.
func nameEdge(err error, ids names.IDs) error {
	if fault, ok := errors.AsType[*graph.EdgeError](err); ok {
		return fmt.Errorf("the edge from %.40q to %.40q: %w", ids.At(int(fault.Source)), ids.At(int(fault.Target)), fault.Err)
	}
	return err
}
