package line

import (
	"context"
	"fmt"

	"linevec/golib/kernel"
	"linevec/golib/par"
)

// Stage is a step of Train that needs no edges, for a model that holds only some of a graph's
// vertices. Without smoothing, Finish alone follows training.
type Stage int

const (
	Start         Stage = iota // fills Vertex and Context, given Degree
	FindCentre                 // fills the first row of Whitening, from a sample of Vertex
	Centre                     // fills Embedding from Vertex, ready for Lean
	FindWhitening              // fills the rest of Whitening, from a sample of Embedding
	Finish                     // whitens Embedding; or without smoothing, fills it from Vertex
)

// Run does one stage.
func (m *Model) Run(ctx context.Context, stage Stage) error {
	k, err := kernel.Pick(m.Kernel)
	if err != nil {
		return err
	}
	f, halves := &fit{Model: m, kernel: k}, m.halves()
	switch {
	case stage == Start:
		return f.start(ctx)
	case stage == Finish && m.smooths():
		return f.whiten(ctx)
	case stage == Finish:
		return f.finish(ctx)
	case stage < Start || stage > Finish || !m.smooths():
		return fmt.Errorf("a fit with these options has no stage %d", stage)
	case stage == FindWhitening:
		return f.findWhitening(ctx)
	case stage == FindCentre:
		for _, h := range halves {
			m.findCentre(h)
		}
		return nil
	}
	return par.Ranges(ctx, m.Len(), rowsPerTask, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			for _, h := range halves {
				m.centreRow(h, h.embedding.Row(v), h.u.Row(v))
			}
		}
		return nil
	})
}

// Lean ends a pass of smoothing. It turns each row of means, the mean of a vertex's neighbours,
// into the successor of that vertex's row in own. Both have dim columns.
func Lean(ctx context.Context, means, own []float32, dim int) error {
	return par.Ranges(ctx, len(means)/dim, rowsPerTask, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			lean(means[v*dim:][:dim], own[v*dim:][:dim])
		}
		return nil
	})
}
