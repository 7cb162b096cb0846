// Package train runs LINE's stochastic gradient ascent on a schedule in which no two threads
// touch the same row, so that a seed gives the same bits at any thread count.
//
// The vertices are split once into tiles of equal load. Training goes in rounds. Each round
// pairs the tiles afresh into parts, draws a pool of samples, and sorts them by the part of their
// source and the tile of their target. A column is all the samples whose targets lie in one part.
// One worker trains it, source part by source part, two parts behind the column before it; so
// its target rows stay in that worker's cache, and many columns run at once as a wavefront.
package train

import (
	"context"
	"errors"
	"fmt"
	"math"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/par"
	"linevec/golib/sample"
)

// Matrix is some columns of a row-major array.
type Matrix = kernel.Matrix

// Objective is one order of proximity: the sum, over sampled pairs (i, j), of
// log σ(c_j·u_i − Offset) + Σ log σ(Offset − c_n·u_i) for negatives n.
type Objective struct {
	Graph *graph.Graph
	U, C  Matrix // trained in place; one matrix for first-order proximity

	// Source and Noise weigh each vertex as the start of a sample and as a negative. A vertex
	// with no out-edge has no Source weight.
	Source, Noise []float64

	// Reweigh, if set, replaces the weights that walks follow. Objectives that have one Graph must
	// have one Reweigh.
	Reweigh sample.Reweigh

	// Start, if set, fills the rows that vertex v starts from, in place of what U and C hold.
	Start func(v int, u, c []float32)

	Depth int     // a sample's j is 1 to Depth weighted steps from its i, all equally likely
	Rate  float64 // at the start; it falls linearly to zero

	Offset, Decay float64 // as in kernel.Rule; the paper has zeros
}

func (o Objective) firstOrder() bool { return &o.U.Data[0] == &o.C.Data[0] }

// Plan is what the objectives of one run have in common.
type Plan struct {
	Samples  int64 // for each objective
	Negative int
	Sharing  int // samples that share one draw of negatives
	Seed     uint64
	Kernel   *kernel.Kernel

	// Before and After are the shares of a longer run that lie outside this one. They set where
	// the falling rate starts and ends.
	Before, After float64

	From State // where to resume, with the matrices as they were then
	// AfterRound, if set, is called while the matrices are still. Their rows are then in the
	// state's Order, as they are after a failure.
	AfterRound func(State) error

	parts int // tests set this; 0 derives it from the graph
}

// remaining is the share of the whole run that remains at the given share of this one.
func (p Plan) remaining(done float64) float64 { return 1 - p.Before - done*(1-p.Before-p.After) }

func (p Plan) seedOf(objective int) uint64 { return uint64(sample.NewRand(p.Seed, objective)) }

// State is all that a run carries from round to round, beside its matrices. It does not depend on
// the schedule: under another, a run resumes at the same share of its samples.
type State struct {
	Round, Rounds int // the next to train, and their number
	Curve         []float64
	Loss          Mean      // since the last point of the curve
	Order         [][]int32 `json:"-"` // for each objective, the vertex of each row
}

// CurvePoints is the most points in a loss curve.
const CurvePoints = 100

// ErrDiverged is wrapped by the error of a run whose rate was too high.
var ErrDiverged = errors.New("training diverged")

// Run trains the objectives side by side. They have the same vertices and no rows in common.
// It returns the mean loss of a sample, over the objectives, at even steps through the run.
func Run(ctx context.Context, plan Plan, objectives ...Objective) (curve []float64, err error) {
	if plan.Samples == 0 {
		return nil, nil
	}
	rounds := plan.rounds(objectives)
	trainers, release, err := newTrainers(ctx, plan, objectives, rounds)
	defer release()
	if err != nil {
		return nil, err
	}

	first, curve, loss := 0, plan.From.Curve, plan.From.Loss
	switch from := plan.From; {
	case from.Round == 0:
		err = enterLayout(ctx, trainers)
	case from.Round < 0 || from.Round > from.Rounds || len(curve) > CurvePoints:
		err = fmt.Errorf("cannot resume at round %d of %d", from.Round, from.Rounds)
	default:
		first, err = int(share(int64(rounds), from.Round, from.Rounds)), adoptLayout(ctx, trainers, from.Order)
	}
	if err != nil {
		return nil, err
	}
	var order [][]int32
	useful := 0
	for _, t := range trainers {
		useful, order = useful+t.parts, append(order, t.vertex)
	}
	ctx = par.WithThreads(ctx, min(par.Threads(ctx), useful))
	team := par.NewTeam(ctx)
	defer team.Dismiss()
	progress := par.Progress{Total: plan.Samples * int64(len(objectives))}
	for round := first - 1; round < rounds; round++ {
		if err := runRound(ctx, team, trainers, round, round >= first); err != nil {
			return nil, err
		}
		if round < first {
			continue
		}
		for _, t := range trainers {
			loss.merge(t.loss())
		}
		if err := plan.checkLoss(loss.value(), round == rounds-1); err != nil {
			return nil, err
		}
		if points := min(rounds, CurvePoints); (round+1)*points/rounds > len(curve) {
			progress.Loss = loss.value()
			if len(curve) > 0 && loss.Count == 0 {
				progress.Loss = curve[len(curve)-1]
			}
			curve, loss = append(curve, progress.Loss), Mean{}
		}
		progress.Done = share(progress.Total, round+1, rounds)
		par.Report(ctx, progress)
		if plan.AfterRound != nil {
			if err := plan.AfterRound(State{round + 1, rounds, curve, loss, order}); err != nil {
				return nil, err
			}
		}
	}
	return curve, leaveLayout(ctx, trainers)
}

// checkLoss compares a sample's mean loss with that of untrained vectors, which is ln 2 a term.
// A rate that is merely high recovers as it falls, so the limit is loose until the end.
func (p Plan) checkLoss(loss float64, last bool) error {
	limit := 1e6
	if last && p.After == 0 {
		limit = 5
	}
	if !(loss < limit*math.Ln2*float64(1+p.Negative)) {
		return fmt.Errorf("%w (the loss reached %.3g): lower the learning rate", ErrDiverged, loss)
	}
	return nil
}

// share is total·k/n without overflow.
func share(total int64, k, n int) int64 { return int64(float64(total)*(float64(k)/float64(n)) + 0.5) }

// Mean is a running average.
type Mean struct {
	Sum   float64
	Count int
}

func (m *Mean) merge(o Mean)  { m.Sum, m.Count = m.Sum+o.Sum, m.Count+o.Count }
func (m Mean) value() float64 { return m.Sum / float64(max(m.Count, 1)) }
