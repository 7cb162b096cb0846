package train

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/sample"
)

// pair is one sample, as rows of the layout.
type pair = kernel.Pair

// pool is one round's samples, in buckets by source part and target tile.
type pool struct {
	parts [][2]int // each part's tiles
	walks [][2]int // the walks that start in each of them
	pairs []pair
	// The samples from part p into tile k are pairs[bounds[p][k]:bounds[p][k+1]].
	bounds [][]int32
}

func newPool(parts, length int) (pool, error) {
	p := pool{parts: make([][2]int, parts), walks: make([][2]int, parts), bounds: make([][]int32, parts)}
	for i := range p.bounds {
		p.bounds[i] = make([]int32, 2*parts+1)
	}
	var err error
	p.pairs, err = mem.Make[pair]("the sample pool", length)
	return p, err
}

func (p *pool) bucket(part, tile int) []pair {
	return p.pairs[p.bounds[part][tile]:p.bounds[part][tile+1]]
}

// deal pairs the tiles for a round and shares out its samples. It also resets the columns for
// the round before, which trains while this one is drawn.
func (t *trainer) deal(round int) {
	clear(t.columns)
	if round == t.rounds {
		return
	}
	p, seed := &t.pools[round%2], sample.NewRand(t.seed, round)
	rng := rand.New(&seed)
	for i, k := range rng.Perm(len(t.tiles)) {
		p.parts[i/2][i%2] = k
	}
	// A column cannot overtake, so those that hubs make slow go first, and overlap.
	excess := func(part [2]int) int {
		return int(4*max(1, t.tiles[part[0]].load) + 4*max(1, t.tiles[part[1]].load) + 0.5)
	}
	slices.SortStableFunc(p.parts, func(a, b [2]int) int { return cmp.Compare(excess(b), excess(a)) })

	// Systematic sampling gives every tile its expected number of walks, rounded up or down.
	all := (t.plan.Samples + int64(t.Depth) - 1) / int64(t.Depth)
	walks := float64(share(all, round+1, t.rounds) - share(all, round, t.rounds))
	reached, given := rng.Float64(), 0
	for i, part := range p.parts {
		p.bounds[i][0] = int32(given * t.Depth)
		for side, k := range part {
			reached += walks * t.tiles[k].source.share
			p.walks[i][side] = int(reached) - given
			given = int(reached)
		}
	}
}

// draw fills the buckets of one source part. Every step of a walk is a sample from its start.
func (t *trainer) draw(ctx context.Context, w *worker, round, part int) error {
	p, r := &t.pools[round%2], sample.NewRand(t.seed, round, part)
	n := (p.walks[part][0] + p.walks[part][1]) * t.Depth
	w.drawn, w.tiles = slices.Grow(w.drawn[:0], n)[:n], slices.Grow(w.tiles[:0], n)[:n]
	drawn, tiles, next := w.drawn, w.tiles, p.bounds[part][1:]
	clear(next)
	var rows, homes, ends [sample.Block]int32
	for side, k := range p.parts[part] {
		first, end := t.span(k)
		mem.PrefetchAll(t.tiles[k].source.Alias)
		mem.PrefetchAll(t.vertex[first:end])
		for left := p.walks[part][side]; left > 0; left -= sample.Block {
			if err := ctx.Err(); err != nil {
				return err
			}
			size := min(left, sample.Block)
			source, home, to := rows[:size], homes[:size], ends[:size]
			r = t.tiles[k].source.Draw(r, t.tiles[k].first, source)
			lookUp(home, source, t.vertex)
			t.walker.Expect(home)
			at := home
			for step := range t.Depth {
				r = t.walker.Step(r, home, at, to)
				mem.Prefetch(t.row, to)
				if step+1 < t.Depth {
					t.walker.Expect(to)
				}
				t.record(drawn[:size], tiles[:size], source, to, next)
				drawn, tiles, at = drawn[size:], tiles[size:], to
			}
		}
	}

	// A counting sort, in which bounds[k+1] runs from the start of bucket k to its end.
	start := p.bounds[part][0]
	for k, count := range next {
		next[k], start = start, start+count
	}
	clear(p.pairs[p.bounds[part][0]:start]) // fetches the lines in order, which is quicker
	scatter(p.pairs, w.drawn, w.tiles, next)
	return nil
}

// The loops of draw are functions, so that each has the registers to itself.

//go:noinline
func lookUp(out, keys, table []int32) {
	out = out[:len(keys)]
	for i, key := range keys {
		out[i] = table[key]
	}
}

// record notes samples from rows to vertices, and counts them by the tile of their target.
//
//go:noinline
func (l *layout) record(out []pair, tiles []uint16, sources, targets, counts []int32) {
	row, sources, targets := l.row, sources[:len(out)], targets[:len(out)]
	for i := range out {
		out[i] = pair{Source: sources[i], Target: row[targets[i]]}
	}
	l.findTiles(tiles, out)
	for _, k := range tiles {
		counts[k]++
	}
}

//go:noinline
func (l *layout) findTiles(tiles []uint16, samples []pair) {
	coarse, ends, shift, tiles := l.coarse, l.ends, l.shift&31, tiles[:len(samples)]
	for i, sample := range samples {
		k := coarse[sample.Target>>shift]
		for sample.Target >= ends[k] {
			k++
		}
		tiles[i] = k
	}
}

//go:noinline
func scatter(out, pairs []pair, tiles []uint16, next []int32) {
	pairs = pairs[:len(tiles)]
	for i, k := range tiles {
		at := next[k]
		out[at], next[k] = pairs[i], at+1
	}
}
