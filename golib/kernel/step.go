package kernel

import (
	"math"
	"unsafe"
)

// MaxBatch is the most samples in a Batch.
const MaxBatch = 64

// Batch is a few samples that are trained together: all are scored before any is updated.
type Batch struct {
	// Rows holds u and c for each sample, then the negatives: K in all if they are shared,
	// and otherwise K for each sample in turn. Any of the rows may be the same.
	Rows    []*float32
	Samples int
	// Pull and Push are the rates of the positive and of the negative terms.
	Pull, Push float32
}

// Stepper ascends log σ(c·u) + Σ log σ(−n·u). It is one worker's scratch state.
type Stepper struct {
	frame    *frame
	routines *[block]func(*frame)
	negative int
	shared   bool
	columns  int
}

// NewStepper prepares for rows of dim values and the given number of negatives.
func (k *Kernel) NewStepper(dim, negative int, shared bool) *Stepper {
	f := k.newFrame(dim)
	f.labels[0], f.labels[8] = 1, 1
	f.constants = [8]float32{clamp, -clamp, 1, term1, term2, term3, term4}
	f.reach = f.width + 64 - min(f.width&-f.width, 64) // rows may start inside a cache line
	f.fours = f.reach &^ 255
	s := &Stepper{frame: f, routines: &k.shared, negative: negative, shared: shared, columns: dim / (2 * k.lanes)}
	if shared {
		f.doubles, f.kept = 8*k.lanes*s.columns, (f.width+63)&^63
		kept := make([]float32, (block*f.kept+64)/4)
		f.out = &kept[-uintptr(unsafe.Pointer(&kept[0]))%64/4]
	} else {
		s.routines, f.stride = &k.fresh, 8*negative
	}
	return s
}

// Step trains on b while it prefetches the rows in next. Negatives are taken five at a time,
// with the positive term in the first pass only.
func (s *Stepper) Step(b *Batch, next []*float32) { s.step(b, next, false) }

// StepLoss is Step, and returns the batch's total loss as it was scored. It is slower.
func (s *Stepper) StepLoss(b *Batch, next []*float32) float64 { return s.step(b, next, true) }

func (s *Stepper) step(b *Batch, next []*float32, measure bool) (loss float64) {
	f, draws, stops := s.frame, b.Samples, 2*b.Samples
	if s.shared {
		draws, stops = 1, max(1, b.Samples&^1+s.columns)
	}
	negatives := b.Rows[2*b.Samples:][:draws*s.negative]
	_ = f.scores[8*b.Samples] // at most MaxBatch
	f.pairs, f.pull, f.push = &b.Rows[0], b.Pull, b.Push
	f.last, f.end = 16*(b.Samples-1), 16*b.Samples
	f.ahead, f.aheadEnd, f.due, f.taken = 0, len(next), 0, 0
	streamed := min(b.Samples, len(next)/(2+s.negative))
	if s.shared {
		streamed = max(0, min(b.Samples, (len(next)-s.negative)/2)) &^ 1 // they go two at a time
	}
	f.streamed, f.streamedEnd = 16*streamed, 2*streamed
	if len(next) > 0 {
		f.next, f.quota = &next[0], int(uint32((len(next)-streamed)<<16)/uint32(stops))
	}
	for done := 0; done < s.negative; done += block {
		k := min(block, s.negative-done)
		f.negatives = &negatives[done]
		s.routines[k-1](f)
		if measure {
			loss += f.loss(b, k, done == 0)
		}
		f.pull = 0
	}
	return loss
}

// loss totals −log σ over the terms just scored, with one logarithm for each kind of term.
func (f *frame) loss(b *Batch, k int, positive bool) float64 {
	var pulls, pushes logSum
	for s := range b.Samples {
		scores := f.scores[8*s:][:1+k]
		if positive {
			pulls.add(scores[0])
		}
		for _, x := range scores[1:] {
			pushes.add(-x)
		}
	}
	if b.Pull == b.Push {
		return pulls.total() + pushes.total()
	}
	return pulls.total() + pushes.total()*float64(b.Push/b.Pull)
}

// logSum is a sum of −log σ(x), kept as sum + log(1 + rest).
type logSum struct{ sum, rest float64 }

func (l *logSum) add(x float32) {
	if !(x > -clamp) {
		l.sum -= float64(x)
		return
	}
	e := float64(expMinus(min(x, clamp)))
	if l.rest += e + l.rest*e; l.rest > 1e200 {
		l.sum, l.rest = l.total(), 0
	}
}

func (l *logSum) total() float64 { return l.sum + math.Log1p(l.rest) }
