package kernel

import "unsafe"

// Summer adds up weighted rows. It is one worker's scratch state.
type Summer struct {
	frame  *frame
	kernel *Kernel
}

// NewSummer prepares for rows of dim values.
func (k *Kernel) NewSummer(dim int) Summer { return Summer{k.newFrame(dim), k} }

// Add adds Σ weights[i]·rows[i] to out, which must not be among the rows. Pass a few dozen
// rows at a time, so that they stay in the cache.
func (s Summer) Add(out []float32, rows []*float32, weights []float32) {
	if len(rows) == 0 {
		return
	}
	f := s.frame
	_, _ = out[f.width/4-1], weights[len(rows)-1]
	f.out, f.pairs, f.weights, f.end = &out[0], &rows[0], &weights[0], len(rows)
	s.kernel.sum(f)
}

// lookAhead is how many rows early Gather starts to fetch one.
const lookAhead = 12

// Gather is Add for rows of a matrix, by number. It fetches ahead, even past the end of the
// numbers into their capacity, where a graph has the next vertex's.
func (s Summer) Gather(out []float32, m Matrix, numbers []int32, weights []float32) {
	if len(numbers) == 0 {
		return
	}
	f := s.frame
	_, _ = out[f.width/4-1], weights[len(numbers)-1]
	f.out, f.negatives, f.weights, f.end = &out[0], &numbers[0], &weights[0], len(numbers)
	f.u, f.uStride, f.negativesAhead = &m.Data[0], 4*m.Stride, 4*min(lookAhead, cap(numbers)-len(numbers))
	s.kernel.gather(f)
}

// Mix sets out to a·x + b·y. It may be either of them.
func (s Summer) Mix(out []float32, a float32, x []float32, b float32, y []float32) {
	f := s.frame
	_, _, _ = out[f.width/4-1], x[f.width/4-1], y[f.width/4-1]
	f.out, f.pull, f.u, f.push, f.c = &out[0], a, &x[0], b, &y[0]
	s.kernel.mix(f)
}

func gatherGo(f *frame) {
	out, weights := unsafe.Slice(f.out, f.width/4), unsafe.Slice(f.weights, f.end)
	for i, number := range unsafe.Slice(f.negatives, f.end) {
		for col, x := range unsafe.Slice(element(f.u, int(number)*f.uStride/4), len(out)) {
			out[col] += weights[i] * x
		}
	}
}

func mixGo(f *frame) {
	out, y := unsafe.Slice(f.out, f.width/4), unsafe.Slice(f.c, f.width/4)
	for col, x := range unsafe.Slice(f.u, len(out)) {
		out[col] = f.pull*x + f.push*y[col]
	}
}
