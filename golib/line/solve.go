package line

import (
	"errors"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/sample"
	"linevec/golib/smooth"
)

const (
	steps         = 64
	pulls, pushes = 16, 32 // the positive and the negative terms of a step
	negativePool  = steps * pushes
	walkChoices   = 32   // the most out-edges that a step of a weighted walk looks at
	fastestStart  = 0.05 // a step sums many terms, and at a higher rate would overshoot
)

// solver minimises one order's objective over a single vector: eq. 10, by stochastic gradient
// descent. Every vertex gets the same random numbers, so its result depends on its edges alone.
type solver struct {
	half
	*Model
	graph     *graph.Graph
	negatives []int32
	trained   *smooth.Averager
	dotter    *kernel.Dotter
	summer    kernel.Summer
	positives []int32
}

func (m *Model) newSolver(k *kernel.Kernel, g *graph.Graph, h half, negatives []int32) *solver {
	return &solver{
		half: h, Model: m, graph: g, negatives: negatives,
		trained: smooth.NewAverager(k, h.u, nil),
		dotter:  k.NewDotter(h.u.Dim), summer: k.NewSummer(h.u.Dim),
	}
}

// columns returns this order's part of a whole row.
func (s *solver) columns(row []float32) []float32 { return row[s.index*s.Widths()[0]:][:s.u.Dim] }

// solve improves u from where it is.
func (s *solver) solve(u []float32, own neighbours) error {
	if len(own.rows) == 0 || len(s.negatives) == 0 {
		return nil
	}
	if err := s.drawPositives(own); err != nil {
		return err
	}
	var rows [pulls + pushes]*float32
	var gradients [pulls + pushes]float32
	// Half of training's rate, as u starts near its goal; less where many negatives would overshoot.
	start := s.Rate[s.index] / 2 * min(1, 6/float64(1+s.Negative))
	if s.Balance {
		start = min(start, fastestStart)
	}
	for step := range steps {
		// A step takes an even spread of each list, from a start that jumps about.
		for i := range pulls {
			rows[i] = &s.c.Row(int(s.positives[i*steps+step*37%steps]))[0]
		}
		for i := range pushes {
			rows[pulls+i] = &s.c.Row(int(s.negatives[i*steps+step*27%steps]))[0]
		}
		rate := start * (1 - float64(step)/steps)
		scores, _ := s.dotter.Cross(&u[0], nil, rows[:])
		for i, x := range scores {
			if p := 1 / (1 + math.Exp(s.Offset-float64(x))); i < pulls {
				gradients[i] = float32(rate * (1 - p))
			} else {
				gradients[i] = float32(-rate * pulls / pushes * float64(s.Negative) * p)
			}
		}
		if s.Decay > 0 {
			kept := float32(math.Pow(max(1-rate*s.Decay, 0), pulls))
			for i := range u {
				u[i] *= kept
			}
		}
		s.summer.Add(u, rows[:], gradients[:])
	}
	return nil
}

// drawPositives samples what training would have: every step of walks that leave by the vertex's
// own edges. Those first steps are shared out evenly by weight.
func (s *solver) drawPositives(own neighbours) error {
	r, depth := sample.NewRand(s.Seed, s.index), s.Depth[s.index]
	walks := (steps*pulls + depth - 1) / depth
	s.positives = slices.Grow(s.positives[:0], walks*depth)[:walks*depth]
	edge, reached := 0, float64(own.weights[0])
	for i := range walks {
		for reached < (float64(i)+0.5)/float64(walks) && edge+1 < len(own.rows) {
			edge++
			reached += float64(own.weights[edge])
		}
		s.positives[i] = own.rows[edge]
	}
	for i := walks; i < len(s.positives); i++ {
		targets, weights := s.graph.Row(int(s.positives[i-walks]))
		if len(targets) == 0 { // a dead end: start again
			s.positives[i] = s.positives[r.Uint64()%uint64(walks)]
		} else if s.positives[i] = targets[s.choose(&r, targets, weights)]; uint32(s.positives[i]) >= uint32(s.Len()) {
			return errors.New("the model's graph is damaged: an edge leads to no vertex")
		}
	}
	return nil
}

// choose picks one of a vertex's edges by weight, with no table. Among a hub's it weighs only a sample.
func (s *solver) choose(r *sample.Rand, targets []int32, weights []float32) int {
	below := func(n int) int { return int(r.Uint64() >> 32 * uint64(n) >> 32) }
	if weights == nil {
		return below(len(targets))
	}
	var some [walkChoices]int32
	var shares [walkChoices]float32
	stride := (len(targets) + walkChoices - 1) / walkChoices
	first, n := below(stride), 0
	for i := first; i < len(targets); i += stride {
		some[n], shares[n] = targets[i], weights[i]
		n++
	}
	s.balanceRow(some[:n], shares[:n])
	total, chosen := 0.0, 0
	for _, share := range shares[:n] {
		total += float64(share)
	}
	for total *= float64(r.Uint64()>>11) / (1 << 53); chosen+1 < n; chosen++ {
		if total -= float64(shares[chosen]); total < 0 {
			break
		}
	}
	return first + chosen*stride
}

// drawNegatives shares out a pool of vertices in proportion to their noise weight. Of a large
// graph it weighs only evenly spaced runs of vertices, as few as find enough that have an edge.
func (m *Model) drawNegatives() []int32 {
	const run = 8
	room := min(m.Len(), (run+1)*negativePool)
	rows, reached, total := make([]int32, 0, room), make([]float64, 0, room), 0.0
	for stride := max(run, m.Len()/negativePool); ; stride = max(run, stride/4) {
		rows, reached, total = rows[:0], reached[:0], 0
		for first := 0; first < m.Len(); first += stride {
			for v := first; v < min(first+run, m.Len()); v++ {
				if degree := float64(m.Degree[v]); degree > 0 {
					total += sample.Noise(degree)
					rows, reached = append(rows, int32(v)), append(reached, total)
				}
			}
		}
		if len(rows) >= negativePool || stride == run {
			break
		}
	}
	if len(rows) == 0 {
		return nil
	}
	pool, at := make([]int32, negativePool), 0
	for i := range pool {
		for reached[at] < (float64(i)+0.5)/negativePool*total && at+1 < len(rows) {
			at++
		}
		pool[i] = rows[at]
	}
	return pool
}
