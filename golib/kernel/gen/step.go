package main

// The routines here follow stepGo in the kernel package. A sample has 16 bytes of frame.pairs,
// and 32 of frame.scores and frame.gradients.
const (
	sample gpr = 1 + iota // 16 × the sample's number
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

func negative(i int) gpr     { return n0 + gpr(i) }
func column(row gpr) addr    { return at(row).indexed(col, 1) }
func gradient(slot int) addr { return field("gradients").indexed(sample, 2).plus(4 * slot) }
func registers(from, n int) []vec {
	v := make([]vec, n)
	for i := range v {
		v[i] = vec(from + i)
	}
	return v
}

// sharedStep trains a batch whose samples share k negatives.
func (m emitter) sharedStep(k int) {
	m.touchAhead()
	m.rewind()
	m.negatives(k)
	m.set(sample, 0)
	m.while(sample, field("last"), 2*16, func() {
		m.fetchAhead()
		m.dots(k, 2)
	})
	m.while(sample, field("end"), 16, func() { m.dots(k, 1) })
	m.gradients()

	m.set(col, 0)
	m.while(col, field("doubles"), 8*m.lanes(), func() {
		m.fetchAhead()
		m.pushNegatives(k, 2, m.lanes())
	})
	m.columns(col, func(lanes int) { m.pushNegatives(k, 1, lanes) })

	// From here on the negatives are their old values.
	for i := range k {
		m.get(negative(i), field("out"))
		for range i {
			m.add(negative(i), field("kept"))
		}
	}
	m.set(sample, 0)
	m.while(sample, field("last"), 2*16, func() {
		m.fetchAhead()
		m.moveSamples(k, 2)
	})
	m.while(sample, field("end"), 16, func() { m.moveSamples(k, 1) })
}

// pushNegatives updates n vectors of every negative, and keeps their old values in frame.out.
// The changes stay in registers while the samples pass.
func (m emitter) pushNegatives(k, n, lanes int) {
	const u, g vec = 12, 14
	for _, change := range registers(0, n*k) {
		m.zero(change)
	}
	m.get(spare, field("pairs"))
	m.eachSample(1, func() {
		m.get(u0, at(spare).indexed(sample, 1))
		for j := range n {
			m.load(u+vec(j), column(u0).plus(4*lanes*j), lanes)
		}
		for i := range k {
			m.broadcast(g, gradient(1+i))
			for j := range n {
				m.fma(vec(i*n+j), g, u+vec(j))
			}
		}
	})
	m.get(spare, field("out"))
	for i := range k {
		for j := range n {
			m.load(u, column(negative(i)).plus(4*lanes*j), lanes)
			m.store(column(spare).plus(4*lanes*j), u, lanes)
			m.arith("ADD", u, u, vec(i*n+j))
			m.store(column(negative(i)).plus(4*lanes*j), u, lanes)
		}
		m.add(spare, field("kept"))
	}
}

// moveSamples updates u and c of n samples, 1 or 2, whose gradients stay in registers.
func (m emitter) moveSamples(k, n int) {
	const change, c vec = 12, 15
	g := func(s, slot int) vec { return vec(s*(1+k) + slot) }
	m.pairs(n)
	m.aim(1)
	for s := range n {
		for slot := range 1 + k {
			m.broadcast(g(s, slot), gradient(8*s+slot))
		}
	}
	m.set(col, 0)
	m.columns(col, func(lanes int) {
		m.claim(column(spare))
		for i := range k {
			m.load(c, column(negative(i)), lanes)
			for s := range n {
				if i == 0 {
					m.arith("MUL", change+vec(s), g(s, 1), c)
				} else {
					m.fma(change+vec(s), g(s, 1+i), c)
				}
			}
		}
		for s := range n {
			m.pull(g(s, 0), change+vec(s), u0+gpr(2*s), c0+gpr(2*s), lanes)
		}
	})
}

// pull draws one vector of u and of c together by g, and adds the negatives' change to u.
func (m emitter) pull(g, change vec, uRow, cRow gpr, lanes int) {
	const u, c vec = 14, 15
	m.load(u, column(uRow), lanes)
	m.load(c, column(cRow), lanes)
	m.fma(change, g, c)
	m.fma(c, g, u)
	m.arith("ADD", u, u, change)
	m.store(column(cRow), c, lanes)
	m.store(column(uRow), u, lanes)
}

// freshStep trains a batch whose samples each have k negatives of their own.
func (m emitter) freshStep(k int) {
	m.touchAhead()
	m.rewind()
	m.eachSample(1, func() {
		m.fetchAhead()
		m.negatives(k)
		m.dots(k, 1)
	})
	m.gradients()

	g := registers(0, 1+k)
	const sum, u, n vec = 12, 14, 15
	m.rewind()
	m.eachSample(1, func() {
		m.fetchAhead()
		m.negatives(k)
		m.pairs(1)
		for slot := range g {
			m.broadcast(g[slot], gradient(slot))
		}
		m.set(col, 0)
		m.columns(col, func(lanes int) {
			m.load(u, column(u0), lanes)
			for i := range k {
				m.load(n, column(negative(i)), lanes)
				if i == 0 {
					m.arith("MUL", sum, g[1], n)
				} else {
					m.fma(sum, g[1+i], n)
				}
				m.fma(n, g[1+i], u)
				m.store(column(negative(i)), n, lanes)
			}
			m.pull(g[0], sum, u0, c0, lanes)
		})
	})
}

func (m emitter) eachSample(stride int, body func()) {
	m.set(sample, 0)
	m.while(sample, field("end"), 16*stride, body)
}

// negatives loads the next k negatives, and moves on by frame.stride bytes.
func (m emitter) negatives(k int) {
	m.get(spare, field("negatives"))
	m.get(col, field("cursor"))
	for i := range k {
		m.get(negative(i), column(spare).plus(8*i))
	}
	m.add(col, field("stride"))
	m.put(field("cursor"), col)
}

func (m emitter) rewind() {
	m.set(col, 0)
	m.put(field("cursor"), col)
}

// pairs loads the rows of n samples, from the current one on.
func (m emitter) pairs(n int) {
	m.get(spare, field("pairs"))
	for i, r := range []gpr{u0, c0, u1, c1}[:2*n] {
		m.get(r, at(spare).indexed(sample, 1).plus(8*i))
	}
}

// dots scores n samples, 1 or 2, against their contexts and the negatives.
func (m emitter) dots(k, n int) {
	const u, row vec = 12, 14
	m.pairs(n)
	m.aim(0)
	for _, sum := range registers(0, n*(1+k)) {
		m.zero(sum)
	}
	m.set(col, 0)
	m.columns(col, func(lanes int) {
		m.claim(column(spare))
		for s := range n {
			m.load(u+vec(s), column(u0+gpr(2*s)), lanes)
			m.load(row, column(c0+gpr(2*s)), lanes)
			m.fma(vec(s*(1+k)), u+vec(s), row)
		}
		for i := range k {
			m.load(row, column(negative(i)), lanes)
			for s := range n {
				m.fma(vec(s*(1+k)+1+i), u+vec(s), row)
			}
		}
	})
	for s := range n {
		m.reduce(field("scores").indexed(sample, 2).plus(32*s), registers(s*(1+k), 1+k))
	}
}

// gradients turns every score x into rate·(label − σ(x)), as kernel.sigmoid defines σ.
func (m emitter) gradients() {
	const high, low, one, x, p, q vec = 0, 1, 2, 3, 4, 5
	terms := append([]vec{one}, registers(6, 4)...)
	for i, v := range append([]vec{high, low}, terms...) {
		m.broadcast(v, field("constants").plus(4*i))
	}
	vectors := max(1, 8/m.lanes()) // that cover a whole number of samples
	label, rate := registers(10, vectors), registers(12, vectors)
	m.broadcast(p, field("pull"))
	m.broadcast(q, field("push"))
	for i := range vectors {
		m.load(label[i], field("labels").plus(4*m.lanes()*i), m.lanes())
		m.arith("SUB", x, one, label[i])
		m.arith("MUL", rate[i], x, q)
		m.fma(rate[i], label[i], p)
	}
	m.eachSample(vectors*m.lanes()/8, func() {
		for i := range vectors {
			m.load(x, field("scores").indexed(sample, 2).plus(4*m.lanes()*i), m.lanes())
			m.arith("MIN", x, x, high)
			m.arith("MAX", x, x, low)
			e := terms[4]
			for j, next := range []vec{p, q, p, q} {
				m.move(next, terms[3-j])
				m.fma(next, e, x)
				e = next
			}
			for range 4 {
				m.arith("MUL", e, e, e)
			}
			m.arith("ADD", e, e, one)
			m.arith("DIV", e, one, e)
			m.arith("SUB", e, label[i], e)
			m.arith("MUL", e, e, rate[i])
			m.store(gradient(m.lanes()*i), e, m.lanes())
		}
	})
}

// touchAhead prefetches the first line of every row of the batch to come. A prefetch stalls until
// its address is translated, so the misses of the TLB are best taken all at once.
func (m emitter) touchAhead() {
	const next, row = u0, c0
	m.get(spare, field("next"))
	m.set(next, 0)
	m.while(next, field("aheadEnd"), 1, func() {
		m.get(row, at(spare).indexed(next, 8))
		m.claim(at(row))
	})
}

// aim points spare at a row for a loop over columns to prefetch as it goes: the u of this sample
// in the batch to come, or of a later one. These rows are the furthest from the core, and come
// quicker line by line than in fetchAhead's bursts. It follows pairs, and falls back on this u.
func (m emitter) aim(later int) {
	aimed := m.label("aimed")
	m.get(spare, at(spare).indexed(sample, 1))
	m.jumpNotBelow(sample, field("streamed"), aimed)
	m.get(spare, field("next"))
	m.get(spare, at(spare).indexed(sample, 1).plus(16*later))
	m.mark(aimed)
}

// fetchAhead prefetches the next few rows of the batch to come, so that its cache misses are
// spread over this one's arithmetic. It destroys the registers of the current samples' rows.
func (m emitter) fetchAhead() {
	const next, row, taken, line = u0, c0, u1, c1
	m.get(taken, field("due"))
	m.add(taken, field("quota"))
	m.put(field("due"), taken)
	end := m.label("fetched")
	m.get(next, field("ahead"))
	m.get(taken, field("taken"))
	m.while(taken, field("due"), 1<<16, func() {
		m.jumpNotBelow(next, field("aheadEnd"), end)
		chosen := m.label("chosen")
		m.jumpNotBelow(next, field("streamedEnd"), chosen)
		m.inc(next, 1) // past a u that aim sees to
		m.mark(chosen)
		m.get(spare, field("next"))
		m.get(row, at(spare).indexed(next, 8))
		m.inc(next, 1)
		m.set(line, 0)
		m.while(line, field("fours"), 256, func() {
			for i := range 4 {
				m.claim(at(row).indexed(line, 1).plus(64 * i))
			}
		})
		m.while(line, field("reach"), 64, func() { m.claim(at(row).indexed(line, 1)) })
	})
	m.mark(end)
	m.put(field("ahead"), next)
	m.put(field("taken"), taken)
}
