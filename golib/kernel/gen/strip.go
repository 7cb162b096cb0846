package main

// A shared step updates its rows a strip of columns at a time: as many vectors as let every
// negative's strip stay in registers while the samples pass.

// strips walks col over a row in the widest strips that fit.
func (m emitter) strips(body func(vectors, lanes int)) {
	m.set(col, 0)
	widest := m.vectors() / 8
	m.while(col, field(map[int]string{2: "twos", 4: "fours"}[widest]), 4*widest*m.lanes(), func() {
		body(widest, m.lanes())
	})
	end := m.label("row")
	m.jumpNotBelow(col, field("width"), end)
	for n := widest * m.lanes() / 2; n > 0; n /= 2 {
		skip := m.label("skip")
		m.jumpUnlessBit(field("width"), 4*n, skip)
		body(max(1, n/m.lanes()), min(n, m.lanes()))
		m.inc(col, 4*n)
		m.mark(skip)
	}
	m.mark(end)
}

// strip is that many vectors from col on, of that many lanes, in a step with k negatives.
type strip struct {
	emitter
	k, size, used int
}

// The negatives' own registers are free by now.
const (
	stripU     = n0 // the strip in row 0 of each matrix
	stripC     = n0 + 1
	stripNow   = n0 + 2 // the samples
	stripAhead = n0 + 3
)

func (s strip) held(i, j int) vec        { return vec(i*s.size + j) }
func (s strip) temporary(i int) vec      { return vec(s.k*s.size + i) }
func (s strip) part(row gpr, j int) addr { return at(row).plus(4 * s.used * j) }

// find points r at the strip of a row of matrix u or c.
func (s strip) find(r gpr, number addr, matrix string) {
	s.product(r, number, field(matrix+"Stride"))
	s.addRegister(r, map[string]gpr{"u": stripU, "c": stripC}[matrix])
}

// fetch prefetches the strip of a row to come.
func (s strip) fetch(number addr, matrix string) {
	s.find(spare, number, matrix)
	bytes := 4 * s.size * s.used
	if bytes < cacheLine {
		s.claim(at(spare).plus(bytes - 1))
	}
	for line := 0; line+cacheLine <= bytes; line += cacheLine {
		s.claim(at(spare).plus(line))
	}
}

// pushNegatives updates the negatives, and leaves their old values in the held registers.
func (s strip) pushNegatives() {
	s.get(stripU, field("u"))
	s.addRegister(stripU, col)
	s.get(stripC, field("c"))
	s.addRegister(stripC, col)
	s.get(stripNow, field("samples"))
	s.get(stripAhead, field("samplesAhead"))
	for _, change := range registers(0, s.k*s.size) {
		s.zero(change)
	}
	g := s.temporary(s.size)
	s.eachSample(1, func() {
		s.fetch(at(stripAhead).indexed(sample, 1).plus(4), "c")
		s.find(u0, at(stripNow).indexed(sample, 1), "u")
		for j := range s.size {
			s.load(s.temporary(j), s.part(u0, j), s.used)
		}
		for i := range s.k {
			s.broadcast(g, gradient(1+i))
			for j := range s.size {
				s.fma(s.held(i, j), g, s.temporary(j))
			}
		}
	})

	old := s.temporary(0)
	s.get(u1, field("negatives"))
	s.get(c1, field("negativesAhead"))
	s.addRegister(c1, u1)
	for i := range s.k {
		s.fetch(at(c1).plus(4*i), "c")
		s.find(c0, at(u1).plus(4*i), "c")
		for j := range s.size {
			s.load(old, s.part(c0, j), s.used)
			s.arith("ADD", s.held(i, j), s.held(i, j), old)
			s.store(s.part(c0, j), s.held(i, j), s.used)
			s.move(s.held(i, j), old)
		}
	}
}

// moveSamples updates each sample's u and c.
func (s strip) moveSamples(decays bool) {
	g := s.temporary(s.size)
	s.broadcast(s.keep(), field("keep"))
	s.eachSample(1, func() {
		s.fetch(at(stripAhead).indexed(sample, 1), "u")
		s.find(u0, at(stripNow).indexed(sample, 1), "u")
		s.find(c0, at(stripNow).indexed(sample, 1).plus(4), "c")
		for i := range s.k {
			s.broadcast(g, gradient(1+i))
			for j := range s.size {
				s.accumulateProduct(i == 0, s.temporary(j), g, s.held(i, j))
			}
		}
		s.broadcast(g, gradient(0))
		for j := range s.size {
			s.pull(g, s.temporary(j), s.part(u0, j), s.part(c0, j), s.used, decays)
		}
	})
}
