package graph

import (
	"context"
	"errors"
	"fmt"
	"math"

	"linevec/golib/par"
)

// Check reports the first way in which g breaks the rules of Graph, symmetry aside.
func (g *Graph) Check(ctx context.Context) error {
	n := g.Len()
	switch {
	case n < 0 || n > MaxVertices:
		return fmt.Errorf("a graph has 0 to %d vertices, got %d", MaxVertices, n)
	case g.Offsets[0] != 0 || g.Offsets[n] != int64(len(g.Targets)):
		return fmt.Errorf("the offsets must run from 0 to the %d entries", len(g.Targets))
	case g.Weights != nil && len(g.Weights) != len(g.Targets):
		return errors.New("the graph needs as many weights as targets")
	}
	if err := g.CheckSchema(); err != nil {
		return err
	}
	for _, r := range g.Relations {
		if r.Edges != nil {
			if err := r.Edges.Check(ctx); err != nil {
				return fmt.Errorf("the relation %q: %w", r.Name, err)
			}
		}
	}
	return par.Ranges(ctx, n, 1024, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			if a, b := g.Offsets[v], g.Offsets[v+1]; a < 0 || a > b || b > g.Offsets[n] {
				return fmt.Errorf("the offsets of vertex %d are out of order", v)
			}
		}
		if g.entriesAreSound(lo, hi) {
			return nil
		}
		for v := lo; v < hi; v++ {
			targets, weights := g.Row(v)
			last := int32(-1)
			for _, t := range targets {
				if t <= last || int(t) >= n {
					return fmt.Errorf("vertex %d: target %d is out of range or order", v, t)
				}
				last = t
			}
			for _, w := range weights {
				if !(w > 0 && w <= math.MaxFloat32) {
					return fmt.Errorf("vertex %d: weights must be positive and finite, got %g", v, w)
				}
			}
		}
		return nil
	})
}

// entriesAreSound checks the rows from lo up to hi as one stretch, since a loop for each row would
// spend most of its time on mispredicted ends. Targets may fall only where a row starts.
func (g *Graph) entriesAreSound(lo, hi int) bool {
	first, end := g.Offsets[lo], g.Offsets[hi]
	fell := func(before, t int32) int64 { return int64(uint64(int64(t)-int64(before)-1) >> 63) }
	falls, last, highest := int64(0), int32(-1), uint32(0)
	for _, t := range g.Targets[first:end] {
		falls, last, highest = falls+fell(last, t), t, max(highest, uint32(t))
	}
	for v := lo + 1; v < hi; v++ {
		if at := g.Offsets[v]; at > first && at < g.Offsets[v+1] {
			falls -= fell(g.Targets[at-1], g.Targets[at])
		}
	}
	var heaviest uint32 // less 1, so that zero wraps round; negatives and NaN are large as bits
	for _, w := range cut(g.Weights, int(first), int(end)) {
		heaviest = max(heaviest, math.Float32bits(w)-1)
	}
	return falls == 0 && int(highest) < g.Len() && heaviest < math.Float32bits(math.MaxFloat32)
}
