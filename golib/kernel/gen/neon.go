package main

import (
	"fmt"
	"math/bits"
)

// neon is arm64's Advanced SIMD. R14 and R15 are its own scratch registers.
type neon struct{ *listing }

func (neon) lanes() int   { return 4 }
func (neon) vectors() int { return 32 }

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

func (m neon) addRegister(r, other gpr) { m.emit("ADD R%d, R%d", other, r) }

func (m neon) product(r gpr, number, by addr) {
	m.emit("MOVWU %s, R%d", m.a(number), r)
	m.get(15, by)
	m.emit("MUL R15, R%d", r)
}

func (m neon) jumpIfAnyBelow(v, limit vec, label string) {
	m.emit("VFMINV V%d.S4, V%[1]d\n\tFCMPS F%d, F%[1]d\n\tBMI %[3]s", v, limit, label)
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

func (m neon) arith(op string, v, a, b vec) { m.emit("VF%s V%d.S4, V%d.S4, V%d.S4", op, b, a, v) }

func (m neon) reduce(to addr, lists ...[]vec) {
	for i, sums := range lists {
		low, high := foldPairs(sums, func(v, a, b vec) { m.arith("ADDP", v, a, b) })
		m.store(to.plus(32*i), low, 4)
		m.store(to.plus(32*i+16), high, 4)
	}
}
