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
	"linevec/golib/train"
)

// rowsPerTask cuts the passes over a matrix.
const rowsPerTask = 512

// Train is Fit into matrices that the caller owns. The options are resolved, and g is checked.
// After an error the matrices hold nothing of use.
func (m *Model) Train(ctx context.Context, g *graph.Graph) error {
	if err := m.Check(); err != nil {
		return err
	}
	if g.Len() != m.Len() || len(g.Targets) == 0 {
		return fmt.Errorf("the graph must have an edge and the model's %d vertices", m.Len())
	}
	k, err := kernel.Pick(m.Kernel)
	if err != nil {
		return err
	}
	f := &fit{Model: m, graph: g, kernel: k}
	for _, stage := range []func(context.Context) error{f.weigh, f.train, f.fillIdle, f.finish} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// fit is the state of one call to Train.
type fit struct {
	*Model
	graph      *graph.Graph
	undirected *graph.Graph // built when first needed
	kernel     *kernel.Kernel
	source     [2][]float64 // for each order
	noise      []float64
	keeper     *keeper // nil without a checkpoint
	smoothed   int     // passes that the checkpoint had behind it
}

func (f *fit) undirectedGraph(ctx context.Context) (_ *graph.Graph, err error) {
	if f.undirected == nil {
		f.undirected, err = f.graph.Undirected(ctx)
	}
	return f.undirected, err
}

// weigh finds how often each vertex starts a sample, and how often it is a negative.
func (f *fit) weigh(ctx context.Context) error {
	out, total, err := sample.Degrees(ctx, f.graph)
	if err != nil {
		return err
	}
	f.source, f.noise = [2][]float64{out, out}, total
	if f.graph.Directed && f.Order != Second {
		g, err := f.undirectedGraph(ctx)
		if err != nil {
			return err
		}
		if f.source[0], _, err = sample.Degrees(ctx, g); err != nil {
			return err
		}
	}
	sum, count := 0.0, 0.0
	for _, degree := range total {
		if degree > 0 {
			sum, count = sum+degree, count+1
		}
	}
	return par.Ranges(ctx, f.Len(), 1<<15, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			degree := total[v] / (sum / count)
			if f.Degree[v] = 0; degree > 0 {
				f.Degree[v] = float32(max(degree, 1e-37))
			}
			f.noise[v] = sample.Noise(degree)
			factor := DampStarts(degree, f.Damping)
			if out[v] *= factor; &f.source[0][0] != &out[0] {
				f.source[0][v] *= factor
			}
		}
		return nil
	})
}

// start starts every vertex that a warm start does not bring.
func (f *fit) start(ctx context.Context) error {
	halves := f.halves()
	return par.Ranges(ctx, f.Len(), rowsPerTask, func(_, lo, hi int) error {
		for _, h := range halves {
			for v := lo; v < hi; v++ {
				if !f.Warm || f.Degree[v] == 0 || length(h.u.Row(v)) == 0 {
					f.startVertex(h, v, h.u.Row(v), h.c.Row(v))
				}
			}
		}
		return nil
	})
}

// startVertex draws u uniformly from ±0.5/d and zeroes c. An isolated vertex is all zeros.
func (f *fit) startVertex(h half, v int, u, c []float32) {
	if clear(c); f.Degree[v] > 0 {
		f.startRow(h, v, u)
	} else {
		clear(u)
	}
}

// startRow fills row with the first of the values that vertex v starts from.
func (f *fit) startRow(h half, v int, row []float32) {
	r, scale := sample.NewRand(f.Seed, -1-h.index, v), 1/float32(h.u.Dim)/(1<<32)
	var x uint64
	for ; len(row) > 1; row = row[2:] {
		r, x = r.Next()
		row[0], row[1] = float32(int32(x)|1)*scale, float32(int32(x>>32)|1)*scale
	}
	if _, x = r.Next(); len(row) > 0 {
		row[0] = float32(int32(x)|1) * scale
	}
}

func (f *fit) train(ctx context.Context) (err error) {
	var objectives []train.Objective
	cold := !f.Warm && f.Samples > 0 // so rows can start where training wants them
	for _, h := range f.halves() {
		o := train.Objective{
			Graph: f.graph, U: h.u, C: h.c, Source: f.source[h.index], Noise: f.noise,
			Depth: f.Depth[h.index], Rate: f.Rate[h.index],
		}
		if cold {
			o.Start = func(v int, u, c []float32) { f.startVertex(h, v, u, c) }
		}
		if h.index == 0 {
			if o.Graph, err = f.undirectedGraph(ctx); err != nil {
				return err
			}
		}
		objectives = append(objectives, o)
	}
	plan := train.Plan{Samples: f.Samples, Negative: f.Negative, Sharing: f.Sharing, Kernel: f.kernel}
	mem.Huge(f.Vertex)
	mem.Huge(f.Context)
	if f.Checkpoint.Path != "" {
		if err := f.resume(ctx, &plan); err != nil {
			return err
		}
	}
	if f.smoothed > 0 {
		f.Loss = plan.From.Curve
		return nil
	}
	if plan.Seed = f.Seed; plan.From.Round == 0 && !cold {
		if err := f.start(ctx); err != nil {
			return err
		}
	}
	if f.Loss, err = train.Run(ctx, plan, objectives...); err != nil {
		return err
	}
	return errors.Join(f.bounded(ctx, f.Vertex), f.bounded(ctx, f.Context))
}

// bounded catches a divergence that the sampled loss missed.
func (f *fit) bounded(ctx context.Context, matrix []float32) error {
	dim, dotters := len(matrix)/f.Len(), make([]*kernel.Dotter, par.Threads(ctx))
	return par.Ranges(ctx, min(len(matrix), f.Len()), kernel.MaxDots, func(worker, lo, hi int) error {
		if dotters[worker] == nil {
			dotters[worker] = f.kernel.NewDotter(dim)
		}
		var rows [kernel.MaxDots]*float32
		for v := lo; v < hi; v++ {
			rows[v-lo] = &matrix[v*dim]
		}
		for _, square := range dotters[worker].Squares(rows[:hi-lo]) {
			if !(square <= 1e8) {
				return fmt.Errorf("%w (a vector's length reached %.3g): lower the learning rate", train.ErrDiverged, math.Sqrt(float64(square)))
			}
		}
		return nil
	})
}
