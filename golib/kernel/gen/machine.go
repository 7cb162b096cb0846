package main

import (
	"fmt"
	"strings"
)

type (
	gpr int // a general register, 0 to 12
	vec int // a vector register
)

// frame points to the routine's argument throughout.
const frame gpr = 0

// addr is base + index·scale + offset + the named constant of go_asm.h.
type addr struct {
	base, index gpr
	scale       int // 0 for no index
	offset      int
	name        string
}

func field(name string) addr        { return addr{base: frame, name: "frame_" + name} }
func at(base gpr) addr              { return addr{base: base} }
func (a addr) plus(offset int) addr { a.offset += offset; return a }

func (a addr) indexed(index gpr, scale int) addr {
	a.index, a.scale = index, scale
	return a
}

func (a addr) displacement() string {
	switch {
	case a.name == "":
		return fmt.Sprint(a.offset)
	case a.offset == 0:
		return a.name
	}
	return fmt.Sprintf("(%s+%d)", a.name, a.offset)
}

// machine is what the routines need of an instruction set. Destinations come first.
type machine interface {
	lanes() int
	vectors() int // registers: 16 or 32
	enter()       // loads frame
	leave()

	get(r gpr, from addr)
	put(to addr, r gpr)
	set(r gpr, value int)
	inc(r gpr, by int)
	add(r gpr, from addr)
	addRegister(r, other gpr)
	product(r gpr, number, by addr) // of a 32-bit and a 64-bit word
	jumpBelow(r gpr, limit addr, label string)
	jumpNotBelow(r gpr, limit addr, label string)
	jumpUnlessBit(word addr, mask int, label string)
	jumpIfAnyBelow(v, limit vec, label string) // destroys v
	prefetch(line addr)
	// claim prefetches a line to write. One that another core wrote last then costs one trip, not two.
	claim(line addr)

	// load and store move the first n lanes, a power of two; load zeroes the rest.
	load(v vec, from addr, n int)
	store(to addr, v vec, n int)
	broadcast(v vec, from addr)
	zero(v vec)
	move(v, from vec)
	fma(v, a, b vec) // v += a·b
	// arith is v = a op b, for op among ADD, SUB, MUL, DIV, MIN and MAX.
	arith(op string, v, a, b vec)
	// reduce stores 8 floats for each of one or two lists, of which the i-th is the total of the
	// list's i-th sum, and the rest repeat later sums. A list has up to 6 sums, in registers below
	// 12. It destroys them, and registers 12 to 15.
	reduce(to addr, lists ...[]vec)
}

// listing collects assembly text.
type listing struct {
	strings.Builder
	labels int
}

func (l *listing) emit(format string, args ...any) { fmt.Fprintf(l, "\t"+format+"\n", args...) }
func (l *listing) jump(label string)               { l.emit("JMP %s", label) }
func (l *listing) mark(label string)               { fmt.Fprintf(l, "%s:\n", label) }

func (l *listing) label(name string) string {
	l.labels++
	return fmt.Sprint(name, l.labels)
}

// emitter adds control flow to a machine.
type emitter struct {
	machine
	*listing
}

// while emits `for ; r < limit; r += step { body }`.
func (m emitter) while(r gpr, limit addr, step int, body func()) {
	top, end := m.label("loop"), m.label("done")
	m.jumpNotBelow(r, limit, end)
	m.mark(top)
	body()
	m.inc(r, step)
	m.jumpBelow(r, limit, top)
	m.mark(end)
}

// either emits body for a flag that is 1, and for one that is 0.
func (m emitter) either(flag addr, body func(set bool)) {
	unset, end := m.label("unset"), m.label("either")
	m.jumpUnlessBit(flag, 1, unset)
	body(true)
	m.jump(end)
	m.mark(unset)
	body(false)
	m.mark(end)
}

// columns walks col over the rest of a row, in bytes: whole vectors, then the remainder by halves.
func (m emitter) columns(col gpr, body func(lanes int)) {
	m.while(col, field("whole"), 4*m.lanes(), func() { body(m.lanes()) })
	end := m.label("row")
	m.jumpNotBelow(col, field("width"), end)
	for n := m.lanes() / 2; n > 0; n /= 2 {
		skip := m.label("skip")
		m.jumpUnlessBit(field("width"), 4*n, skip)
		body(n)
		m.inc(col, 4*n)
		m.mark(skip)
	}
	m.mark(end)
}

// foldPairs totals each run of four lanes: of sums 0 to 3 in low, and of sums 4 and 5 in high.
// pairs adds neighbouring lanes, those of a and then those of b.
func foldPairs(sums []vec, pairs func(v, a, b vec)) (low, high vec) {
	sum := func(i int) vec { return sums[min(i, len(sums)-1)] }
	low, high = 12, 13
	pairs(low, sum(0), sum(1))
	pairs(high, sum(2), sum(3))
	pairs(low, low, high)
	pairs(high, sum(4), sum(5))
	pairs(high, high, high)
	return low, high
}
