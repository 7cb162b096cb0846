package smooth

import (
	"math"

	"linevec/golib/kernel"
)

// Length is a row's Euclidean length.
func Length(row []float32) float32 {
	sum := float32(0)
	for _, x := range row {
		sum += x * x
	}
	return root(sum)
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// over is a/b, or 0 if b is.
func over(a, b float32) float32 {
	if b == 0 {
		return 0
	}
	return a / b
}

// Rows turns and scales rows of one width. It is one worker's scratch state.
type Rows struct {
	dotter *kernel.Dotter
	summer kernel.Summer
	pairs  [8]*float32
}

// NewRows prepares for rows of dim values.
func NewRows(k *kernel.Kernel, dim int) *Rows {
	return &Rows{dotter: k.NewDotter(dim), summer: k.NewSummer(dim)}
}

// products returns x·x, x·y and y·y.
func (r *Rows) products(x, y []float32) (xx, xy, yy float32) {
	a, b := &x[0], &y[0]
	r.pairs = [...]*float32{a, a, a, b, b, b, b, b} // four pairs spare the Dotter its padding
	dots := r.dotter.Pairs(r.pairs[:])
	return dots[0], dots[1], dots[2]
}

// Resize sets out to row at the given length. A row of zeros stays so.
func (r *Rows) Resize(out, row []float32, to float32) {
	square, _, _ := r.products(row, row)
	r.summer.Mix(out, over(to, root(square)), row, 0, row)
}

// Centre sets out to the direction of u's unit vector from the centre. Zeros stay zeros.
func (r *Rows) Centre(out, u, centre []float32) {
	square, _, _ := r.products(u, u)
	if square == 0 {
		clear(out)
		return
	}
	r.summer.Mix(out, 1/root(square), u, -1, centre)
	r.Resize(out, out, 1)
}

// opposed is the length below which the sum of two unit rows is mostly rounding noise.
const opposed = 0.01

// TurnTowards replaces row by the direction of row + mean/|mean|, which for a unit row is halfway
// between the two. Opposites, such as the two ends of a lone edge, stay.
func (r *Rows) TurnTowards(row, mean []float32) {
	own, cross, square := r.products(row, mean)
	unit := over(1, root(square))
	if size := root(own + 2*cross*unit + square*unit*unit); size >= opposed {
		r.summer.Mix(row, 1/size, row, unit/size, mean)
	}
}
