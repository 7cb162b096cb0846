package line

import (
	"math"

	"linevec/golib/search"
	"linevec/golib/train"
)

// Negative sampling drives c_j·u_i to the log of p(j|i) over j's share of the noise. Adding the log
// of that share back gives log p(j|i), up to a constant: the score of the edge from i to j.

// product is that formula. Vertex i scores j as weight · from_i·to_j + prior(popularity[j]).
type product struct {
	from, to   search.Columns
	weight     float32
	popularity []float32
}

// product gives the score of an edge from its source's side, or if backwards from its target's:
// then it estimates log p(source|target).
func (m *Model) product(backwards bool) product {
	u, widths := m.matrix(m.Vertex), m.Widths()
	p := product{from: search.Columns{First: u}, weight: 1, popularity: m.popularity()}
	p.to.First = train.Matrix{Data: m.Vertex, Stride: m.Dim, Dim: widths[0]} // its own context
	p.to.Second = train.Matrix{Data: m.Context, Stride: widths[1], Dim: widths[1]}

	// Walks of several steps flatten a product against that of the edges alone, and half as much
	// again makes up for it on every graph tried.
	if widths[0] > 0 && m.Depth[0] > 1 || widths[1] > 0 && m.Depth[1] > 1 {
		p.weight = 1.5
	}
	if m.Order == Both {
		p.weight /= 2 // the mean of the orders
	}
	if backwards {
		p.from, p.to, p.popularity = p.to, p.from, m.Degree
	}
	return p
}

// popularity is what the prior is taken of. On a directed graph Popularity follows the in-weight,
// and so tells an edge from its reverse.
func (m *Model) popularity() []float32 {
	if m.Balance && m.Popularity != nil {
		return m.Popularity
	}
	return m.Degree
}

// prior is the log of a vertex's weight as a negative. A search takes it of every vertex, so it
// uses a short series, which is exact to float32's rounding.
func prior(degree float32) float32 {
	if !(degree > 0) {
		return float32(math.Inf(-1))
	}
	const halfRoot2 = 0x3f3504f3
	bits := math.Float32bits(degree) - halfRoot2
	x := math.Float32frombits(bits&(1<<23-1) + halfRoot2) // degree over a power of 2, near 1
	s := (x - 1) / (x + 1)
	z := s * s
	return float32(0.75*math.Ln2*float32(int32(bits)>>23) + s*(1.5+z*(1.5/3+z*(1.5/5+z*(1.5/7)))))
}
