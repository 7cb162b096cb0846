package kernel

import "unsafe"

// plain is the kernel in Go: the specification of the others.
func plain() *Kernel {
	k := &Kernel{name: "go", lanes: 1, sum: sumGo, pairs: pairsGo, cross: crossGo}
	for i := range block {
		k.shared[i] = func(f *frame) { stepGo(f, i+1, f.end/16) }
		k.fresh[i] = func(f *frame) { stepGo(f, i+1, 1) }
	}
	return k
}

// The first terms of exp(−x/16), and the bound on x.
const (
	term1 = -1.0 / 16
	term2 = term1 * term1 / 2
	term3 = term2 * term1 / 3
	term4 = term3 * term1 / 4
	clamp = 16
)

// sigmoid is within 1e-5 of 1/(1+exp(−x)), using only operations that every vector unit has.
func sigmoid(x float32) float32 { return 1 / (1 + expMinus(max(min(x, clamp), -clamp))) }

func expMinus(x float32) float32 {
	e := 1 + x*(term1+x*(term2+x*(term3+x*term4)))
	for range 4 {
		e *= e
	}
	return e
}

// stepGo trains a batch in which each run of `sharing` samples has k negatives. The order of
// its reads and writes defines what happens when rows are the same.
func stepGo(f *frame, k, sharing int) {
	samples, dim := f.end/16, f.width/4
	pairs := unsafe.Slice(f.pairs, 2*samples)
	negatives := func(sample int) []*float32 {
		return unsafe.Slice((**float32)(unsafe.Add(unsafe.Pointer(f.negatives), sample*f.stride)), k)
	}

	for s := range samples {
		u, scores, g := unsafe.Slice(pairs[2*s], dim), f.scores[8*s:], f.gradients[8*s:]
		scores[0] = dot(u, unsafe.Slice(pairs[2*s+1], dim))
		g[0] = f.pull * (1 - sigmoid(scores[0]))
		for i, n := range negatives(s) {
			scores[1+i] = dot(u, unsafe.Slice(n, dim))
			g[1+i] = -f.push * sigmoid(scores[1+i])
		}
	}

	for first := 0; first < samples; first += sharing {
		rows := negatives(first)
		for col := range dim {
			var n, dn [block]float32
			for s := first; s < first+sharing; s++ {
				u := *element(pairs[2*s], col)
				for i, gi := range f.gradients[8*s+1:][:k] {
					dn[i] += gi * u
				}
			}
			for i, row := range rows {
				n[i] = *element(row, col)
				*element(row, col) += dn[i]
			}
			for s := first; s < first+sharing; s++ {
				pu, pc, g := element(pairs[2*s], col), element(pairs[2*s+1], col), f.gradients[8*s:][:1+k]
				u, c := *pu, *pc
				sum := u + g[0]*c
				for i, gi := range g[1:] {
					sum += gi * n[i]
				}
				*pc = c + g[0]*u
				*pu = sum
			}
		}
	}
}

func sumGo(f *frame) {
	out, weights := unsafe.Slice(f.out, f.width/4), unsafe.Slice(f.weights, f.end)
	for i, row := range unsafe.Slice(f.pairs, f.end) {
		for col, x := range unsafe.Slice(row, len(out)) {
			out[col] += weights[i] * x
		}
	}
}

func element(row *float32, col int) *float32 {
	return (*float32)(unsafe.Add(unsafe.Pointer(row), 4*col))
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
