package main

import "fmt"

// x86 is AVX2 with FMA at 8 lanes, and AVX-512F at 16.
type x86 struct {
	*listing
	width int
}

func (m x86) lanes() int { return m.width }

func (x86) r(r gpr) string {
	return [...]string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}[r]
}

func (x86) narrow(v vec, lanes int) string {
	return fmt.Sprintf("%c%d", "XYZ"[lanes/8], v)
}

func (m x86) v(v vec) string { return m.narrow(v, m.width) }

func (m x86) a(a addr) string {
	s := fmt.Sprintf("%s(%s)", a.displacement(), m.r(a.base))
	if a.scale != 0 {
		s += fmt.Sprintf("(%s*%d)", m.r(a.index), a.scale)
	}
	return s
}

func (m x86) enter() { m.emit("MOVQ f+0(FP), %s", m.r(frame)) }
func (m x86) leave() { m.emit("VZEROUPPER\n\tRET") }

func (m x86) get(r gpr, from addr) { m.emit("MOVQ %s, %s", m.a(from), m.r(r)) }
func (m x86) put(to addr, r gpr)   { m.emit("MOVQ %s, %s", m.r(r), m.a(to)) }
func (m x86) set(r gpr, value int) { m.emit("MOVQ $%d, %s", value, m.r(r)) }
func (m x86) inc(r gpr, by int)    { m.emit("ADDQ $%d, %s", by, m.r(r)) }
func (m x86) add(r gpr, from addr) { m.emit("ADDQ %s, %s", m.a(from), m.r(r)) }
func (m x86) prefetch(line addr)   { m.emit("PREFETCHT0 %s", m.a(line)) }

// claim encodes PREFETCHW, which the assembler lacks, for a base, an unscaled index and an offset.
func (m x86) claim(line addr) {
	number := [...]int{0, 3, 1, 2, 6, 7, 8, 9, 10, 11, 12, 13, 14}
	base, index := number[line.base], 4 // which stands for none
	if line.scale != 0 {
		index = number[line.index]
	}
	rex, sib := 0x40|index>>3<<1|base>>3, index&7<<3|base&7
	m.emit("LONG $0x8c0d0f%02x; BYTE $0x%02x; LONG $%d // PREFETCHW %s", rex, sib, line.offset, m.a(line))
}

func (m x86) jumpBelow(r gpr, limit addr, label string) {
	m.emit("CMPQ %s, %s\n\tJLT %s", m.r(r), m.a(limit), label)
}

func (m x86) jumpNotBelow(r gpr, limit addr, label string) {
	m.emit("CMPQ %s, %s\n\tJGE %s", m.r(r), m.a(limit), label)
}

func (m x86) jumpUnlessBit(word addr, mask int, label string) {
	m.emit("TESTQ $%d, %s\n\tJEQ %s", mask, m.a(word), label)
}

func (x86) mov(lanes int) string {
	return [...]string{"VMOVSS", "VMOVSD", "VMOVUPS"}[min(lanes/2, 2)]
}

func (m x86) load(v vec, from addr, n int) { m.emit("%s %s, %s", m.mov(n), m.a(from), m.narrow(v, n)) }
func (m x86) store(to addr, v vec, n int)  { m.emit("%s %s, %s", m.mov(n), m.narrow(v, n), m.a(to)) }
func (m x86) broadcast(v vec, from addr)   { m.emit("VBROADCASTSS %s, %s", m.a(from), m.v(v)) }
func (m x86) zero(v vec)                   { m.emit("VXORPS X%[1]d, X%[1]d, X%[1]d", v) }
func (m x86) move(v, from vec)             { m.emit("VMOVAPS %s, %s", m.v(from), m.v(v)) }
func (m x86) fma(v, a, b vec)              { m.arith("FMADD231", v, a, b) }

func (m x86) arith(op string, v, a, b vec) { m.emit("V%sPS %s, %s, %s", op, m.v(b), m.v(a), m.v(v)) }

func (m x86) reduce(to addr, sums []vec) {
	if m.width == 16 {
		for _, s := range sums {
			m.emit("VEXTRACTF64X4 $1, Z%[1]d, Y12\n\tVADDPS Y12, Y%[1]d, Y%[1]d", s)
		}
	}
	sum := func(i int) vec { return sums[min(i, len(sums)-1)] }
	pairs := func(v, a, b vec) { m.emit("VHADDPS Y%d, Y%d, Y%d", b, a, v) }
	pairs(12, sum(0), sum(1))
	pairs(13, sum(2), sum(3))
	pairs(12, 12, 13)
	pairs(13, sum(4), sum(5))
	pairs(13, 13, 13)
	m.emit("VPERM2F128 $0x21, Y13, Y12, Y14")
	m.emit("VBLENDPS $0xf0, Y13, Y12, Y12")
	m.emit("VADDPS Y14, Y12, Y12")
	m.store(to, 12, 8)
}
