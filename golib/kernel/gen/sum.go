package main

// sum follows sumGo in the kernel package.
func (m emitter) sum() {
	const rows, weights, out, row = u0, c0, u1, c1
	const x, w vec = 14, 15
	m.get(rows, field("pairs"))
	m.get(weights, field("weights"))
	m.get(out, field("out"))
	strip := func(vectors, lanes int) {
		sums := registers(0, vectors)
		for i, sum := range sums {
			m.load(sum, column(out).plus(4*lanes*i), lanes)
		}
		m.set(sample, 0)
		m.while(sample, field("end"), 1, func() {
			m.get(row, at(rows).indexed(sample, 8))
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
