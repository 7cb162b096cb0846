package search

import (
	"context"
	"math"
	"slices"
)

// hit is a score and a row in one number, which is lower for the better of two.
type hit uint64

func newHit(score float32, row int) hit {
	return hit(flip(math.Float32bits(score+0)))<<32 | hit(row) // adding 0 turns −0 into 0
}

func (h hit) score() float32 { return math.Float32frombits(flip(uint32(h >> 32))) }
func (h hit) row() int32     { return int32(h) }

// flip maps a float's bits to an integer that falls as the float rises, and back.
func flip(bits uint32) uint32 { return bits ^ ^uint32(int32(bits)>>31)>>1 }

// best keeps the k best hits so far. Once there are k they form a heap, with the worst on top.
type best struct {
	floor float32 // the score to beat
	k     int
	hits  []hit
}

func newBest(k int) best { return best{floor: nothing, k: k} }

func (b *best) add(h hit) {
	if len(b.hits) == b.k {
		b.sink(0, h)
	} else if b.hits = append(b.hits, h); len(b.hits) < b.k {
		return
	} else {
		for i := b.k/2 - 1; i >= 0; i-- {
			b.sink(i, b.hits[i])
		}
	}
	b.floor = b.hits[0].score()
}

// sink puts h in place i of the heap, or as far below as it belongs.
func (b *best) sink(i int, h hit) {
	hits := b.hits
	for child := 2*i + 1; child < len(hits); i, child = child, 2*child+1 {
		var right int
		if hits[min(child+1, len(hits)-1)] > hits[child] {
			right = 1 // without a branch, which would be a coin toss
		}
		if child += right; hits[child] < h {
			break
		}
		hits[i] = hits[child]
	}
	hits[i] = h
}

// drain appends the hits to a list, and starts again.
func (b *best) drain(list []hit) []hit {
	list = append(list, b.hits...)
	b.floor, b.hits = nothing, b.hits[:0]
	return list
}

// rank writes out the best of the hits, in order.
func rank(ctx context.Context, hits []hit, rows []int32, scores []float32) error {
	if err := sortFirst(ctx, hits, len(rows)); err != nil {
		return err
	}
	for i := range rows {
		if rows[i], scores[i] = -1, nothing; i < len(hits) {
			rows[i], scores[i] = hits[i].row(), hits[i].score()
		}
	}
	return nil
}

// sortFirst sorts as much as puts the first k hits in place. It splits a long list by its values'
// range, so that it can be cancelled between the pieces.
func sortFirst(ctx context.Context, hits []hit, k int) error {
	if err := ctx.Err(); err != nil || k <= 0 {
		return err
	}
	if len(hits) <= 1<<17 {
		slices.Sort(hits)
		return nil
	}
	low := slices.Min(hits)
	middle, n := low+(slices.Max(hits)-low)/2, 0
	for i, h := range hits {
		if h <= middle {
			hits[i], hits[n] = hits[n], h
			n++
		}
	}
	if err := sortFirst(ctx, hits[:n], k); err != nil {
		return err
	}
	return sortFirst(ctx, hits[n:], k-n)
}
