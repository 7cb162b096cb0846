package line

import (
	"context"
	"math"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
	"linevec/golib/smooth"
	"linevec/golib/train"
)

// finishing lists the stages that make the embedding from the vertex vectors.
func (o Options) finishing(cut Cut) []Stage {
	if !o.smooths() {
		return []Stage{local("join the orders", "vertex", "embedding", joinOrders)}
	}
	stages := []Stage{
		reduction("sum the directions", "vertex degree", "centreSum", sumDirections),
		local("find the centre", "centreSum", "whitening", findCentre),
		local("weigh the neighbours", "degree", "factor", weighNeighbours),
	}
	var passes []Stage
	done := 0
	for index, width := range o.Widths() {
		if width == 0 {
			continue
		}
		centre := local("centre", "vertex whitening", "embedding", centreRows(index))
		if o.Smoothing[index] > 0 {
			centre = centre.savedWith(done + 1)
		}
		stages = append(stages, centre)
		for range o.Smoothing[index] {
			done++
			passes = append(passes,
				sweep("average the neighbours", "embedding factor"+o.balanced(cut), "means totals", average(index)).undirected().savedWith(done),
				local("turn towards them", "", "embedding means totals", turnRows(index, done)).savedWith(done),
			)
		}
	}
	return append(append(stages, passes...),
		reduction("sum the moment", "embedding degree", "moment", sumMoment),
		local("whiten", "", "embedding whitening moment", whiten),
	)
}

// joinOrders is all that follows training where there is no smoothing.
func joinOrders(ctx context.Context, s *Shard) error {
	if &s.Embedding[0] == &s.Vertex[0] {
		return nil
	}
	mem.Huge(s.Embedding)
	halves := s.halves()
	length := float32(math.Sqrt(1 / float64(len(halves))))
	for _, h := range halves {
		err := s.turnEach(ctx, h, func(rows *smooth.Rows, v int) {
			if s.Normalize {
				rows.Resize(h.embedding.Row(v), h.u.Row(v), length)
			} else {
				copy(h.embedding.Row(v), h.u.Row(v))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// turnEach is eachRow for work on one order's columns.
func (s *Shard) turnEach(ctx context.Context, h half, do func(rows *smooth.Rows, v int)) error {
	return par.Ranges(ctx, s.Rows, 4*rowsPerTask, func(_, lo, hi int) error {
		rows := smooth.NewRows(s.kernel, h.u.Dim)
		for v := lo; v < hi; v++ {
			do(rows, v)
		}
		return nil
	})
}

// surveyed is the number of rows, over all shards, from which the centre and the moment are taken.
const surveyed = 8192

// survey returns the shard's vertices that have an edge, or a seeded sample of them.
func (s *Shard) survey() (rows []int) {
	r, seen, most := sample.NewRand(s.Seed, -3), 0, surveyed/s.Shards
	for v, degree := range s.Degree {
		if degree == 0 {
			continue
		}
		if seen++; len(rows) < most {
			rows = append(rows, v)
		} else if k := r.Uint64() % uint64(seen); k < uint64(most) {
			rows[k] = v
		}
	}
	return rows
}

// sumDirections adds up the surveyed rows, with each order at unit length, and last their number.
func sumDirections(_ context.Context, s *Shard) error {
	rows := s.survey()
	for _, h := range s.halves() {
		resizer, unit := smooth.NewRows(s.kernel, h.u.Dim), make([]float32, h.u.Dim)
		sum := s.centreSum[h.index*s.Widths()[0]:][:len(unit)]
		for _, v := range rows {
			resizer.Resize(unit, h.u.Row(v), 1)
			for i, x := range unit {
				sum[i] += float64(x)
			}
		}
	}
	s.centreSum[s.Dim] = float64(len(rows))
	return nil
}

// findCentre counts in one more row of zeros, so that the rows of a tiny graph, which may all be
// alike, do not vanish.
func findCentre(_ context.Context, s *Shard) error {
	for i, sum := range s.centreSum[:s.Dim] {
		s.Whitening[i] = float32(sum / (s.centreSum[s.Dim] + 1))
	}
	return nil
}

func weighNeighbours(ctx context.Context, s *Shard) error {
	return s.eachRow(ctx, valuesPerTask, func(v int) { s.factor[v] = s.neighbourFactor(int32(v), s.Mixed) })
}

// neighbourFactor is what v counts for in its neighbours' means. Among several relations the hubs
// are categories, which say the most about their members, and so are not damped.
func (m *Model) neighbourFactor(v int32, mixed bool) float32 {
	if mixed {
		return 1
	}
	return float32(damp(float64(m.Degree[v]), m.Damping))
}

func centreRows(index int) func(context.Context, *Shard) error {
	return func(ctx context.Context, s *Shard) error {
		mem.Huge(s.Embedding)
		h := s.half(index)
		centre := s.centre(h)
		return s.turnEach(ctx, h, func(rows *smooth.Rows, v int) { rows.Centre(h.embedding.Row(v), h.u.Row(v), centre) })
	}
}

func (s *Shard) meansOf(index int) train.Matrix {
	width := s.Widths()[index]
	return train.Matrix{Data: s.means, Stride: width, Dim: width}
}

func average(index int) func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	return func(ctx context.Context, from, to *Shard, block *graph.Graph) error {
		return smooth.Average(ctx, from.kernel, block, from.reweigh(0, to, block), to.half(index).embedding, to.factor, from.meansOf(index), from.totals)
	}
}

// turnRows ends a pass of smoothing, which brings those of both orders to the given number.
func turnRows(index, passes int) func(context.Context, *Shard) error {
	return func(ctx context.Context, s *Shard) error {
		h, means := s.half(index), s.meansOf(index)
		err := s.turnEach(ctx, h, func(rows *smooth.Rows, v int) {
			if s.totals[v] > 0 {
				rows.TurnTowards(h.embedding.Row(v), means.Row(v))
				s.totals[v] = 0
			}
		})
		if err != nil || s.checkpointer == nil {
			return err
		}
		return s.checkpointer.afterPass(ctx, passes)
	}
}

func sumMoment(ctx context.Context, s *Shard) error {
	return smooth.AddMoment(ctx, s.kernel, s.matrix(s.moment), s.matrix(s.Embedding), s.survey())
}

// shrinkage sets how far whitening goes. Vectors that were trained with an offset gain from more,
// except those of several relations.
func (o Options) shrinkage(mixed bool) float32 {
	if o.Offset > 0 && !mixed {
		return 0.2
	}
	return 0.1
}

func whiten(ctx context.Context, s *Shard) error {
	if err := smooth.FindWhitening(ctx, s.kernel, s.matrix(s.moment), s.whitening(), s.shrinkage(s.Mixed)); err != nil {
		return err
	}
	// A task has enough rows to repay reading W, and few enough to stop soon.
	perTask, whiteners := min(max(1<<24/(s.Dim*s.Dim), 96), rowsPerTask, s.Rows), make([]*smooth.Whitener, par.Threads(ctx))
	return par.Ranges(ctx, s.Rows, perTask, func(worker, lo, hi int) error {
		if whiteners[worker] == nil {
			whiteners[worker] = smooth.NewWhitener(s.kernel, s.whitening(), perTask)
		}
		whiteners[worker].Apply(s.Embedding[lo*s.Dim:hi*s.Dim], s.Normalize)
		return nil
	})
}
