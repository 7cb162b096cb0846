package line

import (
	"context"
	"errors"
	"fmt"
	"math"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
	"linevec/golib/smooth"
	"linevec/golib/train"
)

// Train is Fit into matrices that the caller owns. The options are resolved, and g is checked.
// After an error the matrices hold nothing of use.
func (m *Model) Train(ctx context.Context, g *graph.Graph) error {
	if err := m.Check(); err != nil {
		return err
	}
	if g.Len() != m.Len() || len(g.Targets) == 0 {
		return fmt.Errorf("the graph must have an edge and the model's %d vertices", m.Len())
	}
	g, err := m.mixed(ctx, g)
	if err != nil {
		return err
	}
	s, err := wholeShard(m, g)
	if err != nil {
		return err
	}
	return s.runWhole(ctx, m.Stages(s.Cut))
}

// training lists the stages that move the vectors u and c.
func (o Options) training(cut Cut) []Stage {
	check := local("check for divergence", "vertex context", "", checkBounded).savedWith(1)
	run := local("train", "degree source1 source2 noise"+o.balanced(cut), "vertex context", trainWhole)
	run.Kind = Training
	return []Stage{run, check}
}

// Plan is what the orders have in common, for the whole of training.
func (s *Shard) Plan() train.Plan {
	return train.Plan{Samples: s.Samples, Negative: s.Negative, Sharing: s.Sharing, Seed: s.Seed, Kernel: s.kernel}
}

// Objective is that of one order, by its index in the options, on the edges from s to another
// shard. Its Source is for all of the edges that leave s, of which the block may be only a part.
func (s *Shard) Objective(index int, to *Shard, block *graph.Graph) train.Objective {
	return train.Objective{
		Graph: block, U: s.half(index).u, C: to.half(index).c, Source: s.source[index], Noise: to.noise,
		Depth: s.Depth[index], Rate: s.Rate[index], Offset: s.Offset, Decay: s.Decay,
		Reweigh: s.reweigh(index, to, block),
	}
}

// trainWhole starts the rows of a whole graph, or takes them from a checkpoint, and trains them.
func trainWhole(ctx context.Context, s *Shard) (err error) {
	var objectives []train.Objective
	cold := !s.Warm && s.Samples > 0 // so rows can start where training wants them
	for _, h := range s.halves() {
		g, err := s.edges(ctx, h.index == 0)
		if err != nil {
			return err
		}
		o := s.Objective(h.index, s, g)
		if cold {
			o.Start = func(v int, u, c []float32) { s.startVertex(h, v, u, c) }
		}
		objectives = append(objectives, o)
	}
	plan := s.Plan()
	mem.Huge(s.Vertex)
	mem.Huge(s.Context)
	if s.Checkpoint.Path != "" {
		if err := s.resume(ctx, &plan, objectives); err != nil {
			return err
		}
	}
	if s.smoothed > 0 {
		s.Loss = plan.From.Curve
		return nil
	}
	if plan.Seed = s.Seed; plan.From.Round == 0 && !cold {
		if err := start(ctx, s); err != nil {
			return err
		}
	}
	s.Loss, err = train.Run(ctx, plan, objectives...)
	return err
}

// start starts every vertex that a warm start does not bring.
func start(ctx context.Context, s *Shard) error {
	halves := s.halves()
	return s.eachRow(ctx, rowsPerTask, func(v int) {
		for _, h := range halves {
			if !s.Warm || s.Degree[v] == 0 || smooth.Length(h.u.Row(v)) == 0 {
				s.startVertex(h, v, h.u.Row(v), h.c.Row(v))
			}
		}
	})
}

// startVertex draws u and zeroes c. An isolated vertex is all zeros.
func (s *Shard) startVertex(h half, v int, u, c []float32) {
	if clear(c); s.Degree[v] > 0 {
		s.startRow(h, v, u)
	} else {
		clear(u)
	}
}

// startRow fills row with the first of the values that vertex v starts from. They are uniform in
// ±0.5/d, as in the reference. With an offset they grow sooner from ±min(4·rate, 0.75)/√d, which
// is still small enough for that rate to overwrite.
func (s *Shard) startRow(h half, v int, row []float32) {
	r, scale := sample.NewRand(s.Seed, -1-h.index, v), 1/float32(h.u.Dim)/(1<<32)
	if s.Offset > 0 {
		scale *= float32(2 * min(4*s.Rate[h.index], 0.75) * math.Sqrt(float64(h.u.Dim)))
	}
	var x uint64
	for ; len(row) > 1; row = row[2:] {
		r, x = r.Next()
		row[0], row[1] = float32(int32(x)|1)*scale, float32(int32(x>>32)|1)*scale
	}
	if _, x = r.Next(); len(row) > 0 {
		row[0] = float32(int32(x)|1) * scale
	}
}

// longest is a length that only a vector which has diverged reaches.
const longest = 1e4

// checkBounded catches a divergence that the sampled loss missed.
func checkBounded(ctx context.Context, s *Shard) error {
	return errors.Join(s.bounded(ctx, s.Vertex), s.bounded(ctx, s.Context))
}

func (s *Shard) bounded(ctx context.Context, matrix []float32) error {
	dim, dotters := len(matrix)/s.Len(), make([]*kernel.Dotter, par.Threads(ctx))
	return par.Ranges(ctx, min(len(matrix), s.Len()), kernel.MaxDots, func(worker, lo, hi int) error {
		if dotters[worker] == nil {
			dotters[worker] = s.kernel.NewDotter(dim)
		}
		var rows [kernel.MaxDots]*float32
		for v := lo; v < hi; v++ {
			rows[v-lo] = &matrix[v*dim]
		}
		for _, square := range dotters[worker].Squares(rows[:hi-lo]) {
			if !(square <= longest*longest) {
				return fmt.Errorf("%w (a vector's length reached %.3g): lower the learning rate", train.ErrDiverged, math.Sqrt(float64(square)))
			}
		}
		return nil
	})
}
