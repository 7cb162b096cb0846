package shard

import (
	"context"
	"fmt"

	"linevec/golib/graph"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// Step moves each walk from the row at[i] to one of its targets, to[i], drawn by weight. The
// targets may be in any shard. A walk at a dead end leaves to[i] as it was.
func Step(ctx context.Context, rows *graph.Graph, seed uint64, at, to []int32) error {
	walker, err := sample.NewWalker(ctx, rows, nil)
	if err != nil {
		return err
	}
	defer walker.Release()
	return par.Ranges(ctx, len(at), 64*sample.Block, func(_, lo, hi int) error {
		r := sample.NewRand(seed, lo)
		var from, reached [sample.Block]int32
		var places [sample.Block]int
		for lo < hi {
			n := 0
			for ; n < sample.Block && lo < hi; lo++ {
				v := at[lo]
				if uint(v) >= uint(rows.Len()) {
					return fmt.Errorf("a walk is at row %d of %d", v, rows.Len())
				}
				from[n], places[n] = v, lo
				n += int(min(rows.Offsets[v+1]-rows.Offsets[v], 1))
			}
			r = walker.Step(r, from[:n], from[:n], reached[:n])
			for i, place := range places[:n] {
				to[place] = reached[i]
			}
		}
		return nil
	})
}

// Group is a stable counting sort by key / size. Afterwards the positions of group g's keys are
// order[bounds[g]:bounds[g+1]].
func Group(ctx context.Context, keys []int32, size uint32, order, bounds []int64) error {
	ctx, next := par.WithThreads(ctx, 1), bounds[1:]
	clear(bounds)
	err := par.Ranges(ctx, len(keys), 1<<18, func(_, lo, hi int) error {
		for _, key := range keys[lo:hi] {
			group := uint32(key) / size
			if key < 0 || int(group) >= len(next) {
				return fmt.Errorf("key %d is in none of %d groups of %d", key, len(next), size)
			}
			next[group]++
		}
		return nil
	})
	if err != nil {
		return err
	}
	start := int64(0)
	for g, count := range next {
		next[g], start = start, start+count
	}
	return par.Ranges(ctx, len(keys), 1<<18, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			group := uint32(keys[i]) / size
			order[next[group]] = int64(i)
			next[group]++
		}
		return nil
	})
}
