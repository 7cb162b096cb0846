package shard

import (
	"context"
	"errors"
	"fmt"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// Row r of shard s is the vertex s·Rows + r of the whole graph. A walk is some such vertices: its
// start, where it is now, and then spares. At a dead end a walk goes on from its start, which is in
// another shard by then; so where there are dead ends it sets out with a spare first step for each
// later hop.

// Hop is one step of a leg's walks, for the order with that index. Number 0 sets out.
type Hop struct{ Index, Leg, Number int }

// Width is the number of values in a walk after the hop.
func (s Shard) Width(h Hop) int {
	if s.Directed && h.Index == 1 {
		return 1 + s.Depth[h.Index] - h.Number
	}
	return 2
}

// starts calls visit with each row and the number of walks that start there. Systematic sampling
// gives every vertex its expected number, rounded up or down.
func (s Shard) starts(h Hop, visit func(v, count int)) {
	r, walks := sample.NewRand(s.Seed, walkKey, h.Index, h.Leg), s.entries(s.Schedule(), h.Leg)/float64(s.Depth[h.Index])
	reached, given := uniform(&r), 0
	for v := range s.Rows {
		reached += walks * s.Chance(h.Index, v)
		visit(v, int(reached)-given)
		given = int(reached)
	}
}

// Starting is the number of a leg's walks that set out from the shard.
func (s Shard) Starting(h Hop) (walks int) {
	s.starts(h, func(_, count int) { walks += count })
	return walks
}

// Walk moves the walks that are in the shard along its joined edges, by the tables from Join. On the first
// hop there are none yet. It writes them to out by the shard that they reach: those for shard k
// are the walks from bounds[k] up to bounds[k+1].
func (s Shard) Walk(ctx context.Context, h Hop, edges *graph.Graph, tables sample.Alias, walks, out []int32, bounds []int64) (err error) {
	width, first := s.Width(h), int32(s.Index*s.Rows)
	n, before := len(out)/width, s.Width(Hop{h.Index, h.Leg, h.Number - 1})
	walker := sample.WalkerOf(edges, tables)
	r := sample.NewRand(s.Seed, walkKey, h.Index, h.Leg, h.Number)
	step := func(column, from int) error {
		return move(ctx, edges, walker, r.Uint64(), first, walks, before, column, from)
	}
	switch {
	case h.Number == 0 && n == s.Starting(h):
		before = width
		if walks, err = mem.Make[int32]("walks", len(out)); err != nil {
			return err
		}
		defer mem.Release(walks)
		at := 0
		s.starts(h, func(v, count int) {
			for end := at + count*width; at < end; at++ {
				walks[at] = first + int32(v)
			}
		})
		for column := 1; column < width; column++ {
			err = errors.Join(err, step(column, 0))
		}
	case h.Number > 0 && len(walks) == n*before:
		err = step(1, 1)
	default:
		err = fmt.Errorf("hop %d cannot have %d walks", h.Number, n)
	}
	if err != nil {
		return err
	}
	size := uint32(s.Rows)
	return sortBy(ctx, n, bounds, func(lo int, keys []uint32) {
		for i := range keys {
			keys[i] = uint32(walks[(lo+i)*before+1]) / size
		}
	}, func(lo int, places []int64) {
		for i, place := range places {
			from, to := walks[(lo+i)*before:], out[int(place)*width:][:width]
			for k := range to {
				to[k] = from[k]
			}
		}
	})
}

// move sets one column of the walks to a neighbour of the vertex in another, drawn by weight. At a
// dead end it takes the walk's last value.
func move(ctx context.Context, edges *graph.Graph, walker *sample.Walker, seed uint64, first int32, walks []int32, width, column, from int) error {
	return par.Ranges(ctx, len(walks)/width, 64*sample.Block, func(_, lo, hi int) error {
		r := sample.NewRand(seed, lo)
		var rows, reached [sample.Block]int32
		var places [sample.Block]int
		for ; lo < hi; lo += sample.Block {
			at := rows[:min(sample.Block, hi-lo)]
			for i := range at {
				if at[i] = walks[(lo+i)*width+from] - first; uint(at[i]) >= uint(edges.Len()) {
					return fmt.Errorf("a walk is at row %d of %d", at[i], edges.Len())
				}
			}
			walker.Expect(at)
			n := 0
			for i, v := range at {
				walk := (lo + i) * width
				walks[walk+column] = walks[walk+width-1]
				at[n], places[n] = v, walk+column
				n += int(min(edges.Offsets[v+1]-edges.Offsets[v], 1))
			}
			r = walker.Step(r, at[:n], at[:n], reached[:n])
			for i, place := range places[:n] {
				walks[place] = reached[i]
			}
		}
		return nil
	})
}

// Collect turns the walks that passed through the shard, as pairs of a start and a vertex here,
// into the blocks that reach it from every shard, one after another: offsets has a place for each
// vertex of the whole graph.
func (s Shard) Collect(ctx context.Context, pairs []int32, offsets []int64, targets []int32) error {
	first := int32(s.Index * s.Rows)
	return sortBy(ctx, len(targets), offsets, func(lo int, keys []uint32) {
		for i := range keys {
			keys[i] = uint32(pairs[2*(lo+i)])
		}
	}, func(lo int, places []int64) {
		for i, place := range places {
			targets[place] = pairs[2*(lo+i)+1] - first
		}
	})
}

// Join lays the blocks that leave a shard side by side in out, whose targets are then vertices of
// the whole graph. If the blocks have weights, it fills a table for drawing by them for each row.
func Join(ctx context.Context, blocks []*graph.Graph, out *graph.Graph, tables sample.Alias) error {
	clear(out.Offsets)
	for _, block := range blocks {
		for v, offset := range block.Offsets {
			out.Offsets[v] += offset
		}
	}
	return out.Spans(ctx, 1<<16, func(_, lo, hi int) error {
		var row []float32
		var scratch []int64
		for v := lo; v < hi; v++ {
			at := out.Offsets[v]
			row = row[:0]
			for k, block := range blocks {
				targets, weights := block.Row(v)
				row = append(row, weights...)
				for _, t := range targets {
					out.Targets[at], at = t+int32(k*out.Len()), at+1
				}
			}
			if len(row) > 0 {
				scratch = sample.Fill(tables[out.Offsets[v]:at], row, scratch)
			}
		}
		return nil
	})
}
