package kernel

// Summer adds up weighted rows. It is one worker's scratch state.
type Summer struct {
	frame   *frame
	routine func(*frame)
}

// NewSummer prepares for rows of dim values.
func (k *Kernel) NewSummer(dim int) Summer { return Summer{k.newFrame(dim), k.sum} }

// Add adds Σ weights[i]·rows[i] to out, which must not be among the rows. Pass a few dozen
// rows at a time, so that they stay in the cache.
func (s Summer) Add(out []float32, rows []*float32, weights []float32) {
	if len(rows) == 0 {
		return
	}
	f := s.frame
	_, _ = out[f.width/4-1], weights[len(rows)-1]
	f.out, f.pairs, f.weights, f.end = &out[0], &rows[0], &weights[0], len(rows)
	s.routine(f)
}
