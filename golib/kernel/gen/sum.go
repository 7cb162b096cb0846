package main

// sum follows sumGo in the kernel package.
func (m emitter) sum() {
	const rows = u0
	m.get(rows, field("pairs"))
	m.addRows(func(row gpr, _ int) { m.get(row, at(rows).indexed(sample, 8)) })
}

// gather follows gatherGo. As it reads a strip of one row it prefetches that of a later one.
func (m emitter) gather() {
	const numbers, later, next = u0, n0, spare
	m.get(numbers, field("negatives"))
	m.get(later, field("negatives"))
	m.add(later, field("negativesAhead"))
	m.addRows(func(row gpr, bytes int) {
		m.locate(row, at(numbers).indexed(sample, 4), "u")
		m.locate(next, at(later).indexed(sample, 4), "u")
		for line := 0; line < bytes; line += cacheLine {
			m.prefetch(column(next).plus(line))
		}
	})
}

// addRows adds weighted rows to frame.out, strip by strip. find points to the next of them.
func (m emitter) addRows(find func(row gpr, bytes int)) {
	const weights, out, row = c0, u1, c1
	const x, w vec = 14, 15
	m.get(weights, field("weights"))
	m.get(out, field("out"))
	strip := func(vectors, lanes int) {
		sums := registers(0, vectors)
		for i, sum := range sums {
			m.load(sum, column(out).plus(4*lanes*i), lanes)
		}
		m.set(sample, 0)
		m.while(sample, field("end"), 1, func() {
			find(row, 4*lanes*vectors)
			m.broadcast(w, at(weights).indexed(sample, 4))
			for i, sum := range sums {
				m.load(x, column(row).plus(4*lanes*i), lanes)
				m.fma(sum, w, x)
			}
		})
		for i, sum := range sums {
			m.store(column(out).plus(4*lanes*i), sum, lanes)
		}
	}
	m.set(col, 0)
	vectors := min(8, 64/m.lanes())
	m.while(col, field("strips"), 4*vectors*m.lanes(), func() { strip(vectors, m.lanes()) })
	m.columns(col, func(lanes int) { strip(1, lanes) })
}

// mix follows mixGo.
func (m emitter) mix() {
	const first, second, out = u0, c0, u1
	const x, y, a, b vec = 0, 1, 2, 3
	m.get(first, field("u"))
	m.get(second, field("c"))
	m.get(out, field("out"))
	m.broadcast(a, field("pull"))
	m.broadcast(b, field("push"))
	m.set(col, 0)
	m.columns(col, func(lanes int) {
		m.load(x, column(first), lanes)
		m.load(y, column(second), lanes)
		m.arith("MUL", x, x, a)
		m.fma(x, y, b)
		m.store(column(out), x, lanes)
	})
}
