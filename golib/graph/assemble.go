package graph

import (
	"cmp"
	"context"
	"slices"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// placed is a run and the way to its place in a graph: its entry i, in row v, goes to
// first + i + before[v], or to first + i if before is nil.
type placed struct {
	entries
	first  int64
	before []int64
}

// assemble turns sorted runs into a graph, and destroys them. Those of an undirected graph hold
// its lower triangle, which is mirrored here, so the two directions of an edge weigh the same.
func (s *sorter) assemble(ctx context.Context, runs []entries, directed bool, types Types) (*Graph, error) {
	weighted := slices.ContainsFunc(runs, func(e entries) bool {
		return slices.ContainsFunc(e.weights, func(w float32) bool { return w != 1 })
	})
	offsets, parts, err := s.rows(ctx, runs)
	if err != nil {
		return nil, err
	}
	var upper []int64
	if !directed {
		mirrored, err := s.sort(ctx, s.mirror(runs, weighted), byRow)
		if err != nil {
			return nil, err
		}
		var more []placed
		if upper, more, err = s.rows(ctx, mirrored); err != nil {
			return nil, err
		}
		defer mem.Release(upper)
		for i := range parts {
			parts[i].before = upper
		}
		for _, p := range more {
			parts = append(parts, placed{p.entries, p.first, offsets[1:]})
		}
		// In order of rows, the graph's pages are touched no faster than the runs' are released.
		slices.SortFunc(parts, func(a, b placed) int { return cmp.Compare(a.keys[0], b.keys[0]) })
	}

	size := 0
	for _, p := range parts {
		size += len(p.keys)
	}
	if err := checkRoom(8*size, true); err != nil {
		return nil, err
	}
	g := &Graph{Offsets: offsets, Targets: reserve[int32](size), Directed: directed, Types: types}
	if weighted {
		g.Weights = reserve[float32](size)
	}
	err = par.For(ctx, len(parts), func(_, i int) error {
		parts[i].write(g, s.bits)
		parts[i].release()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return g, par.Ranges(ctx, len(upper), batchSize, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			offsets[v] += upper[v]
		}
		return nil
	})
}

// rows returns the offsets of the matrix that runs make up, and each run's place in it.
func (s *sorter) rows(ctx context.Context, runs []entries) ([]int64, []placed, error) {
	offsets, err := mem.Make[int64]("the vertices", s.n+1)
	if err != nil {
		return nil, nil, err
	}
	parts := make([]placed, len(runs))
	first := int64(0)
	for i, e := range runs {
		parts[i] = placed{entries: e, first: first}
		first += int64(len(e.keys))
	}
	return offsets, parts, par.For(ctx, len(runs), func(_, i int) error {
		// A run sets the ends of the rows from its first up to the next run's first.
		keys, bits, stop := runs[i].keys, s.bits&63, s.n
		if i+1 < len(runs) {
			stop = int(runs[i+1].keys[0] >> bits)
		}
		start, end := int(keys[0]>>bits), parts[i].first
		ends := offsets[start+1 : stop+1]
		for k, key := range keys {
			if v := int(key>>bits) - start; v < len(ends) {
				ends[v] = end + int64(k) + 1
			}
		}
		for v := range ends {
			end = max(end, ends[v])
			ends[v] = end
		}
		return nil
	})
}

// mirror feeds the transpose of runs, without its diagonal.
func (s *sorter) mirror(runs []entries, weighted bool) feed {
	in := feed{tasks: len(runs), weighted: weighted}
	for _, e := range runs {
		in.size += len(e.keys)
	}
	in.load = func(i int, buf *entries) (entries, error) {
		e, bits := runs[i], s.bits&63
		out, kept := buf.resize(len(e.keys), weighted && e.weights != nil), 0
		for k, key := range e.keys {
			if row, column := key>>bits, key&(1<<bits-1); row != column {
				out.keys[kept] = column<<bits | row
				if out.weights != nil {
					out.weights[kept] = e.weights[k]
				}
				kept++
			}
		}
		return out.slice(0, kept), nil
	}
	return in
}

func (p placed) write(g *Graph, bits uint) {
	bits &= 63
	targets, weights := g.Targets, g.Weights
	for i, key := range p.keys {
		at := p.first + int64(i)
		if p.before != nil {
			at += p.before[key>>bits]
		}
		targets[at] = int32(key & (1<<bits - 1))
		if weights != nil {
			weights[at] = 1
			if p.weights != nil {
				weights[at] = p.weights[i]
			}
		}
	}
}
