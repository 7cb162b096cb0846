package train

import (
	"context"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/sample"
)

// RecoverOrder completes p.From where it was saved by linevec 0.1, which left the number of rounds
// and the order of the rows to be worked out again. g is the fit's graph, with its direction.
//
// The constants here are that release's, and so part of the format of checkpoint 1.
func (p *Plan) RecoverOrder(ctx context.Context, g *graph.Graph, objectives []Objective) error {
	length := min(p.Samples/8, 32<<20)
	for _, o := range objectives {
		n, entries := int64(o.Graph.Len()), int64(len(o.Graph.Targets))
		own := 3 * min(n, entries)
		if o.firstOrder() && o.Depth == 1 {
			own = min(own, max(n, entries/4))
		} else if !o.firstOrder() && 4*min(n, entries)*int64(o.U.Dim) >= 128<<20 {
			own = max(own, min(p.Samples/400, 12*min(n, entries)))
		}
		length = min(length, own)
	}
	p.From.Rounds = int(max(1, p.Samples/max(length, 512)))

	noise, err := undampedNoise(ctx, g)
	if err != nil {
		return err
	}
	hub := slices.Max(noise) / sum(noise)
	for i, o := range objectives {
		length := int(p.Samples/int64(p.From.Rounds)) + 3*o.Depth
		parts := min(math.Sqrt(float64(length)/256), float64(len(noise))/128, 1/(4*hub), 256)
		l, _, err := dealTiles(ctx, noise, 2*max(1, int(parts)&^1), p.seedOf(i))
		if err != nil {
			return err
		}
		p.From.Order = append(p.From.Order, l.vertex)
	}
	return nil
}

// undampedNoise is each vertex's in-weight plus out-weight, over the mean, to the power 3/4.
func undampedNoise(ctx context.Context, g *graph.Graph) ([]float64, error) {
	_, degrees, err := sample.Degrees(ctx, g)
	if err != nil {
		return nil, err
	}
	linked := 0.0
	for _, degree := range degrees {
		if degree > 0 {
			linked++
		}
	}
	mean := sum(degrees) / linked
	for v, degree := range degrees {
		degrees[v] = sample.Noise(degree / mean)
	}
	return degrees, nil
}
