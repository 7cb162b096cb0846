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

// cutTiles deals the vertices into tiles, and fills the urns of each.
func (t *trainer) cutTiles(ctx context.Context) (err error) {
	var loads []float64
	if t.layout, loads, err = dealTiles(ctx, t.Noise, 2*t.parts, t.seed); err != nil {
		return err
	}
	n := len(t.Noise)
	tables, err := mem.Make[uint32]("tiles", 2*n)
	if err != nil {
		return err
	}
	t.tiles = make([]tile, len(loads))
	sources, noises := sum(t.Source), sum(t.Noise)
	return par.For(ctx, len(t.tiles), func(_, k int) error {
		first, end := t.span(k)
		members := t.vertex[first:end]
		t.tiles[k] = tile{
			first: first, load: loads[k],
			source: newUrn(tables[first:end], members, t.Source, sources),
			noise:  newUrn(tables[n:][first:end], members, t.Noise, noises),
		}
		return nil
	})
}

func newUrn(table sample.Alias, members []int32, weights []float64, all float64) urn {
	own := make([]float64, len(members))
	for i, v := range members {
		own[i] = weights[v]
	}
	total := sum(own)
	if total == 0 {
		return urn{Alias: table}
	}
	sample.Fill(table, own, make([]int64, len(own)))
	return urn{table, total / all, slices.Max(own) / total}
}

func sum(values []float64) (total float64) {
	for _, x := range values {
		total += x
	}
	return total
}

// heavyShare is the part of a tile's load above which a vertex is placed with care.
const heavyShare = 1.0 / 32

// dealTiles deals the vertices into tiles at random, balancing the samples that will land on them.
// It returns each tile's load too. RecoverOrder depends on its exact result.
func dealTiles(ctx context.Context, noise []float64, count int, seed uint64) (layout, []float64, error) {
	order, err1 := mem.Make[int32]("tiles", len(noise))
	tileOf, err2 := mem.Make[uint16]("tiles", len(noise))
	degree, err3 := mem.Make[float64]("tiles", len(noise))
	defer mem.Release(order)
	defer mem.Release(degree)
	defer mem.Release(tileOf)
	if err := errors.Join(err1, err2, err3); err != nil {
		return layout{}, nil, err
	}
	source := sample.NewRand(seed)
	rng := rand.New(&source)
	steps := []func(v int){
		func(v int) {
			k := rng.IntN(v + 1)
			order[v], order[k] = order[k], int32(v)
		},
		func(v int) { degree[v] = noise[v] * math.Cbrt(noise[v]) }, // undoes the noise's power of 3/4
	}
	err := par.For(ctx, len(steps), func(_, step int) error {
		return par.Ranges(par.WithThreads(ctx, 1), len(noise), 1<<18, func(_, lo, hi int) error {
			for v := lo; v < hi; v++ {
				steps[step](v)
			}
			return nil
		})
	})
	if err != nil {
		return layout{}, nil, err
	}

	// Heavy vertices go first, each to the lightest tile. The rest fill the tiles up in turn.
	loads, scale := make([]float64, count), float64(count)/sum(degree)
	place := func(v int32, k int) {
		tileOf[v] = uint16(k)
		loads[k] += degree[v] * scale
	}
	var heavy []int32
	eachVertex(order, degree, func(v int32) {
		if degree[v]*scale > heavyShare {
			heavy = append(heavy, v)
		}
	})
	slices.SortStableFunc(heavy, func(a, b int32) int { return cmp.Compare(degree[b], degree[a]) })
	for _, v := range heavy {
		place(v, slices.Index(loads, slices.Min(loads)))
	}
	level := waterLevel(loads)
	k, room := -1, 0.0
	eachVertex(order, degree, func(v int32) {
		if degree[v]*scale > heavyShare {
			return
		}
		for room <= 0 && k < count-1 {
			k++
			room += max(0, level-loads[k])
		}
		room -= degree[v] * scale
		place(v, k)
	})
	l, err := newLayout(tileOf, count)
	return l, loads, err
}

// eachVertex calls do in the given order, and prefetches the degrees that it will read.
func eachVertex(order []int32, degree []float64, do func(v int32)) {
	for run := range slices.Chunk(order, 8*mem.PrefetchRun) {
		mem.Prefetch(degree, run)
		for _, v := range run {
			do(v)
		}
	}
}

// waterLevel is the load to which filling the lighter tiles uses up all the work.
func waterLevel(loads []float64) float64 {
	lo, hi := 0.0, 1.0
	for range 30 {
		mid, used := (lo+hi)/2, 0.0
		for _, load := range loads {
			used += max(mid, load)
		}
		if used < float64(len(loads)) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return hi
}
