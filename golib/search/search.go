// Package search finds the rows that score highest for each of many queries. It is exact, and its
// scratch memory does not grow with the number of rows or of queries.
package search

import (
	"context"
	"fmt"
	"slices"

	"linevec/golib/kernel"
	"linevec/golib/par"
)

const (
	blockValues = 6144    // of a block of rows, which stays in the first-level cache
	groupValues = 1 << 15 // of a group of queries, which stays in the second
	groupHits   = 1 << 20 // that a worker keeps for a group, unless one query needs more
	taskWork    = 1 << 20 // multiplications, below which a span is not worth a task
	sharedWork  = 1 << 22 // and below which a search could end before another thread woke
)

// Results has K places for each query, best first. Among equal scores the lowest row is first.
// A place that no row could fill has row −1 and score −Inf.
type Results struct {
	K      int
	Rows   []int32
	Scores []float32
}

// Check reports results of the wrong size for that many queries.
func (r Results) Check(queries int) error {
	if r.K < 1 || len(r.Rows)/r.K != queries || len(r.Scores) != len(r.Rows) {
		return fmt.Errorf("k must be at least 1, with k places in the results for each query, got %d", r.K)
	}
	return nil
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

// CheckCandidates reports rows that are not distinct, ascending and below n.
func CheckCandidates(rows []int32, n int) error {
	for i := 1; i < len(rows); i++ {
		if rows[i] <= rows[i-1] {
			return fmt.Errorf("candidates must ascend, got %d after %d", rows[i], rows[i-1])
		}
	}
	return CheckRows(rows, n)
}

// Columns are two matrices side by side. Either may have no columns.
type Columns struct{ First, Second kernel.Matrix }

func (c *Columns) dim() int { return c.First.Dim + c.Second.Dim }

// Row returns v's columns, which are pieced together in scratch if need be.
func (c *Columns) Row(scratch []float32, v int) []float32 {
	switch {
	case c.Second.Dim == 0:
		return c.First.Row(v)
	case c.First.Dim == 0:
		return c.Second.Row(v)
	}
	n := copy(scratch, c.First.Row(v))
	return scratch[:n+copy(scratch[n:], c.Second.Row(v))]
}

// Search is a way to score rows. Its functions are called from many goroutines.
type Search struct {
	Kernel   *kernel.Kernel
	Rows     Columns
	From, To int     // the candidates are the rows from From up to To
	Among    []int32 // and, unless this is nil, in this ascending list

	Query func(i int, vector []float32) // writes the vector of query i
	Fill  func(b *Block)                // gives the candidates b.Of their Scale and Bias
	Skip  func(i, candidate int) bool   // called for a candidate that query i would keep
}

// Run fills the results of those queries for which wanted is true, or of all if it is nil. A
// candidate that scores −Inf or NaN is left out.
func (s Search) Run(ctx context.Context, wanted func(i int) bool, out Results) error {
	var places []int
	for i := range len(out.Rows) / out.K {
		if wanted == nil || wanted(i) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return nil
	}
	if s.Among != nil { // from here on, From and To are places in the list
		s.From, _ = slices.BinarySearch(s.Among, int32(s.From))
		s.To, _ = slices.BinarySearch(s.Among, int32(s.To))
	}
	if float64(len(places))*float64(s.To-s.From)*float64(s.Rows.dim()) < sharedWork {
		ctx = par.WithThreads(ctx, 1)
	}
	// Threads take a group of queries each. Where groups are too few, they share a group's rows.
	size, threads := max(1, min(groupValues/s.Rows.dim(), groupHits/out.K, 256)), par.Threads(ctx)
	groups := (len(places) + size - 1) / size
	if groups > threads {
		groups = (groups + threads - 1) / threads * threads
	}
	inner := par.WithThreads(ctx, (threads+groups-1)/groups)
	scanners := make([][]*scanner, min(threads, groups))
	defer func() {
		for _, w := range slices.Concat(scanners...) {
			if w != nil {
				spareBlocks.Put(w.block)
			}
		}
	}()
	return par.Ranges(ctx, len(places), (len(places)+groups-1)/groups, func(worker, lo, hi int) error {
		if scanners[worker] == nil {
			scanners[worker] = make([]*scanner, par.Threads(inner))
		}
		return s.runGroup(inner, scanners[worker], places[lo:hi], out)
	})
}

func (s *Search) runGroup(ctx context.Context, scanners []*scanner, places []int, out Results) error {
	vectors := make([]float32, len(places)*s.Rows.dim())
	for i, place := range places {
		s.Query(place, vectors[i*s.Rows.dim():][:s.Rows.dim()])
	}
	rows := 6 * min(max(blockValues/s.Rows.dim()/6, 1), kernel.MaxDots/6)
	span := rows * (1 + taskWork/(rows*len(vectors)))
	err := par.Ranges(ctx, s.To-s.From, span, func(worker, lo, hi int) error {
		if scanners[worker] == nil {
			scanners[worker] = &scanner{Search: s, k: out.K, block: newBlock(s.Kernel, s.Rows.dim(), rows)}
		}
		w := scanners[worker]
		for len(w.best) < len(places) {
			w.best = append(w.best, best{floor: nothing})
		}
		for ; lo < hi; lo += rows {
			w.scan(places, vectors, s.From+lo, min(rows, hi-lo))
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
