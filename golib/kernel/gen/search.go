package main

// The routines here follow pairsGo and crossGo in the kernel package. Both add up a product in the
// same order, so that they agree to the bit.

const list = spare // the rows' pointers

// pairDots takes four products at a time.
func (m emitter) pairDots() {
	const a, b vec = 12, 13
	sums := registers(0, 4)
	m.get(list, field("pairs"))
	m.set(sample, 0)
	m.while(sample, field("end"), len(sums), func() {
		rows := m.nextRows(2 * len(sums))
		m.accumulate(sums, func(lanes int) {
			for i, sum := range sums {
				m.load(a, column(rows[2*i]), lanes)
				m.load(b, column(rows[2*i+1]), lanes)
				m.fma(sum, a, b)
			}
		})
		m.reduce(field("scores").indexed(sample, 4), sums)
	})
}

// crossDots takes six rows at a time. The frame's last is the number of queries, or 0 for a split.
func (m emitter) crossDots() {
	alone, split, end := m.label("alone"), m.label("split"), m.label("end")
	m.set(sample, 0)
	m.jumpNotBelow(sample, field("last"), split)
	m.set(sample, 1)
	m.jumpNotBelow(sample, field("last"), alone)
	m.crossQueries(2, false)
	m.jumpNotBelow(sample, field("end"), end)
	m.mark(alone)
	m.crossQueries(1, false)
	m.jumpNotBelow(sample, field("end"), end)
	m.mark(split)
	m.crossQueries(1, true)
	m.mark(end)
}

// crossQueries gets twelve products from eight loads with two queries. One query waits on memory
// instead, so it fetches ahead, on the guess that the rows are consecutive. In a split, the two
// queries are the head and the tail of one, and the list has six rows' heads and then their tails.
func (m emitter) crossQueries(queries int, split bool) {
	const first, second = list - 2, list - 1
	const q0, q1, x vec = 12, 13, 14
	sums := registers(0, 6*queries)
	products := func(query gpr, rows []gpr) func(lanes int) {
		return func(lanes int) {
			m.load(q0, column(query), lanes)
			if queries == 2 {
				m.load(q1, column(second), lanes)
			}
			for i, row := range rows {
				m.load(x, column(row), lanes)
				m.fma(sums[i], q0, x)
				if queries == 2 {
					m.fma(sums[6+i], q1, x)
				} else {
					m.prefetch(column(row).plus(6144))
				}
			}
		}
	}
	m.get(list, field("queries"))
	m.get(first, at(list))
	m.get(second, at(list).plus(8))
	m.get(list, field("pairs"))
	m.set(sample, 0)
	m.while(sample, field("end"), 6, func() {
		body := products(first, m.nextRows(6))
		if m.begin(sums); split {
			m.while(col, field("head"), 4*m.lanes(), func() { body(m.lanes()) })
			body = products(second, m.nextRows(6))
			m.set(col, 0)
		}
		m.columns(col, body)
		m.reduce(field("scores").indexed(sample, 4), sums[:6])
		if queries == 2 {
			m.reduce(field("gradients").indexed(sample, 4), sums[6:])
		}
	})
}

// nextRows takes n pointers from the list.
func (m emitter) nextRows(n int) []gpr {
	rows := make([]gpr, n)
	for i := range rows {
		rows[i] = col + 1 + gpr(i)
		m.get(rows[i], at(list).plus(8*i))
	}
	m.inc(list, 8*n)
	return rows
}

// accumulate zeroes the sums, and runs body over every column.
func (m emitter) accumulate(sums []vec, body func(lanes int)) {
	m.begin(sums)
	m.columns(col, body)
}

// begin zeroes the sums, and goes to the first column.
func (m emitter) begin(sums []vec) {
	for _, sum := range sums {
		m.zero(sum)
	}
	m.set(col, 0)
}
