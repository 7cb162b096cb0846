package train

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// layout is where the vertices' rows lie during training: tile after tile. A column then works
// on few pages, and two threads share no cache line.
type layout struct {
	vertex, row []int32 // inverse permutations
	ends        []int32 // of each tile's rows
	coarse      []uint16
	shift       uint // row r is in tile coarse[r>>shift] or a later one
}

// newLayout sorts the vertices by their tiles, of which there are count.
func newLayout(tileOf []uint16, count int) (l layout, err error) {
	n := len(tileOf)
	both, err := mem.Make[int32]("tiles", 2*n)
	if err != nil {
		return l, err
	}
	l = layout{vertex: both[:n], row: both[n:], ends: make([]int32, count+1)}
	for _, k := range tileOf {
		l.ends[k+1]++
	}
	for k := range count {
		l.ends[k+1] += l.ends[k]
	}
	l.ends = l.ends[:count] // so far each tile's start, which filling it moves to its end
	for v, k := range tileOf {
		l.vertex[l.ends[k]], l.row[v] = int32(v), l.ends[k]
		l.ends[k]++
	}
	l.shift = uint(max(0, bits.Len(uint(n/count))-6)) // some 50 to a tile, so that few hold a border
	for r := 0; r < n; r += 1 << l.shift {
		l.coarse = append(l.coarse, tileOf[l.vertex[r]])
	}
	return l, nil
}

// span returns the rows of tile k.
func (l *layout) span(k int) (first, end int32) {
	if k > 0 {
		first = l.ends[k-1]
	}
	return first, l.ends[k]
}

// adoptLayout moves each trainer's rows to its layout from a recorded one, which has the vertex
// of each row.
func adoptLayout(ctx context.Context, trainers []*trainer, recorded [][]int32) error {
	if len(recorded) != len(trainers) {
		return errOrder
	}
	sources := map[*trainer][]int32{}
	for i, t := range trainers {
		from := slices.Repeat([]int32{-1}, len(t.row))
		for old, v := range recorded[i] {
			if len(recorded[i]) != len(from) || uint(v) >= uint(len(from)) {
				return errOrder
			}
			from[t.row[v]] = int32(old)
		}
		if slices.Contains(from, -1) {
			return errOrder
		}
		sources[t] = from
	}
	return permuteAll(ctx, trainers, func(t *trainer) []int32 { return sources[t] })
}

var errOrder = errors.New("cannot resume: the recorded order of the rows is not one of this graph's vertices")

// enterLayout starts each trainer's rows in its layout, or moves them there.
func enterLayout(ctx context.Context, trainers []*trainer) error {
	var moved []*trainer
	for _, t := range trainers {
		if t.Start == nil {
			moved = append(moved, t)
			continue
		}
		err := par.Ranges(ctx, len(t.vertex), 512, func(_, lo, hi int) error {
			for r := lo; r < hi; r++ {
				t.Start(int(t.vertex[r]), t.U.Row(r), t.C.Row(r))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return permuteAll(ctx, moved, func(t *trainer) []int32 { return t.vertex })
}

// leaveLayout puts the rows back in the order of their vertices.
func leaveLayout(ctx context.Context, trainers []*trainer) error {
	return permuteAll(ctx, trainers, func(t *trainer) []int32 { return t.row })
}

func permuteAll(ctx context.Context, trainers []*trainer, from func(*trainer) []int32) error {
	return par.For(ctx, len(trainers), func(_, i int) error {
		t := trainers[i]
		if t.firstOrder() {
			return permute(ctx, from(t), t.U)
		}
		return permute(ctx, from(t), t.U, t.C)
	})
}
