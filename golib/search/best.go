package search

import (
	"context"
	"math"
	"math/bits"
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
func flip(x uint32) uint32 { return x ^ ^uint32(int32(x)>>31)>>1 }

// best holds the k best hits so far, among others that wait to be thrown out in one go. For a
// large k that is several times quicker than a heap.
type best struct {
	floor float32 // the score to beat
	hits  []hit
}

func (b *best) trim(k int) {
	if len(b.hits) > k {
		place(b.hits, k-1)
		b.floor, b.hits = b.hits[k-1].score(), b.hits[:k]
	}
}

// drain appends the hits to a list, and starts again.
func (b *best) drain(list []hit) []hit {
	list = append(list, b.hits...)
	b.floor, b.hits = nothing, b.hits[:0]
	return list
}

// place puts the hit of rank i at hits[i], with the better ones before it.
func place(hits []hit, i int) {
	for len(hits) > 1 {
		switch at := partition(hits); {
		case at == i:
			return
		case at > i:
			hits = hits[:at]
		default:
			hits, i = hits[at+1:], i-at-1
		}
	}
}

// partition splits distinct hits round one of them, and returns its place. The loop has no branch,
// and the pivot is picked by a hash, so that no order of the input is slow.
func partition(hits []hit) int {
	last := len(hits) - 1
	pick, _ := bits.Mul64(uint64(hits[0]^hits[last]>>7)*0x9e3779b97f4a7c15, uint64(len(hits)))
	pivot, n := hits[pick], uint64(0)
	hits[pick] = hits[last]
	for i, h := range hits[:last] {
		hits[i], hits[n] = hits[n], h
		_, below := bits.Sub64(uint64(h), uint64(pivot), 0)
		n += below
	}
	hits[last], hits[n] = hits[n], pivot
	return int(n)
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

// sortFirst sorts as much as puts the first k hits in place.
func sortFirst(ctx context.Context, hits []hit, k int) error {
	for k > 0 && len(hits) > 8 {
		if len(hits) > 4096 && ctx.Err() != nil {
			return ctx.Err()
		}
		at := partition(hits)
		if err := sortFirst(ctx, hits[:at], k); err != nil {
			return err
		}
		hits, k = hits[at+1:], k-at-1
	}
	if k > 0 {
		slices.Sort(hits)
	}
	return nil
}
