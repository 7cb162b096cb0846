package kernel

import (
	"slices"
	"unsafe"
)

// MaxDots is the most products in one call to a Dotter, for each query.
const MaxDots = 384

// Dotter takes dot products. Two rows give the same bits from any method, at any place in a
// call. It is one worker's scratch state, and a result lasts until its next call.
type Dotter struct {
	frame        *frame
	kernel       *Kernel
	split        *frame // made when first needed
	pairs, cross func(*frame)
	rows, twice  []*float32
	queries      [2]*float32
}

// NewDotter prepares for rows of dim values.
func (k *Kernel) NewDotter(dim int) *Dotter {
	return &Dotter{frame: k.newFrame(dim), kernel: k, pairs: k.pairs, cross: k.cross}
}

// Pairs returns rows[0]·rows[1], rows[2]·rows[3] and so on.
func (d *Dotter) Pairs(rows []*float32) []float32 {
	n := len(rows) / 2
	d.run(d.pairs, rows, n, 8)
	return d.frame.scores[:n]
}

// Squares returns the product of each row with itself.
func (d *Dotter) Squares(rows []*float32) []float32 {
	d.twice = d.twice[:0]
	for _, row := range rows {
		d.twice = append(d.twice, row, row)
	}
	return d.Pairs(d.twice)
}

// Cross returns the products of a, and of b, with each of the rows. If b is nil its products
// mean nothing. It is fastest for a multiple of six rows.
func (d *Dotter) Cross(a, b *float32, rows []*float32) (withA, withB []float32) {
	d.queries = [2]*float32{a, b}
	if d.frame.queries, d.frame.last = &d.queries[0], 2; b == nil {
		d.frame.last = 1
	}
	d.run(d.cross, rows, len(rows), 6)
	return d.frame.scores[:len(rows)], d.frame.gradients[:len(rows)]
}

// Splits reports whether CrossSplit takes rows whose first part has that many values.
func (d *Dotter) Splits(head int) bool { return d.kernel.lanes > 1 && head%d.kernel.lanes == 0 }

// CrossSplit is Cross for one query and for rows that lie in two matrices side by side. It spares
// piecing them together, which takes longer than the products.
func (d *Dotter) CrossSplit(query []float32, heads, tails Matrix, rows []int32) []float32 {
	if len(rows) == 0 {
		return nil
	}
	if d.split == nil || d.split.head != 4*heads.Dim {
		d.split = d.kernel.newFrame(d.frame.width/4 - heads.Dim)
		d.split.head = 4 * heads.Dim
	}
	f := d.split
	scores := f.scores[:MaxDots:MaxDots][:len(rows)]
	d.rows = slices.Grow(d.rows[:0], 2*len(rows)+10)[:(len(rows)+5)/6*12]
	for at, i := 0, 0; at < len(d.rows); at += 12 {
		list := (*[12]*float32)(d.rows[at:])
		for j := range 6 {
			v := int(rows[min(i+j, len(rows)-1)])
			list[j], list[6+j] = &heads.Data[v*heads.Stride], &tails.Data[v*tails.Stride]
		}
		i += 6
	}
	d.queries = [2]*float32{&query[0], &query[heads.Dim]}
	f.queries, f.pairs, f.end = &d.queries[0], &d.rows[0], len(rows)
	d.cross(f)
	return scores
}

// run pads the rows to the multiple that the routine reads.
func (d *Dotter) run(routine func(*frame), rows []*float32, products, multiple int) {
	if products == 0 {
		return
	}
	_ = d.frame.scores[:MaxDots][products-1]
	if len(rows)%multiple != 0 {
		for d.rows = append(d.rows[:0], rows...); len(d.rows)%multiple != 0; {
			d.rows = append(d.rows, rows[0])
		}
		rows = d.rows
	}
	d.frame.pairs, d.frame.end = &rows[0], products
	routine(d.frame)
}

func pairsGo(f *frame) {
	rows, dim := unsafe.Slice(f.pairs, 2*f.end), f.width/4
	for i := range f.end {
		f.scores[i] = dot(unsafe.Slice(rows[2*i], dim), unsafe.Slice(rows[2*i+1], dim))
	}
}

// crossGo takes f.last queries from f.queries.
func crossGo(f *frame) {
	outs, dim := [][]float32{f.scores[:], f.gradients[:]}, f.width/4
	for q, query := range unsafe.Slice(f.queries, f.last) {
		for i, row := range unsafe.Slice(f.pairs, f.end) {
			outs[q][i] = dot(unsafe.Slice(query, dim), unsafe.Slice(row, dim))
		}
	}
}
