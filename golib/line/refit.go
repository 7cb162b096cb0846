package line

import (
	"context"
	"math/rand/v2"
	"slices"

	"linevec/golib/graph"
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
	refitRounds = 4

	// Each vector of a vertex gets some samples for each edge that it gained: as many as the fit had
	// for an entry, or more if the whole update is so small that they cost little.
	cheapSamples               = 1e6
	fewestPerGain, mostPerGain = 32, 256
	samplesIfNew               = 256  // more, for a vertex that had no edge
	mostRefit                  = 8192 // for one vector

	// The rates of a vector's samples add up to stride·√(its share·the samples for a gain). More
	// samples average out more noise, and so allow a longer way.
	refitStride  = 1.8
	fastestRefit = 0.06 // caps the mean of those rates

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
	graph              *graph.Graph // its edges lead from a vertex to the other ends of its samples
	walker             *sample.Walker
	negatives          []int32
	sources, noises    float64 // the sums of Shard.source and Shard.noise
}

// refit trains the changed vertices' rows of Vertex and Context.
func (s *Shard) refit(ctx context.Context, changes []change, scratch []float32) error {
	halves := s.halves()
	for _, c := range changes {
		for _, h := range halves {
			if u := h.u.Row(int(c.v)); c.share == 1 && smooth.Length(u) == 0 {
				s.startVertex(h, int(c.v), u, h.c.Row(int(c.v)))
			}
		}
	}
	roles, err := s.roles(ctx)
	for i, r := range roles {
		if i == 0 || r.walker != roles[0].walker {
			defer r.walker.Release()
		}
	}
	if err != nil || s.Samples == 0 {
		return err
	}
	gained := 0.0
	for _, c := range changes {
		gained += float64(c.gained)
	}
	perGain := max(float64(s.Samples)/float64(len(s.whole.Targets)), cheapSamples/gained)
	perGain = min(max(perGain, fewestPerGain), mostPerGain)
	for round := range refitRounds {
		for i, r := range roles {
			refitters := make([]*refitter, par.Threads(ctx))
			err := replaceRows(ctx, r.own, changes, scratch, func(worker int, some []change, rows []float32) {
				if refitters[worker] == nil {
					refitters[worker] = &refitter{
						Shard: s, role: r, round: round, perGain: perGain,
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
	return s.fillSinks(ctx, changes, roles[len(roles)-1].graph, scratch)
}

// replaceRows has fill compute the changed rows of a matrix into rows, some at a time, from the
// matrix as it was. Only then does it replace them, so the result does not depend on the threads.
func replaceRows(ctx context.Context, m train.Matrix, changes []change, rows []float32, fill func(worker int, some []change, rows []float32)) error {
	err := par.Ranges(ctx, len(changes), changesPerTask, func(worker, lo, hi int) error {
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
func (s *Shard) fillSinks(ctx context.Context, changes []change, arriving *graph.Graph, scratch []float32) error {
	sinks := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return s.leaving[1][c.v] > 0 })
	u := s.half(1).u
	return replaceRows(ctx, u, sinks, scratch, func(_ int, some []change, rows []float32) {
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
		if r.asSource && len(roles) > 0 && !s.Directed {
			r.walker = roles[0].walker // both orders take the same walks
		} else {
			r.walker, err = sample.NewWalker(ctx, r.graph, reweigh)
		}
		if err == nil {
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
