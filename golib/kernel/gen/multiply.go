package main

// tileRows matches the constant of that name in the kernel package.
const tileRows = 6

// tile follows tileGo in the kernel package. It holds a strip of all of the product's rows in
// registers, so that each value loaded serves several of them.
func (m emitter) tile() {
	const right, out = spare - 1, spare - 2
	m.get(list, field("pairs"))
	left := m.nextRows(tileRows)
	strip := func(vectors, lanes int) {
		sums, values := registers(0, tileRows*vectors), registers(tileRows*vectors, vectors)
		factor := values[vectors-1] + 1
		eachSum := func(do func(sum vec, place addr)) {
			for i, sum := range sums {
				if i%vectors == 0 {
					m.get(out, at(list).plus(8*(i/vectors)))
				}
				do(sum, column(out).plus(4*lanes*(i%vectors)))
			}
		}
		eachSum(func(sum vec, place addr) { m.load(sum, place, lanes) })
		m.get(right, field("u"))
		m.addRegister(right, col)
		m.set(sample, 0)
		m.while(sample, field("end"), 4, func() {
			for i, value := range values {
				m.load(value, at(right).plus(4*lanes*i), lanes)
			}
			for r, row := range left {
				m.broadcast(factor, at(row).indexed(sample, 1))
				for i, value := range values {
					m.fma(sums[r*vectors+i], factor, value)
				}
			}
			m.add(right, field("width"))
		})
		eachSum(func(sum vec, place addr) { m.store(place, sum, lanes) })
	}
	m.set(col, 0)
	vectors, limit := 2, "twos"
	if m.vectors() == 32 {
		vectors, limit = 4, "fours"
	}
	m.while(col, field(limit), 4*vectors*m.lanes(), func() { strip(vectors, m.lanes()) })
	m.columns(col, func(lanes int) { strip(1, lanes) })
}
