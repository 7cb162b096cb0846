package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// tile is a fixed random set of vertices.
type tile struct {
	first         int32 // row of the layout
	source, noise urn
	load          float64 // its expected share of the work, times the number of tiles
}

// urn is a distribution over a tile's members.
type urn struct {
	sample.Alias
	share float64 // the tile's part of the whole graph's weight
	top   float64 // the heaviest member's part of the tile's
}

// partCount is as high as leaves buckets and tiles of a useful size. No tile may hold much more
// than its share of the negatives, which a hub alone can do.
func partCount(noise []float64, roundLength int) int {
	const bucket, tile, most = 128, 64, 256
	hub := slices.Max(noise) / sum(noise)
	parts := min(math.Sqrt(float64(roundLength)/(2*bucket)), float64(len(noise))/(2*tile), 1/(4*hub), most)
	return max(1, int(parts)&^1)
}

func sum(values []float64) (total float64) {
	for _, x := range values {
		total += x
	}
	return total
}

// cutTiles deals the vertices into tiles at random, balancing the samples that will land on them.
func (t *trainer) cutTiles(ctx context.Context) error {
	n, count := len(t.Noise), 2*t.parts
	order, err1 := mem.Make[int32]("tiles", n)
	tables, err2 := mem.Make[uint32]("tiles", 2*n)
	tileOf, err3 := mem.Make[uint16]("tiles", n)
	load, err4 := mem.Make[float64]("tiles", n)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return err
	}
	defer mem.Release(order)
	defer mem.Release(load)
	defer mem.Release(tileOf)
	t.tiles = make([]tile, count)

	seed := sample.NewRand(t.seed)
	rng, total := rand.New(&seed), 0.0
	err := par.Ranges(par.WithThreads(ctx, 1), n, 1<<18, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			k := rng.IntN(v + 1)
			order[v], order[k] = order[k], int32(v)
			root := math.Cbrt(t.Noise[v]) // undoes the noise's power of 3/4
			load[v] = t.Noise[v] * root
			total += load[v]
		}
		return nil
	})
	if err != nil {
		return err
	}

	// Heavy vertices go first, each to the lightest tile. The rest fill the tiles up in turn.
	sizes, scale := make([]int, count), float64(count)/total
	place := func(v int32, k int) {
		tileOf[v] = uint16(k)
		sizes[k]++
		t.tiles[k].load += load[v] * scale
	}
	var heavy []int32
	light := slices.DeleteFunc(order, func(v int32) bool {
		if load[v]*scale > 1.0/32 {
			heavy = append(heavy, v)
			return true
		}
		return false
	})
	slices.SortStableFunc(heavy, func(a, b int32) int { return cmp.Compare(load[b], load[a]) })
	for _, v := range heavy {
		lightest := 0
		for k := range t.tiles {
			if t.tiles[k].load < t.tiles[lightest].load {
				lightest = k
			}
		}
		place(v, lightest)
	}
	level := waterLevel(t.tiles)
	k, room := -1, 0.0
	for _, v := range light {
		for room <= 0 && k < count-1 {
			k++
			room += max(0, level-t.tiles[k].load)
		}
		room -= load[v] * scale
		place(v, k)
	}

	if t.layout, err = newLayout(tileOf, sizes); err != nil {
		return err
	}
	for k, size := range sizes {
		tile, first := &t.tiles[k], int(t.ends[k])-size
		tile.first, tile.source.Alias, tile.noise.Alias = int32(first), tables[first:][:size], tables[n+first:][:size]
	}
	sources, noises := sum(t.Source), sum(t.Noise)
	return par.For(ctx, count, func(_, k int) error {
		tile := &t.tiles[k]
		members := t.vertex[tile.first:t.ends[k]]
		tile.source.fill(members, t.Source, sources)
		tile.noise.fill(members, t.Noise, noises)
		return nil
	})
}

// waterLevel is the load to which filling the lighter tiles uses up all the work.
func waterLevel(tiles []tile) float64 {
	lo, hi := 0.0, 1.0
	for range 30 {
		mid, used := (lo+hi)/2, 0.0
		for _, tile := range tiles {
			used += max(mid, tile.load)
		}
		if used < float64(len(tiles)) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return hi
}

func (u *urn) fill(members []int32, weights []float64, all float64) {
	own := make([]float64, len(members))
	for i, v := range members {
		own[i] = weights[v]
	}
	if total := sum(own); total > 0 {
		sample.Fill(u.Alias, own, make([]int64, len(own)))
		u.share, u.top = total/all, slices.Max(own)/total
	}
}
