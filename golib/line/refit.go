package line

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
	"linevec/golib/smooth"
	"linevec/golib/train"
)

// Training on the new edges alone would push every other vertex away as a negative, and pull a
// changed one away from its old neighbours. So an update takes each changed vector in turn up the
// gradient of the whole graph's objective, with every other vector held still, and goes round a few
// times so that changed vectors can adapt to one another.

const (
	refitRounds    = 4
	samplesPerGain = 64   // for each vector of a vertex, for each edge that it gained,
	samplesIfNew   = 256  // and more if it had none,
	mostRefit      = 8192 // up to this many
	refitDistance  = 12   // the sum of their rates, if all of its edges are new
	fastestRefit   = 0.06 // caps the mean of those rates

	refitBatch     = 8    // samples that are scored together
	refitNegatives = 2    // drawn for each of them; they are weighted to stand for Options.Negative
	refitPool      = 2048 // negatives of a round
	changesPerTask = 64
)

// A role is one matrix that an update trains, and how its rows take part in samples.
type role struct {
	index              int // of the order
	own, other         train.Matrix
	asSource, asTarget bool
	graph              *graph.Graph // lead from a vertex to the other ends of its samples
	walker             *sample.Walker
	negatives          []int32
	sources, noises    float64 // the sums of Shard.source and Shard.noise
}

// refit trains the changed vertices' rows of Vertex and Context, and fills in their shares.
func (s *Shard) refit(ctx context.Context, changes []change) error {
	halves := s.halves()
	for i, c := range changes {
		changes[i].share = min(c.gained/float32(s.neighbours[c.v]), 1)
		for _, h := range halves {
			if u := h.u.Row(int(c.v)); changes[i].share == 1 && smooth.Length(u) == 0 {
				s.startVertex(h, int(c.v), u, h.c.Row(int(c.v)))
			}
		}
	}
	roles, err := s.roles(ctx)
	for _, r := range roles {
		defer r.walker.Release()
	}
	if err != nil || s.Samples == 0 {
		return err
	}
	for round := range refitRounds {
		for i, r := range roles {
			refitters := make([]*refitter, par.Threads(ctx))
			err := replaceRows(ctx, r.own, changes, func(worker int, some []change, rows []float32) {
				if refitters[worker] == nil {
					refitters[worker] = &refitter{
						Shard: s, role: r, round: round,
						dotter: s.kernel.NewDotter(r.own.Dim), summer: s.kernel.NewSummer(r.own.Dim),
					}
				}
				refitters[worker].train(sample.NewRand(s.Seed, len(s.whole.Targets), round, i, int(some[0].v)), some, rows)
			})
			if err != nil {
				return err
			}
		}
		par.Report(ctx, par.Progress{Done: int64((round + 1) * len(changes) / refitRounds), Total: int64(len(changes))})
	}
	if s.Order == First || !s.Directed {
		return nil
	}
	return s.fillSinks(ctx, changes, roles[len(roles)-1].graph)
}

// replaceRows has fill compute the changed rows of a matrix, some at a time, from the matrix as it
// was. Only then does it replace them, so the result does not depend on the threads.
func replaceRows(ctx context.Context, m train.Matrix, changes []change, fill func(worker int, some []change, rows []float32)) error {
	rows, err := mem.Make[float32]("the update", len(changes)*m.Dim)
	if err != nil {
		return err
	}
	defer mem.Release(rows)
	err = par.Ranges(ctx, len(changes), changesPerTask, func(worker, lo, hi int) error {
		fill(worker, changes[lo:hi], rows[lo*m.Dim:hi*m.Dim])
		return nil
	})
	if err != nil {
		return err
	}
	return par.Ranges(ctx, len(changes), rowsPerTask, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			copy(m.Row(int(changes[i].v)), rows[i*m.Dim:])
		}
		return nil
	})
}

// fillSinks gives each changed vertex that has no out-edge, and so no objective in the second
// order, the mean of its neighbours' vectors, as a fit does.
func (s *Shard) fillSinks(ctx context.Context, changes []change, arriving *graph.Graph) error {
	sinks := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return s.leaving[1][c.v] > 0 })
	u := s.half(1).u
	return replaceRows(ctx, u, sinks, func(_ int, some []change, rows []float32) {
		a := smooth.NewAverager(s.kernel, u, nil)
		a.Reweigh = s.reweighArriving(arriving)
		for i, c := range some {
			a.AddRow(rows[i*u.Dim:][:u.Dim], 0, arriving, int(c.v))
		}
	})
}

// reweighArriving is Shard.reweigh for the second order's edges reversed, up to a factor a row.
func (s *Shard) reweighArriving(reversed *graph.Graph) sample.Reweigh {
	if !s.balances(s.Cut) {
		return nil
	}
	return func(v int, weights, out []float32) []float32 {
		sources, _ := reversed.Row(v)
		for i, t := range sources {
			out[i] = capped(weights[i], s.ceiling[1][t]) * s.scale[1][t]
		}
		return out
	}
}

// roles lists the first order's u, and the second's u and c, as far as the model has them. After an
// error too, the caller releases their walkers.
func (s *Shard) roles(ctx context.Context) (roles []*role, err error) {
	add := func(r role, reweigh sample.Reweigh) error {
		negatives := s.noise
		if !r.asSource {
			negatives = s.source[r.index] // a context is the negative of any sample's source
		}
		r.negatives = s.shareOut(negatives, len(roles))
		r.sources, r.noises = total(s.source[r.index]), total(s.noise)
		if r.walker, err = sample.NewWalker(ctx, r.graph, reweigh); err == nil {
			roles = append(roles, &r)
		}
		return err
	}
	for _, h := range s.halves() {
		g, err := s.edges(ctx, h.index == 0)
		if err == nil {
			err = add(role{index: h.index, own: h.u, other: h.c, asSource: true, asTarget: h.index == 0, graph: g}, s.reweigh(h.index, s, g))
		}
		if err == nil && h.index == 1 {
			if g, err = g.Transpose(ctx); err == nil {
				err = add(role{index: 1, own: h.c, other: h.u, asTarget: true, graph: g}, s.reweighArriving(g))
			}
		}
		if err != nil {
			return roles, err
		}
	}
	return roles, nil
}

func total(values []float64) (sum float64) {
	for _, x := range values {
		sum += x
	}
	return sum
}

// shareOut draws the negatives of every round in proportion to their weights, in a random order.
func (s *Shard) shareOut(weights []float64, key int) []int32 {
	seed := sample.NewRand(s.Seed, len(s.whole.Targets), -1-key)
	random, pool := rand.New(&seed), make([]int32, refitRounds*refitPool)
	gap, offset := total(weights)/float64(len(pool)), random.Float64()
	v, reached := 0, weights[0]
	for i := range pool {
		for reached <= (float64(i)+offset)*gap && v+1 < len(weights) {
			v++
			reached += weights[v]
		}
		pool[i] = int32(v)
	}
	random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	return pool
}

// refitter is one worker's state for one role in one round.
type refitter struct {
	*Shard
	*role
	round  int
	dotter *kernel.Dotter
	summer kernel.Summer

	starts, steps []int32   // of the walks; steps has all their first steps, then their second
	ends          []int32   // the other ends of one vertex's samples,
	weights       []float64 // and how often each such sample is drawn, as a share of all
}

// walks is how many walks a vertex takes in a round.
func (r *refitter) walks(c change) int {
	if targets, _ := r.graph.Row(int(c.v)); len(targets) == 0 {
		return 0
	}
	samples := samplesPerGain * float64(c.gained)
	if c.share == 1 {
		samples += samplesIfNew
	}
	return int(math.Ceil(min(samples, mostRefit) / float64(refitRounds*r.Depth[r.index])))
}

// train fills rows with the vertices' vectors after this round.
func (r *refitter) train(random sample.Rand, changes []change, rows []float32) {
	r.starts = r.starts[:0]
	for _, c := range changes {
		for range r.walks(c) {
			r.starts = append(r.starts, c.v)
		}
	}
	n, depth := len(r.starts), r.Depth[r.index]
	r.steps = slices.Grow(r.steps[:0], n*depth)[:n*depth]
	for lo := 0; lo < n; lo += sample.Block {
		hi := min(lo+sample.Block, n)
		for step, at := 0, r.starts[lo:hi]; step < depth; step++ {
			to := r.steps[step*n:][lo:hi]
			random, at = r.walker.Step(random, r.starts[lo:hi], at, to), to
		}
	}
	first := 0
	for i, c := range changes {
		walks, row := r.walks(c), rows[i*r.own.Dim:][:r.own.Dim]
		r.ends = r.ends[:0]
		for walk := first; walk < first+walks; walk++ {
			for step := range depth {
				r.ends = append(r.ends, r.steps[step*n+walk])
			}
		}
		first += walks
		if copy(row, r.own.Row(int(c.v))); walks > 0 {
			r.ascend(row, c, int(random.Uint64()%refitPool))
		}
	}
}

// weigh fills in how much each of a vertex's samples counts, with a mean of 1, and returns how many
// negative terms it has for each of them.
func (r *refitter) weigh(v int) (negatives float64) {
	source, leaving := r.source[r.index], r.leaving[r.view(r.index)]
	var starts, arriving float64
	if r.asSource {
		starts = source[v] / r.sources
		negatives = starts
	}
	if r.asTarget {
		if arriving = leaving[v]; r.index == 1 && (r.Directed || r.balances(r.Cut)) {
			arriving = r.arriving[v]
		}
		negatives += r.noise[v] / r.noises
	}
	r.weights = r.weights[:0]
	for _, t := range r.ends {
		weight := starts
		if r.asTarget {
			// A walk from t ends here as often as one from here ends there, over their weights' ratio.
			weight += arriving * source[t] / leaving[t] / r.sources
		}
		r.weights = append(r.weights, weight)
	}
	mean := total(r.weights) / float64(len(r.weights))
	for i := range r.weights {
		r.weights[i] /= mean
	}
	return float64(r.Negative) * negatives / mean
}

// ascend trains one vector on r.ends, and on the round's negatives from the given one on.
func (r *refitter) ascend(x []float32, c change, negative int) {
	for _, t := range r.ends[:min(len(r.ends), 2*refitBatch)] {
		mem.PrefetchAll(r.other.Row(int(t)))
	}
	push := r.weigh(int(c.v))
	// The rate falls linearly from round to round.
	part := 2 * float64(refitRounds-r.round) / float64(refitRounds*(refitRounds+1))
	distance := refitDistance * math.Sqrt(float64(c.share))
	rate := part * min(distance/float64(len(r.ends)), fastestRefit*float64(refitRounds)) * min(1, 6/(1+push))
	pool := r.negatives[r.round*refitPool:][:refitPool]

	var rows [refitBatch * (1 + refitNegatives)]*float32
	var gradients [len(rows)]float32
	for lo := 0; lo < len(r.ends); lo += refitBatch {
		ends := r.ends[lo:min(lo+refitBatch, len(r.ends))]
		terms := len(ends) * (1 + refitNegatives)
		for i, t := range ends {
			rows[i] = &r.other.Row(int(t))[0]
			if later := lo + 2*refitBatch + i; later < len(r.ends) {
				mem.PrefetchAll(r.other.Row(int(r.ends[later])))
			}
		}
		for i := len(ends); i < terms; i++ {
			negative = (negative + 1) % refitPool
			rows[i] = &r.other.Row(int(pool[negative]))[0]
		}
		scores, _ := r.dotter.Cross(&x[0], nil, rows[:terms])
		for i, score := range scores {
			if p := 1 / (1 + math.Exp(r.Offset-float64(score))); i < len(ends) {
				gradients[i] = float32(rate * r.weights[lo+i] * (1 - p))
			} else {
				gradients[i] = float32(-rate * push / refitNegatives * p)
			}
		}
		kept := float32(max(1-rate*r.Decay*float64(len(ends)), 0))
		for i := range x {
			x[i] *= kept
		}
		r.summer.Add(x, rows[:terms], gradients[:terms])
	}
}
