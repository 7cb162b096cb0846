package line

import (
	"context"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/par"
	"linevec/golib/smooth"
)

// A vertex is idle in an order if training never moved it, as happens to a sink in the second.
// Idle vertices get the weighted mean of their neighbours' vectors, a layer at a time, working
// outwards from the trained ones. Shard.factor is 0 while a vertex is idle and 1 otherwise, and
// Shard.pending counts the vertices that are idle and those that the last layer filled.

// collapsed is a length below which a vector is taken to have vanished.
const collapsed = 1e-15

func (o Options) fillingIdle(cut Cut) (stages []Stage) {
	for index, width := range o.Widths() {
		if width > 0 && o.Samples > 0 {
			stages = append(stages,
				reduction("find idle vertices", "degree", "pending vertex factor", findIdle(index)).savedWith(1),
				sweep("average for idle vertices", "factor"+o.balanced(cut), "vertex totals", averageForIdle(index)).undirected().while("pending").savedWith(1),
				reduction("settle a layer", "", "pending factor totals", settleLayer).while("pending"),
			)
		}
	}
	return stages
}

func findIdle(index int) func(context.Context, *Shard) error {
	return func(ctx context.Context, s *Shard) error {
		h := s.half(index)
		err := s.eachRow(ctx, 8*rowsPerTask, func(v int) {
			var first [4]float32
			row, start := h.u.Row(v), first[:min(h.u.Dim, len(first))]
			// A lone self-loop is its own negative, which in the first order shrinks it to nothing.
			if s.Degree[v] > 0 && smooth.Length(row[:len(start)]) < collapsed {
				s.startRow(h, v, row)
			}
			s.startRow(h, v, start)
			if s.factor[v] = 1; slices.Equal(start, row[:len(start)]) {
				s.factor[v] = 0
			}
		})
		s.layer = nil
		s.pending[0], s.pending[1] = float64(len(s.idleRows())), 1
		return err
	}
}

// idleRows are the vertices that the next sweep has to look at.
func (s *Shard) idleRows() (rows []int32) {
	if s.layer != nil {
		return s.layer
	}
	for v, trained := range s.factor {
		if trained == 0 {
			rows = append(rows, int32(v))
		}
	}
	return rows
}

func averageForIdle(index int) func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	return func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
		idle, u := from.idleRows(), from.half(index).u
		return par.Ranges(ctx, len(idle), rowsPerTask, func(_, lo, hi int) error {
			a := smooth.NewAverager(from.kernel, to.half(index).u, to.factor)
			a.Reweigh = from.reweigh(0, to, block)
			for _, v := range idle[lo:hi] {
				from.totals[v] = a.AddRow(u.Row(int(v)), from.totals[v], block, int(v))
			}
			return nil
		})
	}
}

// settleLayer counts the vertices that the sweep reached as trained.
func settleLayer(_ context.Context, s *Shard) error {
	idle := s.idleRows()
	var filled []int32
	for _, v := range idle {
		if s.totals[v] > 0 {
			filled, s.factor[v], s.totals[v] = append(filled, v), 1, 0
		}
	}
	s.pending[0], s.pending[1] = float64(len(idle)-len(filled)), float64(len(filled))
	if s.undirected == nil {
		return nil
	}
	// With the whole graph at hand the next layer is known, so a long chain takes linear time.
	s.layer = []int32{}
	for _, v := range filled {
		targets, _ := s.undirected.Row(int(v))
		for _, t := range targets {
			if s.factor[t] == 0 {
				s.layer = append(s.layer, t)
			}
		}
	}
	slices.Sort(s.layer)
	s.layer = slices.Compact(s.layer)
	s.pending[0] = float64(len(s.layer))
	return nil
}
