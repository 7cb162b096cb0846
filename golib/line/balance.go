package line

import (
	"context"
	"math"

	"linevec/golib/graph"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// Under Options.Balance, weights only say how a vertex shares itself among its neighbours. The edge
// from i to j counts as
//
//	min(w / ceiling_i, 1) · discount_j · scale_i
//
// The ceiling is what all of i's edges would weigh together if each had its typical weight, so one
// edge cannot drown the rest. The discount is below 1 for a target whose edges are heavy wherever
// they start, such as a common word or a landlord. The scale makes i's edges count 1 on average.

// tally sums up the weights of a vertex's edges. It is a row of Shard.tallies.
type tally struct{ count, logSum, heaviest float64 }

const tallySize = 3

func (t *tally) add(weights []float32) {
	t.count += float64(len(weights))
	const perLog = 6 // float32 values whose product a float64 always holds
	for len(weights) > 0 {
		n, product := min(len(weights), perLog), 1.0
		for _, w := range weights[:n] {
			product *= float64(w)
			if float64(w) > t.heaviest {
				t.heaviest = float64(w)
			}
		}
		t.logSum, weights = t.logSum+math.Log(product), weights[n:]
	}
}

// limits gives the ceiling, and the scale at which an edge of typical weight counts 1. That weight
// is the geometric mean of all but the heaviest.
func (t tally) limits() (ceiling, scale float32) {
	if t.count < 2 {
		return float32(t.heaviest), 1
	}
	typical := math.Exp((t.logSum - math.Log(t.heaviest)) / (t.count - 1))
	top := min(t.count*typical, t.heaviest)
	return float32(top), float32(top / typical)
}

// leastShare keeps a faint edge from rounding to nothing.
const leastShare = 1e-12

func capped(weight, ceiling float32) float32 { return max(min(weight/ceiling, 1), leastShare) }

// balances reports whether a fit changes the weights of its edges.
func (o Options) balances(cut Cut) bool { return o.Balance && cut.Weighted && !cut.Mixed }

// A view is the edges that an order trains on, by its index. The first order's view, which smoothing
// uses too, has no direction; on an undirected graph the second's serves for both.
func (o Options) views(cut Cut) []int {
	if cut.Directed && o.needsUndirected() {
		return []int{0, 1}
	}
	return []int{1}
}

func (s *Shard) view(index int) int {
	if s.Directed {
		return index
	}
	return 1
}

// named is a view's own array of this kind.
func named(array string, view int) string { return array + [2]string{"1", "2"}[view] }

// over makes a sweep go over a view.
func (s Stage) over(view int) Stage { s.Undirected = view == 0; return s }

// balanced names the arrays that Shard.reweigh reads, to be appended to a stage's own.
func (o Options) balanced(cut Cut) (arrays string) {
	if !o.balances(cut) {
		return ""
	}
	for _, view := range o.views(cut) {
		arrays += " " + named("ceiling", view) + " " + named("scale", view)
	}
	return arrays + " discount"
}

// balancing lists the stages that find the ceilings, the discounts and the scales.
func (o Options) balancing(cut Cut) (stages []Stage) {
	if !o.Balance {
		return nil
	}
	stages = append(stages, local("discount nothing", "", "discount", discountNothing))
	if !o.balances(cut) {
		return stages
	}
	for _, view := range o.views(cut) {
		stages = append(stages,
			sweep("tally the weights", "", "tallies", tallyWeights).over(view),
			local("find the ceilings", "", "tallies "+named("ceiling", view)+" "+named("scale", view)+" "+named("count", view), findCeilings(view)),
		)
	}
	stages = append(stages,
		sweep("sum the capped weights", o.balanced(cut), "arriving", sumArriving),
		local("find the discounts", "neighbours count2", "arriving discount", findDiscounts),
	)
	for _, view := range o.views(cut) {
		stages = append(stages,
			sweep("sum the discounted weights", o.balanced(cut), named("leaving", view), sumLeaving(view)).over(view),
			local("find the scales", named("count", view), named("leaving", view)+" "+named("scale", view), findScales(view)),
		)
	}
	return stages
}

func discountNothing(ctx context.Context, s *Shard) error {
	return s.eachRow(ctx, valuesPerTask, func(v int) { s.Discount[v] = 1 })
}

func (s *Shard) tally(v int) tally {
	row := s.tallies[tallySize*v:]
	return tally{row[0], row[1], row[2]}
}

func tallyWeights(ctx context.Context, from, _ *Shard, block *graph.Graph) error {
	return block.Spans(ctx, 1<<16, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			_, weights := block.Row(v)
			t := from.tally(v)
			t.add(weights)
			copy(from.tallies[tallySize*v:], []float64{t.count, t.logSum, t.heaviest})
		}
		return nil
	})
}

func findCeilings(view int) func(context.Context, *Shard) error {
	return func(ctx context.Context, s *Shard) error {
		defer clear(s.tallies)
		return s.eachRow(ctx, valuesPerTask, func(v int) {
			t := s.tally(v)
			s.count[view][v] = uint32(t.count)
			s.ceiling[view][v], s.scale[view][v] = t.limits()
		})
	}
}

// discount is for a vertex that is reached by so many edges, which count for so much together. The
// root takes out half of the excess, as word2vec's subsampling does.
func discount(edges, arriving float64) float32 {
	if !(arriving > 0) {
		return 1
	}
	return float32(math.Sqrt(edges / arriving))
}

func findDiscounts(ctx context.Context, s *Shard) error {
	return s.eachRow(ctx, valuesPerTask, func(v int) {
		edges := s.neighbours[v]
		if s.Directed {
			edges -= s.count[1][v]
		}
		s.Discount[v], s.arriving[v] = discount(float64(edges), s.arriving[v]), 0
	})
}

func findScales(view int) func(context.Context, *Shard) error {
	return func(ctx context.Context, s *Shard) error {
		return s.eachRow(ctx, valuesPerTask, func(v int) {
			if sum := s.leaving[view][v]; sum > 0 {
				s.scale[view][v] *= float32(float64(s.count[view][v]) / sum)
			}
			s.leaving[view][v] = 0
		})
	}
}

// reweigh gives what the edges from s to another shard count for in an order's view. It is nil
// where they count as they are.
func (s *Shard) reweigh(index int, to *Shard, block *graph.Graph) sample.Reweigh {
	ceilings, scales := s.ceiling[s.view(index)], s.scale[s.view(index)]
	if !s.balances(s.Cut) || ceilings == nil {
		return nil
	}
	return func(v int, weights, out []float32) []float32 {
		targets, _ := block.Row(v)
		ceiling, scale := ceilings[v], scales[v]
		graph.Ahead(block, v, to.Discount)
		for i, w := range weights {
			out[i] = capped(w, ceiling) * to.Discount[targets[i]] * scale
		}
		return out
	}
}

// balanceRow is for a vertex that is not being fitted. Under Balance it replaces the weights of its
// edges to these vertices by what they count for, with a sum of 1.
func (m *Model) balanceRow(targets []int32, weights []float32) {
	if !m.Balance {
		return
	}
	var t tally
	for i, w := range weights {
		weights[i] = max(w, math.SmallestNonzeroFloat32)
	}
	t.add(weights)
	ceiling, _ := t.limits()
	sum := float32(0)
	for i, w := range weights {
		if weights[i] = capped(w, ceiling); uint(targets[i]) < uint(len(m.Discount)) {
			weights[i] *= m.Discount[targets[i]]
		}
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
}

// sumArriving adds to Shard.arriving what the edges that reach each vertex count for.
func sumArriving(ctx context.Context, from, to *Shard, block *graph.Graph) error {
	if !from.Directed {
		// Each edge is in its target's row too, from where many threads can read it.
		return block.Spans(ctx, 1<<16, func(_, lo, hi int) error {
			for v := lo; v < hi; v++ {
				sources, weights := block.Row(v)
				graph.Ahead(block, v, to.ceiling[1])
				graph.Ahead(block, v, to.scale[1])
				sum := 0.0
				for i, t := range sources {
					sum += float64(capped(weights[i], to.ceiling[1][t]) * to.scale[1][t])
				}
				from.arriving[v] += sum * float64(from.Discount[v])
			}
			return nil
		})
	}
	// One thread adds them, so that their order is fixed.
	return eachRowOf(par.WithThreads(ctx, 1), block, from.reweigh(1, to, block), func(v int, targets []int32, weights []float32) {
		graph.Ahead(block, v, to.arriving)
		for i, t := range targets {
			if weights == nil {
				to.arriving[t]++
			} else {
				to.arriving[t] += float64(weights[i])
			}
		}
	})
}
