package kernel

import "unsafe"

const (
	// Panel is the most columns in one product of a Multiplier.
	Panel = 64

	tileRows  = 6   // of the product, which a routine holds in registers
	tileDepth = 128 // rows of a panel that stay in the first-level cache
)

// Multiplier multiplies matrices. It is one worker's scratch state.
type Multiplier struct {
	kernel *Kernel
	frames [Panel + 1]*frame // by width
	rows   [2 * tileRows]*float32
	panel  []float32
}

// NewMultiplier prepares for products of any size.
func (k *Kernel) NewMultiplier() *Multiplier {
	return &Multiplier{kernel: k, panel: make([]float32, tileDepth*Panel)}
}

// Add adds a·b to the first rows of c, which overlaps neither. b has as many rows as a has columns,
// and c's columns, of which there are at most Panel. A row's result does not depend on the others.
func (m *Multiplier) Add(c, a, b Matrix, rows int) {
	if m.frames[c.Dim] == nil {
		m.frames[c.Dim] = m.kernel.newFrame(c.Dim)
	}
	f := m.frames[c.Dim]
	f.pairs, f.u = &m.rows[0], &m.panel[0]
	for first := 0; first < a.Dim; first += tileDepth {
		depth := min(tileDepth, a.Dim-first)
		for k := range depth {
			copy(m.panel[k*c.Dim:], b.Row(first + k)[:c.Dim])
		}
		f.end = 4 * depth
		for top := 0; top < rows; top += tileRows {
			for i := range tileRows {
				r := min(top+i, rows-1) // a row that is repeated gets the same result twice
				m.rows[i], m.rows[tileRows+i] = &a.Row(r)[first], &c.Row(r)[0]
			}
			m.kernel.tile(f)
		}
	}
}

// tileGo takes the rows of a and then those of c from f.pairs, and b from f.u.
func tileGo(f *frame) {
	rows, dim := unsafe.Slice(f.pairs, 2*tileRows), f.width/4
	b := unsafe.Slice(f.u, f.end/4*dim)
	for i, a := range rows[:tileRows] {
		if i > 0 && rows[tileRows+i] == rows[tileRows+i-1] {
			break
		}
		c := unsafe.Slice(rows[tileRows+i], dim)
		for k, factor := range unsafe.Slice(a, f.end/4) {
			for col, x := range b[k*dim:][:dim] {
				c[col] += factor * x
			}
		}
	}
}
