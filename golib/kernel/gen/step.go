package main

// The routines here follow stepGo in the kernel package. A sample has 8 bytes of frame.samples,
// and 32 of frame.scores and frame.gradients.
const (
	sample gpr = 1 + iota // 8 × the sample's number
	col
	u0
	c0
	u1
	c1
	n0 // and the four after it
	_
	_
	_
	_
	spare
)

const cacheLine = 64

func negative(i int) gpr     { return n0 + gpr(i) }
func column(row gpr) addr    { return at(row).indexed(col, 1) }
func score(slot int) addr    { return field("scores").indexed(sample, 4).plus(4 * slot) }
func gradient(slot int) addr { return field("gradients").indexed(sample, 4).plus(4 * slot) }
func registers(from, n int) []vec {
	v := make([]vec, n)
	for i := range v {
		v[i] = vec(from + i)
	}
	return v
}

// sharedStep trains a batch whose samples share k negatives.
func (m emitter) sharedStep(k int) {
	m.get(spare, field("negatives"))
	for i := range k {
		m.locate(negative(i), at(spare).plus(4*i), "c")
	}
	m.set(sample, 0)
	m.while(sample, field("last"), 2*8, func() { m.dots(k, 2) })
	m.while(sample, field("end"), 8, func() { m.dots(k, 1) })
	m.gradients(func() {
		m.strips(func(vectors, lanes int) {
			s := strip{m, k, vectors, lanes}
			s.pushNegatives()
			if vectors < 2 {
				s.moveSamples(true)
				return
			}
			// Decay is a tenth of the arithmetic, so the wide strips go without it when they can.
			m.either(field("decays"), s.moveSamples)
		})
	})
}

// freshStep trains a batch whose samples each have k negatives of their own.
func (m emitter) freshStep(k int) {
	eachSample := func(body func()) {
		m.get(spare, field("negatives"))
		m.put(field("cursor"), spare)
		m.eachSample(1, body)
	}
	takeNegatives := func() {
		m.get(spare, field("cursor"))
		for i := range k {
			m.locate(negative(i), at(spare).plus(4*i), "c")
		}
		m.add(spare, field("stride"))
		m.put(field("cursor"), spare)
	}
	// Each of the two loops fetches about half of the rows of a sample to come.
	eachSample(func() {
		m.fetchRows(true, 0, k/3)
		takeNegatives()
		m.dots(k, 1)
	})
	m.gradients(func() {
		g := registers(0, 1+k)
		const sum, u, n vec = 10, 11, 12
		m.broadcast(m.keep(), field("keep"))
		eachSample(func() {
			m.fetchRows(false, k/3, k)
			takeNegatives()
			m.pairs(1)
			for slot := range g {
				m.broadcast(g[slot], gradient(slot))
			}
			m.set(col, 0)
			m.columns(col, func(lanes int) {
				m.load(u, column(u0), lanes)
				for i := range k {
					m.load(n, column(negative(i)), lanes)
					m.accumulateProduct(i == 0, sum, g[1+i], n)
					m.fma(n, g[1+i], u)
					m.store(column(negative(i)), n, lanes)
				}
				m.pull(g[0], sum, column(u0), column(c0), lanes, true)
			})
		})
	})
}

// fetchRows prefetches negatives lo to hi of a sample to come, and with pair its u and c too.
func (m emitter) fetchRows(pair bool, lo, hi int) {
	var rows []gpr
	if pair {
		m.get(spare, field("samplesAhead"))
		m.locate(u0, at(spare).indexed(sample, 1), "u")
		m.locate(c0, at(spare).indexed(sample, 1).plus(4), "c")
		rows = []gpr{u0, c0}
	}
	m.get(spare, field("cursor"))
	m.add(spare, field("negativesAhead"))
	for i := lo; i < hi; i++ {
		m.locate(negative(i), at(spare).plus(4*i), "c")
		rows = append(rows, negative(i))
	}
	m.set(col, 0)
	m.while(col, field("reach"), cacheLine, func() {
		for _, row := range rows {
			m.claim(column(row))
		}
	})
}

// locate points r at the row of matrix u or c that a number names.
func (m emitter) locate(r gpr, number addr, matrix string) {
	m.product(r, number, field(matrix+"Stride"))
	m.add(r, field(matrix))
}

func (m emitter) eachSample(stride int, body func()) {
	m.set(sample, 0)
	m.while(sample, field("end"), 8*stride, body)
}

// pairs locates the rows of n samples, from the current one on.
func (m emitter) pairs(n int) {
	m.get(spare, field("samples"))
	for i, r := range []gpr{u0, c0, u1, c1}[:2*n] {
		m.locate(r, at(spare).indexed(sample, 1).plus(4*i), []string{"u", "c"}[i%2])
	}
}

// accumulateProduct starts a sum with a·b, or adds that to it.
func (m emitter) accumulateProduct(first bool, sum, a, b vec) {
	if first {
		m.arith("MUL", sum, a, b)
	} else {
		m.fma(sum, a, b)
	}
}

// dots scores n samples, 1 or 2, against their contexts and the negatives.
func (m emitter) dots(k, n int) {
	const u, row vec = 12, 14
	m.pairs(n)
	var sums [][]vec
	for s := range n {
		sums = append(sums, registers(s*(1+k), 1+k))
	}
	for _, sum := range registers(0, n*(1+k)) {
		m.zero(sum)
	}
	vector := func(offset, lanes int) {
		for s := range n {
			m.load(u+vec(s), column(u0+gpr(2*s)).plus(offset), lanes)
			m.load(row, column(c0+gpr(2*s)).plus(offset), lanes)
			m.fma(sums[s][0], u+vec(s), row)
		}
		for i := range k {
			m.load(row, column(negative(i)).plus(offset), lanes)
			for s := range n {
				m.fma(sums[s][1+i], u+vec(s), row)
			}
		}
	}
	m.set(col, 0)
	m.while(col, field("fours"), 16*m.lanes(), func() {
		for j := range 4 {
			vector(4*m.lanes()*j, m.lanes())
		}
	})
	m.columns(col, func(lanes int) { vector(0, lanes) })
	m.reduce(score(0), sums...)
}

// gradients turns every score into its gradient, as kernel.gradient does, and then runs apply.
// If a score raises the alarm it sets frame.alarmed instead. sample is at frame.end.
func (m emitter) gradients(apply func()) {
	const one, minusOne, least, z, p, q vec = 0, 1, 2, 3, 4, 5
	terms := append([]vec{one, one}, registers(6, 3)...)
	m.zero(z)
	m.store(score(0), z, min(8, m.lanes())) // a vector may cover one sample past the end
	for i, v := range append([]vec{one, minusOne}, terms[2:]...) {
		m.broadcast(v, field("constants").plus(4*i))
	}
	m.move(least, one)

	vectors := max(1, 8/m.lanes()) // that cover a whole number of samples
	slope, shift, rate := registers(9, vectors), registers(11, vectors), registers(13, vectors)
	m.broadcast(p, field("pull"))
	m.broadcast(q, field("push"))
	for i := range vectors {
		lanes := func(v vec, name string) { m.load(v, field(name).plus(4*m.lanes()*i), m.lanes()) }
		lanes(slope[i], "slopes")
		lanes(shift[i], "shifts")
		lanes(z, "labels")
		m.arith("MUL", rate[i], z, p)
		m.arith("SUB", z, z, one)
		m.fma(rate[i], z, q)
	}
	m.eachSample(vectors*m.lanes()/8, func() {
		for i := range vectors {
			m.load(p, score(m.lanes()*i), m.lanes())
			m.move(z, shift[i])
			m.fma(z, p, slope[i])
			m.arith("MIN", least, least, z)
			m.arith("MIN", z, z, one)
			m.arith("MAX", z, z, minusOne)
			e := terms[4]
			for j, next := range []vec{p, q, p, q} {
				m.move(next, terms[3-j])
				m.fma(next, e, z)
				e = next
			}
			for range 4 {
				m.arith("MUL", e, e, e)
			}
			m.arith("ADD", e, e, one)
			m.arith("DIV", e, rate[i], e)
			m.store(gradient(m.lanes()*i), e, m.lanes())
		}
	})

	alarm := m.label("alarm")
	m.broadcast(p, field("alarm"))
	m.set(spare, 1)
	m.jumpIfAnyBelow(least, p, alarm)
	apply()
	m.set(spare, 0)
	m.mark(alarm)
	m.put(field("alarmed"), spare)
}

// pull finishes one vector of a sample. sum has the negatives' change to u.
func (m emitter) pull(g, sum vec, uAt, cAt addr, lanes int, decays bool) {
	keep, u, c := m.keep(), m.keep()+1, m.keep()+2
	m.load(u, uAt, lanes)
	m.load(c, cAt, lanes)
	m.fma(sum, g, c)
	if decays {
		m.fma(sum, keep, u)
		m.arith("MUL", c, keep, c)
	} else {
		m.arith("ADD", sum, sum, u)
	}
	m.fma(c, g, u)
	m.store(cAt, c, lanes)
	m.store(uAt, sum, lanes)
}

// keep is the register for frame.keep, the first of the three that pull has to itself.
func (m emitter) keep() vec { return vec(m.vectors() - 3) }
