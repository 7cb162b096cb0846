package shard

import (
	"context"
	"fmt"
)

// Group is a stable counting sort by key / size. Afterwards the positions of group g's keys are
// order[bounds[g]:bounds[g+1]].
func Group(ctx context.Context, keys []int32, size uint32, order, bounds []int64) error {
	return sortBy(ctx, len(keys), bounds, func(lo int, groups []uint32) {
		for i := range groups {
			groups[i] = uint32(keys[lo+i]) / size
		}
	}, func(lo int, places []int64) {
		for i, place := range places {
			order[place] = int64(lo + i)
		}
	})
}

// sortBy is a stable counting sort of n items into the groups that bounds marks off. It takes the
// items from lo on in batches: find gives their groups, and put is given their places.
func sortBy(ctx context.Context, n int, bounds []int64, find func(lo int, groups []uint32), put func(lo int, places []int64)) error {
	const batch = 1024
	buffer, places, next := make([]uint32, batch), make([]int64, batch), bounds[1:]
	clear(bounds)
	for lo := 0; lo < n && ctx.Err() == nil; lo += batch {
		groups := buffer[:min(batch, n-lo)]
		find(lo, groups)
		for _, group := range groups {
			if int(group) >= len(next) {
				return fmt.Errorf("a key is in group %d of %d", group, len(next))
			}
			next[group]++
		}
	}
	start := int64(0)
	for g, count := range next {
		next[g], start = start, start+count
	}
	for lo := 0; lo < n && ctx.Err() == nil; lo += batch {
		groups := buffer[:min(batch, n-lo)]
		find(lo, groups)
		for i, group := range groups {
			places[i] = next[group]
			next[group]++
		}
		put(lo, places[:len(groups)])
	}
	return ctx.Err()
}
