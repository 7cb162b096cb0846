package main

import (
	"fmt"
	"math/bits"
)

// neon is arm64's Advanced SIMD. R14 and R15 are its own scratch registers.
type neon struct{ *listing }

func (neon) lanes() int { return 4 }

// a returns an operand for a, after any arithmetic that the addressing modes lack.
func (m neon) a(a addr) string {
	if a.scale != 0 {
		m.emit("ADD R%d<<%d, R%d, R14", a.index, bits.TrailingZeros(uint(a.scale)), a.base)
		a.base = 14
	}
	return fmt.Sprintf("%s(R%d)", a.displacement(), a.base)
}

func (m neon) enter() { m.emit("MOVD f+0(FP), R%d", frame) }
func (m neon) leave() { m.emit("RET") }

func (m neon) get(r gpr, from addr) { m.emit("MOVD %s, R%d", m.a(from), r) }
func (m neon) put(to addr, r gpr)   { m.emit("MOVD R%d, %s", r, m.a(to)) }
func (m neon) set(r gpr, value int) { m.emit("MOVD $%d, R%d", value, r) }
func (m neon) inc(r gpr, by int)    { m.emit("ADD $%d, R%d", by, r) }
func (m neon) prefetch(line addr)   { m.emit("PRFM %s, PLDL1KEEP", m.a(line)) }
func (m neon) claim(line addr)      { m.emit("PRFM %s, PSTL1KEEP", m.a(line)) }

func (m neon) add(r gpr, from addr) {
	m.get(15, from)
	m.emit("ADD R15, R%d", r)
}

func (m neon) jumpBelow(r gpr, limit addr, label string) {
	m.get(15, limit)
	m.emit("CMP R15, R%d\n\tBLT %s", r, label)
}

func (m neon) jumpNotBelow(r gpr, limit addr, label string) {
	m.get(15, limit)
	m.emit("CMP R15, R%d\n\tBGE %s", r, label)
}

func (m neon) jumpUnlessBit(word addr, mask int, label string) {
	m.get(15, word)
	m.emit("TBZ $%d, R15, %s", bits.TrailingZeros(uint(mask)), label)
}

func (m neon) load(v vec, from addr, n int) { m.emit("FMOV%c %s, F%d", "SDQ"[n/2], m.a(from), v) }
func (m neon) store(to addr, v vec, n int)  { m.emit("FMOV%c F%d, %s", "SDQ"[n/2], v, m.a(to)) }
func (m neon) zero(v vec)                   { m.emit("VMOVI $0, V%d.B16", v) }
func (m neon) move(v, from vec)             { m.emit("VMOV V%d.B16, V%d.B16", from, v) }
func (m neon) fma(v, a, b vec)              { m.emit("VFMLA V%d.S4, V%d.S4, V%d.S4", b, a, v) }

func (m neon) broadcast(v vec, from addr) {
	m.emit("MOVD $%s, R15\n\tVLD1R (R15), [V%d.S4]", m.a(from), v)
}

// arith encodes by hand what Go's assembler cannot spell.
func (m neon) arith(op string, v, a, b vec) {
	code := map[string]vec{
		"ADD": 0x4e20d400, "SUB": 0x4ea0d400, "MUL": 0x6e20dc00, "DIV": 0x6e20fc00,
		"MIN": 0x4ea0f400, "MAX": 0x4e20f400, "ADDP": 0x6e20d400,
	}[op]
	m.emit("WORD $%#x // f%s v%d.4s, v%d.4s, v%d.4s", code|b<<16|a<<5|v, op, v, a, b)
}

func (m neon) reduce(to addr, sums []vec) {
	sum := func(i int) vec { return sums[min(i, len(sums)-1)] }
	m.arith("ADDP", 12, sum(0), sum(1))
	m.arith("ADDP", 13, sum(2), sum(3))
	m.arith("ADDP", 12, 12, 13)
	m.arith("ADDP", 13, sum(4), sum(5))
	m.arith("ADDP", 13, 13, 13)
	m.store(to, 12, 4)
	m.store(to.plus(16), 13, 4)
}
