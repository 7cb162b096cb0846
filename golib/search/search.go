// Package search finds the rows that score highest for each of many queries. It is exact, and its
// scratch memory does not grow with the number of rows or of queries.
package search

import (
	"context"
	"fmt"
	"math"

	"linevec/golib/kernel"
	"linevec/golib/par"
)

const (
	blockValues = 6144    // of a block of rows, which stays in the first-level cache
	groupValues = 1 << 15 // of a group of queries, which stays in the second
	groupHits   = 1 << 20 // that a worker keeps for a group, unless one query needs more
	taskWork    = 1 << 20 // multiplications, below which a span is not worth a task
)

// Results has K places for each query, best first. Among equal scores the lowest row is first.
// A place that no row could fill has row −1 and score −Inf.
type Results struct {
	K      int
	Rows   []int32
	Scores []float32
}

// Check reports a query outside the n rows, or results of the wrong size.
func (r Results) Check(queries []int32, n int) error {
	if r.K < 1 || len(r.Rows)/r.K != len(queries) || len(r.Scores) != len(r.Rows) {
		return fmt.Errorf("k must be at least 1, with k places in the results for each query, got %d", r.K)
	}
	return CheckRows(queries, n)
}

// CheckRows reports the first row that is not one of n.
func CheckRows(rows []int32, n int) error {
	for i, v := range rows {
		if v < 0 || int(v) >= n {
			return fmt.Errorf("rows must be from 0 to %d, got %d at position %d", n-1, v, i)
		}
	}
	return nil
}

// Block is some consecutive candidates. Candidate i scores query·Rows[i]·Scale[i] + Bias[i],
// with each operation rounded.
type Block struct {
	Rows        []*float32
	Scale, Bias []float32 // 1 and 0 unless set
	Scratch     []float32 // room for the rows, where they must be pieced together
	Dotter      *kernel.Dotter
}

// Search is a way to score rows. Its functions are called from many goroutines.
type Search struct {
	Kernel *kernel.Kernel
	Dim    int
	From   int // the candidates are the rows from From up to To
	To     int

	Query func(v int, vector []float32) // writes the vector that row v asks with
	Fill  func(b *Block, first int)     // describes the candidates from first on
	Skip  func(v, candidate int) bool   // nil, or called for a candidate that would be kept
}

// Run fills the results of those queries for which wanted is true. The query itself is left
// out, as is a candidate that scores −Inf or NaN.
func (s *Search) Run(ctx context.Context, queries []int32, wanted func(v int) bool, out Results) error {
	var places []int
	for i, v := range queries {
		if wanted(int(v)) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return nil
	}
	// Threads take a group of queries each. Where groups are too few, they share a group's rows.
	size, threads := max(1, min(groupValues/s.Dim, groupHits/out.K, 256)), par.Threads(ctx)
	groups := (len(places) + size - 1) / size
	if groups > threads {
		groups = (groups + threads - 1) / threads * threads
	}
	inner := par.WithThreads(ctx, (threads+groups-1)/groups)
	scanners := make([][]*scanner, min(threads, groups))
	return par.Ranges(ctx, len(places), (len(places)+groups-1)/groups, func(worker, lo, hi int) error {
		if scanners[worker] == nil {
			scanners[worker] = make([]*scanner, par.Threads(inner))
		}
		return s.runGroup(inner, scanners[worker], queries, places[lo:hi], out)
	})
}

func (s *Search) runGroup(ctx context.Context, scanners []*scanner, queries []int32, places []int, out Results) error {
	askers, vectors := make([]int, len(places)), make([]float32, len(places)*s.Dim)
	for i, place := range places {
		askers[i] = int(queries[place])
		s.Query(askers[i], vectors[i*s.Dim:][:s.Dim])
	}
	rows := 6 * min(max(blockValues/s.Dim/6, 1), kernel.MaxDots/6)
	span := rows * (1 + taskWork/(rows*len(vectors)))
	err := par.Ranges(ctx, s.To-s.From, span, func(worker, lo, hi int) error {
		if scanners[worker] == nil {
			scanners[worker] = s.newScanner(rows, out.K)
		}
		w := scanners[worker]
		for len(w.best) < len(askers) {
			w.best = append(w.best, best{floor: nothing})
		}
		for ; lo < hi; lo += rows {
			w.scan(askers, vectors, s.From+lo, min(rows, hi-lo))
		}
		return nil
	})
	var hits []hit
	for i := 0; i < len(places) && err == nil; i++ {
		hits = hits[:0]
		for _, w := range scanners {
			if w != nil && i < len(w.best) {
				hits = w.best[i].drain(hits)
			}
		}
		at := places[i] * out.K
		err = rank(ctx, hits, out.Rows[at:][:out.K], out.Scores[at:][:out.K])
	}
	return err
}

// scanner is one worker's state. It meets rows in ascending order, so a tie never displaces.
type scanner struct {
	*Search
	k      int
	block  Block
	passed *[512]uint16
	best   []best // for each query of the group
}

func (s *Search) newScanner(rows, k int) *scanner {
	b := Block{
		Rows: make([]*float32, rows), Scale: make([]float32, rows), Bias: make([]float32, rows),
		Scratch: make([]float32, rows*s.Dim), Dotter: s.Kernel.NewDotter(s.Dim),
	}
	for i := range b.Scale {
		b.Scale[i] = 1
	}
	return &scanner{Search: s, block: b, k: k, passed: new([512]uint16)}
}

func (w *scanner) scan(askers []int, vectors []float32, first, rows int) {
	b := &w.block
	b.Rows, b.Scale, b.Bias = b.Rows[:rows], b.Scale[:rows], b.Bias[:rows]
	w.Fill(b, first)
	for i := 0; i < len(askers); i += 2 {
		var next *float32
		if i+1 < len(askers) {
			next = &vectors[(i+1)*w.Dim]
		}
		dots, more := b.Dotter.Cross(&vectors[i*w.Dim], next, b.Rows)
		w.offer(&w.best[i], askers[i], first, dots)
		if next != nil {
			w.offer(&w.best[i+1], askers[i+1], first, more)
		}
	}
}

func (w *scanner) offer(best *best, asker, first int, dots []float32) {
	scale, bias := w.block.Scale, w.block.Bias
	for _, i := range above(w.passed, dots, scale, bias, best.floor) {
		if v := first + int(i); v != asker && (w.Skip == nil || !w.Skip(asker, v)) {
			best.hits = append(best.hits, newHit(float32(dots[i]*scale[i])+bias[i], v))
		}
	}
	if len(best.hits) >= 2*w.k {
		best.trim(w.k)
	}
}

// above lists the scores over the floor. It is kept apart so that its loop stays in registers.
//
//go:noinline
func above(list *[512]uint16, dots, scale, bias []float32, floor float32) []uint16 {
	scale, bias, n := scale[:len(dots)], bias[:len(dots)], uint(0)
	for i, dot := range dots {
		if float32(dot*scale[i])+bias[i] > floor {
			list[n%512] = uint16(i)
			n++
		}
	}
	return list[:n]
}

var nothing = float32(math.Inf(-1))
