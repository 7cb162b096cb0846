package kernel

import (
	"math"
	"unsafe"
)

// MaxBatch is the most samples in a Batch.
const MaxBatch = 64

// Ahead is how far a Stepper looks past a batch, for rows to prefetch: at that many more pairs,
// and the negatives of that many more draws. The batch's slices must have the capacity.
const Ahead = 48

// A step moves a row in proportion to the length of its partner. So a row that many samples have
// made long throws its partners far past their goals, they grow in turn, and training diverges.
// To prevent that, a batch with a score alarmMargin on the wrong side first cuts its rows to the
// length at which one step changes a score by maxSwing. That length rises without bound as the rate
// falls, so the objective's optimum stays as it is.
const (
	alarmMargin = 10
	maxSwing    = 16  // rate·length²
	soundRate   = 0.5 // a higher one is left to diverge, and be reported, as shorter rows would learn nothing
)

// Matrix is Dim columns of a row-major array with Stride values a row.
type Matrix struct {
	Data        []float32
	Stride, Dim int
}

// Row returns the vector of vertex v.
func (m Matrix) Row(v int) []float32 { return m.Data[v*m.Stride:][:m.Dim] }

// Pair is one sample: a row of U and a row of C.
type Pair struct{ Source, Target int32 }

// Batch is a few samples that are trained together: all are scored before any is updated. Any of
// its rows may be the same.
type Batch struct {
	Pairs []Pair
	// Negatives are rows of C: K in all if they are shared, and otherwise K for each pair in turn.
	Negatives []int32
	// Pull and Push are the rates of the positive and of the negative terms.
	Pull, Push float32
}

// Rule is what a Stepper ascends: log σ(c·u − Offset) + Σ log σ(Offset − n·u).
type Rule struct {
	U, C     Matrix
	Negative int  // K
	Shared   bool // whether a batch has one draw of negatives
	Offset   float32
	Decay    float32 // each sample scales its u and c by 1 − Pull·Decay
}

// Stepper applies a Rule. It is one worker's scratch state.
type Stepper struct {
	Rule
	frame        *frame
	routines     *[block]func(*frame)
	samplesAhead int
	dotter       *Dotter
	rows         []*float32
}

// NewStepper prepares for a rule.
func (k *Kernel) NewStepper(rule Rule) *Stepper {
	f := k.newFrame(rule.U.Dim)
	f.u, f.uStride, f.c, f.cStride = &rule.U.Data[0], 4*rule.U.Stride, &rule.C.Data[0], 4*rule.C.Stride
	f.constants = [8]float32{1, -1, 1. / 2, 1. / 6, 1. / 24}
	f.labels[0], f.labels[8] = 1, 1
	for i, label := range f.labels {
		f.slopes[i] = (2*label - 1) / marginUnit
		f.shifts[i] = -rule.Offset * f.slopes[i]
	}
	f.reach = f.width + 64 - min(f.width&-f.width, 64) // rows may start inside a cache line

	s := &Stepper{Rule: rule, frame: f, dotter: k.NewDotter(rule.U.Dim)}
	if rule.Shared {
		s.routines, s.samplesAhead, f.negativesAhead = &k.shared, Ahead, 3*4*rule.Negative
	} else {
		const ahead = 4 // a sample has many rows here, and more would not fit in the cache
		s.routines, s.samplesAhead, f.stride = &k.fresh, ahead, 4*rule.Negative
		f.negativesAhead = ahead * f.stride
	}
	if rule.Decay != 0 {
		f.decays = 1
	}
	return s
}

// Step trains on b. Negatives are taken five at a time, with the positive term in the first pass
// only. With measure, which is slow, it returns the batch's total loss as it was scored.
func (s *Stepper) Step(b *Batch, measure bool) (loss float64) {
	f, n, draws := s.frame, len(b.Pairs), len(b.Pairs)
	if s.Shared {
		draws = 1
	}
	_, _ = f.scores[:8*MaxBatch][8*(n-1)], b.Negatives[:(draws+Ahead)*s.Negative]
	f.samples, f.samplesAhead = &b.Pairs[0], &b.Pairs[:n+Ahead][s.samplesAhead]
	f.last, f.end = 8*(n-1), 8*n
	f.pull, f.push, f.keep = b.Pull, b.Push, max(0, 1-b.Pull*s.Decay)
	for done := 0; done < s.Negative; done += block {
		k := min(block, s.Negative-done)
		f.negatives, f.alarm = &b.Negatives[done], -float32(alarmMargin)/marginUnit
		if s.routines[k-1](f); f.alarmed != 0 {
			s.shorten(b, done, k)
			f.alarm = float32(math.Inf(-1))
			s.routines[k-1](f)
		}
		if measure {
			loss += f.loss(b, k, done == 0)
		}
		f.pull, f.keep = 0, 1
	}
	return loss
}

// shorten cuts the long rows of a pass over b, which has k negatives from the first on.
func (s *Stepper) shorten(b *Batch, first, k int) {
	limit := maxSwing / min(b.Pull, soundRate) // of a row's square
	cut := func() {
		for i, square := range s.dotter.Squares(s.rows) {
			if square > limit {
				// It is measured again, since it may be in the list twice.
				row := unsafe.Slice(s.rows[i], s.U.Dim)
				scale := min(1, float32(math.Sqrt(float64(limit/dot(row, row)))))
				for col := range row {
					row[col] *= scale
				}
			}
		}
		s.rows = s.rows[:0]
	}
	for _, pair := range b.Pairs {
		s.rows = append(s.rows, &s.U.Row(int(pair.Source))[0], &s.C.Row(int(pair.Target))[0])
	}
	cut()
	for at := first; at < len(b.Negatives); at += s.Negative {
		for _, n := range b.Negatives[at : at+k] {
			s.rows = append(s.rows, &s.C.Row(int(n))[0])
		}
	}
	cut()
}

// loss totals −log σ over the terms just scored, with one logarithm for each kind of term.
func (f *frame) loss(b *Batch, k int, positive bool) float64 {
	var pulls, pushes logSum
	for s := range b.Pairs {
		if positive {
			pulls.add(f.margin(s, 0))
		}
		for i := range k {
			pushes.add(f.margin(s, 1+i))
		}
	}
	if b.Pull == b.Push {
		return pulls.total() + pushes.total()
	}
	return pulls.total() + pushes.total()*float64(b.Push/b.Pull)
}

// logSum is a sum of −log σ(m), kept as sum + log(1 + rest).
type logSum struct{ sum, rest float64 }

func (l *logSum) add(z float32) {
	if !(z > -1) {
		l.sum -= marginUnit * float64(z)
		return
	}
	e := float64(expMargin(-min(z, 1)))
	if l.rest += e + l.rest*e; l.rest > 1e200 {
		l.sum, l.rest = l.total(), 0
	}
}

func (l *logSum) total() float64 { return l.sum + math.Log1p(l.rest) }
