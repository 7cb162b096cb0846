package graph

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// Edges is a list of edges between numbered vertices. Repeats add their weights, and an edge of
// weight zero is left out.
type Edges struct {
	Source, Target []int32
	Weight         []float32 // nil when all are 1
}

func (e Edges) check() error {
	if len(e.Target) != len(e.Source) {
		return fmt.Errorf("there must be as many targets as sources, got %d and %d", len(e.Target), len(e.Source))
	}
	if e.Weight != nil && len(e.Weight) != len(e.Source) {
		return fmt.Errorf("there must be as many weights as edges, got %d and %d", len(e.Weight), len(e.Source))
	}
	return nil
}

// appendBatches cuts e into tasks.
func (e Edges) appendBatches(batches []Edges) []Edges {
	for lo := 0; lo < len(e.Source); lo += batchSize {
		hi := min(lo+batchSize, len(e.Source))
		batches = append(batches, Edges{e.Source[lo:hi], e.Target[lo:hi], cut(e.Weight, lo, hi)})
	}
	return batches
}

// FromEdges builds a graph of n vertices, and leaves edges untouched. In an undirected graph the
// edge (a, b) repeats (b, a).
func FromEdges(ctx context.Context, n int, edges Edges, directed bool) (*Graph, error) {
	if err := edges.check(); err != nil {
		return nil, err
	}
	return edgeList{batches: edges.appendBatches(nil), sources: n, targets: n, directed: directed}.build(ctx)
}

// slabSize is the most edges in one of a Builder's arrays, a multiple of batchSize.
const slabSize = 1 << 21

// Builder gathers edges whose number, and whose vertices, are not known in advance. It holds 8
// bytes an edge, or 12 with weights, and gives them back as the graph takes shape. It is not safe
// for concurrent use.
type Builder struct {
	directed bool
	slabs    []Edges // all but the last are full
}

// NewBuilder returns an empty Builder.
func NewBuilder(directed bool) *Builder { return &Builder{directed: directed} }

// Add copies edges. Their vertices and weights are checked when the graph is built.
func (b *Builder) Add(ctx context.Context, edges Edges) error {
	if err := edges.check(); err != nil {
		return err
	}
	for done := 0; done < len(edges.Source); {
		slab, err := b.room(len(edges.Source)-done, edges.Weight != nil)
		if err != nil {
			return err
		}
		at := len(slab.Source)
		count := min(len(edges.Source)-done, cap(slab.Source)-at)
		source, target := slab.Source[:at+count], slab.Target[:at+count]
		err = par.Ranges(ctx, count, batchSize, func(_, lo, hi int) error {
			copy(source[at+lo:], edges.Source[done+lo:done+hi])
			copy(target[at+lo:], edges.Target[done+lo:done+hi])
			copyWeights(cut(slab.Weight, at+lo, at+hi), cut(edges.Weight, done+lo, done+hi))
			return nil
		})
		if err != nil {
			return err
		}
		slab.Source, slab.Target = source, target
		done += count
	}
	return nil
}

// room returns the slab to fill next. A slab's weights, if any, have the length of its capacity.
func (b *Builder) room(want int, weighted bool) (*Edges, error) {
	var slab *Edges
	size := 0
	if len(b.slabs) > 0 {
		slab = &b.slabs[len(b.slabs)-1]
		size = cap(slab.Source)
	}
	if slab == nil || len(slab.Source) == size {
		size = min(max(4*size, want), slabSize)
		if err := checkEntries(size, weighted, false); err != nil {
			return nil, err
		}
		ends := reserve[int32](2 * size)
		b.slabs = append(b.slabs, Edges{Source: ends[:0:size], Target: ends[size:size]})
		slab = &b.slabs[len(b.slabs)-1]
	}
	if weighted && slab.Weight == nil {
		slab.Weight = reserve[float32](size)
		copyWeights(slab.Weight[:len(slab.Source)], nil)
	}
	return slab, nil
}

// Build returns the graph of n vertices, as FromEdges would, and empties the Builder.
func (b *Builder) Build(ctx context.Context, n int) (*Graph, error) {
	return b.build(ctx, edgeList{sources: n, targets: n})
}

// BuildBipartite is Build for edges whose sources and targets are each numbered from 0. In the
// graph, the targets follow the sources.
func (b *Builder) BuildBipartite(ctx context.Context, sources, targets int) (*Graph, error) {
	return b.build(ctx, edgeList{sources: sources, targets: targets, shift: sources, types: Sides(sources, targets)})
}

func (b *Builder) build(ctx context.Context, list edgeList) (*Graph, error) {
	list.directed, list.owned = b.directed, true
	for _, slab := range b.slabs {
		list.batches = slab.appendBatches(list.batches)
	}
	b.slabs = nil
	return list.build(ctx)
}

// edgeList is the input of a build.
type edgeList struct {
	batches          []Edges
	sources, targets int // the bounds of each column
	shift            int // added to the targets
	types            Types
	directed         bool
	owned            bool // the batches may be destroyed
}

func (l edgeList) build(ctx context.Context) (*Graph, error) {
	n := l.shift + l.targets
	if l.sources < 0 || l.targets < 0 || n < 0 || n > MaxVertices {
		return nil, fmt.Errorf("a graph has 0 to %d vertices, got %d", MaxVertices, n)
	}
	s := newSorter(ctx, n)
	defer s.release()
	spans := make([]weightSpan, len(l.batches))
	in := feed{tasks: len(l.batches)}
	in.load = func(i int, buf *entries) (entries, error) { return l.load(i, s.bits, buf, &spans[i]) }
	for _, e := range l.batches {
		in.size += len(e.Source)
		in.weighted = in.weighted || e.Weight != nil
	}
	if l.owned {
		in.done = func(i int) {
			mem.Release(l.batches[i].Source)
			mem.Release(l.batches[i].Target)
			mem.Release(l.batches[i].Weight)
		}
	}
	var runs []entries
	var err error
	if l.directed && !l.owned && l.inOrder(ctx) {
		runs, err = in.loadAll(ctx)
	} else {
		runs, err = s.sort(ctx, in, byEntry)
	}
	if err != nil {
		return nil, err
	}
	if err := checkSpans(spans); err != nil {
		return nil, err
	}
	return s.assemble(ctx, runs, l.directed, l.types)
}

// inOrder says whether the edges are sorted and distinct already, as a sparse matrix's are.
func (l *edgeList) inOrder(ctx context.Context) bool {
	key := func(e Edges, k int) int64 { return int64(e.Source[k])<<32 + int64(e.Target[k]) }
	return par.For(ctx, len(l.batches), func(_, i int) error {
		e, last := l.batches[i], int64(-1)
		if i > 0 {
			last = key(l.batches[i-1], len(l.batches[i-1].Source)-1)
		}
		for k := range e.Source {
			if key(e, k) <= last {
				return errors.ErrUnsupported
			}
			last = key(e, k)
		}
		return nil
	}) == nil
}

// loadAll makes a run of each task's entries, as they are.
func (in feed) loadAll(ctx context.Context) ([]entries, error) {
	if err := checkEntries(in.size, in.weighted, false); err != nil {
		return nil, err
	}
	runs := make([]entries, in.tasks)
	err := par.For(ctx, in.tasks, func(_, i int) (err error) {
		runs[i], err = in.load(i, new(entries))
		return err
	})
	return slices.DeleteFunc(runs, func(e entries) bool { return len(e.keys) == 0 }), err
}

// load checks batch i and returns its entries; of an undirected edge, the one below the diagonal.
func (l *edgeList) load(i int, bits uint, buf *entries, span *weightSpan) (entries, error) {
	e := l.batches[i]
	out := buf.resize(len(e.Source), e.Weight != nil)
	keys, targets := out.keys[:len(e.Source)], e.Target[:len(e.Source)]
	rows, columns, shift, directed := uint32(l.sources), uint32(l.targets), uint64(l.shift), l.directed
	for k, s := range e.Source {
		t := targets[k]
		if uint32(s) >= rows || uint32(t) >= columns {
			return out, l.fault(i, k, fmt.Errorf("sources must be 0 to %d and targets 0 to %d", l.sources-1, l.targets-1))
		}
		a, b := uint64(s), uint64(t)+shift
		keys[k] = a<<(bits&63) | b
		if !directed {
			keys[k] = max(keys[k], b<<(bits&63)|a)
		}
	}
	if e.Weight == nil {
		*span = weightSpan{math.Float32bits(1), math.Float32bits(1)}
		return out, nil
	}
	kept, least, most := 0, uint32(math.MaxUint32), uint32(0)
	for k, w := range e.Weight {
		if w > 0 && w <= math.MaxFloat32 {
			keys[kept], out.weights[kept] = keys[k], w
			least, most = min(least, math.Float32bits(w)), max(most, math.Float32bits(w))
			kept++
		} else if w != 0 {
			return out, l.fault(i, k, weightError(w))
		}
	}
	*span = weightSpan{least, most}
	return out.slice(0, kept), nil
}

// fault names edge k of batch i in an error.
func (l *edgeList) fault(i, k int, err error) error {
	position := k
	for _, e := range l.batches[:i] {
		position += len(e.Source)
	}
	return fmt.Errorf("edge %d, from vertex %d to %d: %w", position, l.batches[i].Source[k], l.batches[i].Target[k], err)
}
