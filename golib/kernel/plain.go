package kernel

import "unsafe"

// plain is the kernel in Go: the specification of the others.
func plain() *Kernel {
	k := &Kernel{name: "go", lanes: 1, sum: sumGo, gather: gatherGo, mix: mixGo, tile: tileGo, pairs: pairsGo, cross: crossGo}
	for i := range block {
		k.shared[i] = func(f *frame) { stepGo(f, i+1, f.end/8) }
		k.fresh[i] = func(f *frame) { stepGo(f, i+1, 1) }
	}
	return k
}

// A term's margin m is its score less the offset, with the sign that makes a high one right.
// The kernels work on z = m / marginUnit, which they hold to ±1.
const marginUnit = 16

// gradient is rate·σ(−m) to within 1e-5 of the rate, by operations that every vector unit has.
func gradient(rate, z float32) float32 { return rate / (1 + expMargin(max(min(z, 1), -1))) }

// expMargin is exp(m): the first terms of exp(z), to the power marginUnit.
func expMargin(z float32) float32 {
	e := 1 + z*(1+z*(1./2+z*(1./6+z*(1./24))))
	for range 4 {
		e *= e
	}
	return e
}

// margin is z for a slot of a sample's scores.
func (f *frame) margin(sample, slot int) float32 {
	return f.scores[8*sample+slot]*f.slopes[slot] + f.shifts[slot]
}

// stepGo trains a batch in which each run of `sharing` samples has k negatives. The order of
// its reads and writes defines what happens when rows are the same.
func stepGo(f *frame, k, sharing int) {
	samples, dim := unsafe.Slice(f.samples, f.end/8), f.width/4
	uRow := func(r int32) []float32 { return unsafe.Slice(element(f.u, int(r)*f.uStride/4), dim) }
	cRow := func(r int32) []float32 { return unsafe.Slice(element(f.c, int(r)*f.cStride/4), dim) }
	negatives := func(sample int) []int32 {
		return unsafe.Slice((*int32)(unsafe.Add(unsafe.Pointer(f.negatives), sample*f.stride)), k)
	}

	f.alarmed = 0
	for s, pair := range samples {
		u, scores, g := uRow(pair.Source), f.scores[8*s:], f.gradients[8*s:]
		scores[0] = dot(u, cRow(pair.Target))
		g[0] = gradient(f.pull, f.margin(s, 0))
		for i, n := range negatives(s) {
			scores[1+i] = dot(u, cRow(n))
			g[1+i] = gradient(-f.push, f.margin(s, 1+i))
		}
		for slot := range 1 + k {
			if f.margin(s, slot) < f.alarm {
				f.alarmed = 1
				return
			}
		}
	}

	var us, cs [MaxBatch][]float32
	for s, pair := range samples {
		us[s], cs[s] = uRow(pair.Source), cRow(pair.Target)
	}
	for first := 0; first < len(samples); first += sharing {
		var rows [block][]float32
		for i, n := range negatives(first) {
			rows[i] = cRow(n)
		}
		for col := range dim {
			var n, dn [block]float32
			for s := first; s < first+sharing; s++ {
				for i, gi := range f.gradients[8*s+1:][:k] {
					dn[i] += gi * us[s][col]
				}
			}
			for i, row := range rows[:k] {
				n[i] = row[col]
				row[col] += dn[i]
			}
			for s := first; s < first+sharing; s++ {
				u, c, g := us[s][col], cs[s][col], f.gradients[8*s:][:1+k]
				sum := f.keep*u + g[0]*c
				for i, gi := range g[1:] {
					sum += gi * n[i]
				}
				cs[s][col] = f.keep*c + g[0]*u
				us[s][col] = sum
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
