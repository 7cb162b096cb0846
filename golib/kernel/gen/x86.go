package main

import "fmt"

// x86 is AVX2 with FMA at 8 lanes, and AVX-512 (F and VL) at 16.
type x86 struct {
	*listing
	width int
}

func (m x86) lanes() int   { return m.width }
func (m x86) vectors() int { return 2 * m.width }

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

func (m x86) addRegister(r, other gpr) { m.emit("ADDQ %s, %s", m.r(other), m.r(r)) }

func (m x86) product(r gpr, number, by addr) {
	m.emit("MOVL %s, %s\n\tIMULQ %s, %[2]s", m.a(number), m.r(r), m.a(by))
}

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

func (m x86) jumpIfAnyBelow(v, limit vec, label string) {
	const lessThan = 1
	if m.width == 16 {
		m.emit("VCMPPS $%d, %s, %s, K1\n\tKORTESTW K1, K1", lessThan, m.v(limit), m.v(v))
	} else {
		m.emit("VCMPPS $%d, %s, %s, %[3]s\n\tVTESTPS %[3]s, %[3]s", lessThan, m.v(limit), m.v(v))
	}
	m.emit("JNE %s", label)
}

func (x86) mov(lanes int) string {
	return [...]string{"VMOVSS", "VMOVSD", "VMOVUPS"}[min(lanes/2, 2)]
}

func (m x86) load(v vec, from addr, n int) { m.emit("%s %s, %s", m.mov(n), m.a(from), m.narrow(v, n)) }
func (m x86) store(to addr, v vec, n int)  { m.emit("%s %s, %s", m.mov(n), m.narrow(v, n), m.a(to)) }
func (m x86) broadcast(v vec, from addr)   { m.emit("VBROADCASTSS %s, %s", m.a(from), m.v(v)) }
func (m x86) move(v, from vec)             { m.emit("VMOVAPS %s, %s", m.v(from), m.v(v)) }
func (m x86) fma(v, a, b vec)              { m.arith("FMADD231", v, a, b) }

func (m x86) zero(v vec) {
	m.emit("%s X%[2]d, X%[2]d, X%[2]d", [...]string{"VXORPS", "VPXORD"}[v/16], v)
}

func (m x86) arith(op string, v, a, b vec) { m.emit("V%sPS %s, %s, %s", op, m.v(b), m.v(a), m.v(v)) }

func (m x86) reduce(to addr, lists ...[]vec) {
	if m.width == 16 && len(lists) == 2 {
		// The first list goes to the low halves, and the second to the high.
		for i, sum := range lists[0] {
			m.fold("VSHUFF32X4", 0x44, 0xee, sum, sum, lists[1][i])
		}
		low, high := m.foldBlocks(lists[0])
		m.fold("VSHUFF32X4", 0x88, 0xdd, low, low, high)
		m.emit("VSHUFF32X4 $0xd8, %[1]s, %[1]s, %[1]s", m.v(low))
		m.store(to, low, 16)
		return
	}
	for i, sums := range lists {
		if m.width == 16 {
			for _, s := range sums {
				m.emit("VEXTRACTF64X4 $1, Z%[1]d, Y12\n\tVADDPS Y12, Y%[1]d, Y%[1]d", s)
			}
		}
		low, high := x86{m.listing, 8}.foldBlocks(sums)
		m.emit("VPERM2F128 $0x21, Y%d, Y%d, Y14", high, low)
		m.emit("VBLENDPS $0xf0, Y%d, Y%d, Y%[2]d", high, low)
		m.emit("VADDPS Y14, Y%[1]d, Y%[1]d", low)
		m.store(to.plus(32*i), low, 8)
	}
}

// fold sets v to the sum of two shuffles of a and b.
func (m x86) fold(shuffle string, first, second int, v, a, b vec) {
	m.emit("%s $%#x, %s, %s, %s", shuffle, first, m.v(b), m.v(a), m.v(14))
	m.emit("%s $%#x, %s, %s, %s", shuffle, second, m.v(b), m.v(a), m.v(15))
	m.arith("ADD", v, 14, 15)
}

// foldBlocks totals each 128-bit block of the sums.
func (m x86) foldBlocks(sums []vec) (low, high vec) {
	return foldPairs(sums, func(v, a, b vec) { m.fold("VSHUFPS", 0x88, 0xdd, v, a, b) })
}
