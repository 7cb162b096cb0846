package text

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

const (
	// removed is the vertex of a word that is too rare.
	removed = -2
	// segmentSize is the least number of words that are counted at a time.
	segmentSize = 1 << 25
	// taskSize is about the number of additions in one task.
	taskSize = 1 << 19
	// stride is the number of words that a serial loop takes between looks at its context.
	stride = 1 << 20
)

// countPairs builds the graph of n vertices, a segment of the text at a time. Each word's row is
// summed in a dense array from the places where the word occurs, so pairs are never listed,
// hashed or sorted.
func countPairs(ctx context.Context, words *spool, vertices []int32, n, window, least int) (*graph.Graph, error) {
	offsets, err := mem.Make[int64]("the graph", n+1)
	if err != nil {
		return nil, err
	}
	g, s := &graph.Graph{Offsets: offsets}, &segment{window: window}
	for at := int64(0); at < words.len(); {
		// Segments grow with the graph, so copying it for each adds only a constant factor.
		size := min(int64(min(max(least, len(g.Targets)/2), 1<<30)), words.len()-at)
		if err := s.load(ctx, words, at, int(size), vertices); err != nil {
			return nil, err
		}
		if err := s.index(ctx, n); err != nil {
			return nil, err
		}
		if err := s.addTo(ctx, g); err != nil {
			return nil, err
		}
		at += size
	}
	mem.Release(s.words)
	if !slices.ContainsFunc(g.Weights, func(w float32) bool { return w != 1 }) {
		g.Weights = nil
	}
	return g, nil
}

// segment is a stretch of the text.
type segment struct {
	window int
	words  []int32 // vertices and gaps
	fresh  int     // the words before this end the previous segment, which counted their own pairs

	starts, places []int32 // vertex v occurs at places[starts[v]:starts[v+1]]
}

// load moves on to the next size words of the spool.
func (s *segment) load(ctx context.Context, from *spool, at int64, size int, vertices []int32) error {
	s.fresh = 0
	for s.fresh < min(s.window, len(s.words)) && s.words[len(s.words)-1-s.fresh] != gap {
		s.fresh++
	}
	words, err := mem.Make[int32]("the text", s.fresh+size)
	if err != nil {
		return err
	}
	n := copy(words, s.words[len(s.words)-s.fresh:])
	mem.Release(s.words)
	for done := 0; done < size; done += stride {
		if err := ctx.Err(); err != nil {
			return err
		}
		part := words[n : n+min(stride, size-done)]
		if err := from.read(part, at+int64(done)); err != nil {
			return err
		}
		for _, word := range part {
			if word != gap {
				word = vertices[word]
			}
			if words[n] = word; word != removed {
				n++
			}
		}
	}
	s.words = words[:n]
	return nil
}

// index finds the places of each vertex, by a counting sort.
func (s *segment) index(ctx context.Context, n int) error {
	starts, err := mem.Make[int32]("the text", n+2)
	if err != nil {
		return err
	}
	places, err := mem.Make[int32]("the text", len(s.words))
	if err != nil {
		return err
	}
	// Gaps sort first, as vertex -1.
	for _, v := range s.words {
		starts[v+2]++
	}
	for v := range n + 1 {
		starts[v+1] += starts[v]
	}
	for at, v := range s.words {
		if at%stride == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		places[starts[v+1]] = int32(at)
		starts[v+1]++
	}
	s.starts, s.places = starts, places
	return nil
}

// rows are the entries of consecutive vertices.
type rows struct {
	targets []int32
	weights []float32
}

// addTo adds the segment's pairs to g.
func (s *segment) addTo(ctx context.Context, g *graph.Graph) error {
	n := g.Len()
	cuts, work := []int{0}, int64(0)
	for v := range n {
		work += 2*int64(s.window)*int64(s.starts[v+1]-s.starts[v]) + g.Offsets[v+1] - g.Offsets[v] + 1
		if work >= taskSize || v == n-1 {
			cuts, work = append(cuts, v+1), 0
		}
	}
	offsets, err := mem.Make[int64]("the graph", n+1)
	if err != nil {
		return err
	}
	parts, counters := make([]rows, len(cuts)-1), make([]*counter, par.Threads(ctx))
	var done atomic.Int64
	err = par.For(ctx, len(parts), func(worker, i int) (err error) {
		if counters[worker] == nil {
			if counters[worker], err = newCounter(n); err != nil {
				return err
			}
		}
		c := counters[worker]
		c.targets, c.weights = c.targets[:0], c.weights[:0]
		for v := cuts[i]; v < cuts[i+1]; v++ {
			if err := c.count(ctx, s, v); err != nil {
				return err
			}
			offsets[v+1] = int64(c.emit(g.Row(v)))
		}
		// Parts are too small for mem to check one by one.
		if size := int64(len(c.targets)); done.Add(size)%(1<<22) < size {
			if err := mem.Check("the word pairs", 8<<23); err != nil {
				return err
			}
		}
		parts[i] = rows{slices.Clone(c.targets), slices.Clone(c.weights)}
		return nil
	})
	if err != nil {
		return err
	}
	mem.Release(s.places)
	mem.Release(g.Targets)
	mem.Release(g.Weights)

	for v := range n {
		offsets[v+1] += offsets[v]
	}
	g.Offsets = offsets
	if g.Targets, err = mem.Make[int32]("the word pairs", int(offsets[n])); err != nil {
		return err
	}
	if g.Weights, err = mem.Make[float32]("the word pairs", int(offsets[n])); err != nil {
		return err
	}
	return par.For(ctx, len(parts), func(_, i int) error {
		copy(g.Targets[offsets[cuts[i]]:], parts[i].targets)
		copy(g.Weights[offsets[cuts[i]]:], parts[i].weights)
		mem.Release(parts[i].targets)
		mem.Release(parts[i].weights)
		return nil
	})
}

// counter sums one row at a time.
type counter struct {
	sums    []int64  // by vertex; zero between rows
	touched []int32  // the vertices whose sum is not zero
	marks   []uint64 // a bit a vertex; zero between rows
	rows             // emitted so far
}

func newCounter(n int) (*counter, error) {
	if err := mem.Check("the word pairs", 13*float64(n)); err != nil {
		return nil, err
	}
	return &counter{sums: make([]int64, n), touched: make([]int32, 0, n+1), marks: make([]uint64, n/64+1)}, nil
}

// count sums the neighbours of v in the segment.
func (c *counter) count(ctx context.Context, s *segment, v int) error {
	const group = 32
	words, sums, touched, n := s.words, c.sums, c.touched[:cap(c.touched)], 0
	add := func(t int32) {
		// Written so that it compiles without a branch, which would be hard to predict.
		sum, first := sums[t], 0
		if sum == 0 {
			first = 1
		}
		sums[t], touched[n] = sum+1, t
		n += first
	}
	places := s.places[s.starts[v]:s.starts[v+1]]
	for lo := 0; lo < len(places); lo += group {
		if lo%(64*group) == 0 && lo > 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		near := places[lo:min(lo+group, len(places))]
		for _, at := range near { // fetches the windows, so that their cache misses overlap
			atomic.LoadInt32(&words[max(int(at)-s.window, 0)])
			atomic.LoadInt32(&words[min(int(at)+s.window, len(words)-1)])
		}
		for _, place := range near {
			at := int(place)
			for _, t := range words[max(at+1, s.fresh):min(at+1+s.window, len(words))] {
				if t == gap {
					break
				}
				add(t)
			}
			for i := at - 1; at >= s.fresh && i >= max(at-s.window, 0) && words[i] != gap; i-- {
				add(words[i])
			}
		}
	}
	sums[v] /= 2 // a pair of the word with itself was seen from both ends
	c.touched = touched[:n]
	return nil
}

// emit appends the sums, added to the row so far, and returns their number.
func (c *counter) emit(targets []int32, weights []float32) int {
	for i, t := range targets {
		if c.sums[t] == 0 {
			c.touched = append(c.touched, t)
		}
		c.sums[t] += int64(weights[i])
	}
	order := c.touched
	if 16*len(order) < len(c.marks) {
		slices.Sort(order)
	} else {
		for _, t := range order {
			c.marks[t>>6] |= 1 << (t & 63)
		}
		order = order[:0]
		for i, marks := range c.marks {
			for c.marks[i] = 0; marks != 0; marks &= marks - 1 {
				order = append(order, int32(i<<6|bits.TrailingZeros64(marks)))
			}
		}
	}
	c.targets = append(c.targets, order...)
	for _, t := range order {
		c.weights = append(c.weights, float32(c.sums[t]))
		c.sums[t] = 0
	}
	return len(order)
}
