package graph

import (
	"fmt"
	"math"
)

const (
	// MinWeight is the least positive weight that float32 holds at full precision.
	MinWeight = 0x1p-126

	// Beside a weight of this size, raising another to MinWeight is lost in rounding.
	minHeaviest = 1e-30
)

// Weight checks a weight and narrows it to float32. A positive weight below MinWeight is raised to
// it, so the edge stays; building fails if the graph has no weight heavy enough to hide the change.
func Weight(w float64) (float32, error) {
	switch {
	case w >= MinWeight && w <= math.MaxFloat32:
		return float32(w), nil
	case w == 0:
		return 0, nil
	case w > 0 && w < MinWeight:
		return MinWeight, nil
	}
	return 0, weightError(w)
}

type weightError float64

func (e weightError) Error() string {
	if w := float64(e); w > 0 && !math.IsInf(w, 1) {
		return fmt.Sprintf("a weight must be at most %.2g, got %g: divide all weights by a constant, since only their ratios matter",
			math.MaxFloat32, w)
	}
	return fmt.Sprintf("a weight must be finite and not negative, got %g", float64(e))
}

// EdgeError says that an edge's weight, or the sum of its repeats, is refused. A caller who knows
// the vertices by other names can put them before Err.
type EdgeError struct {
	Source, Target int32
	Err            error
}

func (e *EdgeError) Error() string {
	return fmt.Sprintf("the edge from vertex %d to vertex %d: %v", e.Source, e.Target, e.Err)
}

// weightSpan is the range of a graph's positive weights, as bit patterns, which order as they do.
type weightSpan struct{ least, most uint32 }

func checkSpans(spans []weightSpan) error {
	all := weightSpan{least: math.MaxUint32}
	for _, s := range spans {
		if s.most > 0 {
			all = weightSpan{min(all.least, s.least), max(all.most, s.most)}
		}
	}
	if math.Float32frombits(all.least) <= MinWeight && math.Float32frombits(all.most) < minHeaviest {
		return fmt.Errorf("the weights are too small to store: all are below %g and some below %.2g; "+
			"multiply all weights by a constant, since only their ratios matter", minHeaviest, MinWeight)
	}
	return nil
}
