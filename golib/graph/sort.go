package graph

import (
	"context"
	"math/bits"
	"slices"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// Every graph is built by one stable radix sort of its entries. They are split by their leading
// bits into buckets, and large buckets again, until each is a run that sorts in cache. A hub's row
// is split like anything else. Each split releases its input while it fills its output, so the
// entries are in memory about once.
const (
	batchSize = 1 << 16 // entries in a task
	runSize   = 1 << 15 // entries that a split aims to leave in a bucket
	runLimit  = 1 << 18 // entries past which a bucket is split again
	splitBits = 8       // more buckets would hold too many half-written huge pages
)

// feed supplies entries in tasks. Each is loaded twice, and must give the same entries each time.
type feed struct {
	tasks    int
	size     int // at most this many entries
	weighted bool
	load     func(task int, buf *entries) (entries, error)
	done     func(task int) // if not nil, called after the last load
}

// order is what a sort has to do.
type order int

const (
	byEntry order = iota // sort by row and column, and add up repeats
	byRow                // the entries are distinct, and each row's already come in order
)

// sorter holds the state of one build.
type sorter struct {
	n       int
	bits    uint      // of a vertex
	workers []scratch // one for each thread
}

type scratch struct {
	buf  entries
	held []entries // to release at the end
}

func newSorter(ctx context.Context, n int) *sorter {
	return &sorter{n, uint(bits.Len(uint(max(n, 1) - 1))), make([]scratch, par.Threads(ctx))}
}

func (s *sorter) release() {
	for _, w := range s.workers {
		w.buf.release()
		for _, e := range w.held {
			e.release()
		}
	}
}

// sort returns the entries of in as consecutive runs, none empty and none above runLimit.
func (s *sorter) sort(ctx context.Context, in feed, how order) ([]entries, error) {
	return s.sortBelow(ctx, in, how, 2*s.bits)
}

// sortBelow sorts entries whose keys differ only below bit high.
func (s *sorter) sortBelow(ctx context.Context, in feed, how order, high uint) ([]entries, error) {
	low := uint(0)
	if how == byRow {
		low = s.bits
	}
	width := min(uint(bits.Len(uint(in.size/runSize))), splitBits, high-low)
	high -= width
	buckets, err := s.split(ctx, in, high, width)
	if err != nil {
		return nil, err
	}
	runs := make([][]entries, len(buckets))
	finish := func(ctx context.Context, s *sorter, i int) (err error) {
		e := buckets[i]
		if len(e.keys) > runLimit && high > low {
			runs[i], err = s.sortBelow(ctx, e.feed(), how, high)
			return err
		}
		e.sort(low, high, &s.workers[0].buf)
		if how == byEntry {
			e, err = e.merge(s.bits)
		}
		for lo := 0; lo < len(e.keys); lo += runLimit {
			runs[i] = append(runs[i], e.slice(lo, min(lo+runLimit, len(e.keys))))
		}
		return err
	}
	// A bucket goes to one thread, unless it is so large that the others would wait for it.
	shared := max(runLimit, in.size/(4*len(s.workers)))
	alone := par.WithThreads(ctx, 1)
	errs := make([]error, len(buckets))
	err = par.For(ctx, len(buckets), func(worker, i int) error {
		if len(buckets[i].keys) <= shared {
			errs[i] = finish(alone, &sorter{s.n, s.bits, s.workers[worker : worker+1]}, i)
		}
		return nil
	})
	for i := 0; i < len(buckets) && err == nil; i++ {
		if err = errs[i]; len(buckets[i].keys) > shared {
			err = finish(ctx, s, i)
		}
	}
	return slices.Concat(runs...), err
}

// feed supplies e, and destroys it.
func (e entries) feed() feed {
	batch := func(i int) entries { return e.slice(i*batchSize, min((i+1)*batchSize, len(e.keys))) }
	return feed{
		tasks: (len(e.keys) + batchSize - 1) / batchSize, size: len(e.keys), weighted: e.weights != nil,
		load: func(i int, _ *entries) (entries, error) { return batch(i), nil },
		done: func(i int) { batch(i).release() },
	}
}

// split deals entries into buckets by the width bits from shift up, keeping their order.
func (s *sorter) split(ctx context.Context, in feed, shift, width uint) ([]entries, error) {
	buckets, mask := make([]entries, 1<<width), uint64(1)<<width-1
	places, err := mem.Make[int]("sorting the edges", in.tasks<<width)
	if err != nil {
		return nil, err
	}
	err = par.For(ctx, in.tasks, func(worker, task int) error {
		e, err := in.load(task, &s.workers[worker].buf)
		var counts [1 << splitBits]int
		for _, key := range e.keys {
			counts[uint8(key>>(shift&63)&mask)]++
		}
		copy(places[task<<width:], counts[:len(buckets)])
		return err
	})
	if err != nil {
		return nil, err
	}
	starts := make([]int, len(buckets)+1)
	for i, count := range places {
		starts[i&int(mask)+1] += count
	}
	for b := range buckets {
		starts[b+1] += starts[b]
	}
	next := slices.Clone(starts)
	for i, count := range places {
		places[i] = next[i&int(mask)]
		next[i&int(mask)] += count
	}

	size := starts[len(buckets)]
	if err := checkEntries(size, in.weighted, in.done != nil); err != nil {
		return nil, err
	}
	all := entries{keys: reserve[uint64](size)}
	if in.weighted {
		all.weights = reserve[float32](size)
	}
	s.workers[0].held = append(s.workers[0].held, all)
	for b := range buckets {
		buckets[b] = all.slice(starts[b], starts[b+1])
	}
	return buckets, par.For(ctx, in.tasks, func(worker, task int) error {
		e, err := in.load(task, &s.workers[worker].buf)
		scatter(all, e, places[task<<width:][:len(buckets)], shift, mask)
		if in.done != nil {
			in.done(task)
		}
		return err
	})
}
