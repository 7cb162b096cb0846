package search

import (
	"math"
	"sync"

	"linevec/golib/kernel"
)

// Block is some candidates. Candidate i scores query·Rows[i]·Scale[i] + Bias[i], with each
// operation rounded.
type Block struct {
	Of          []int32    // their rows, ascending
	Rows        []*float32 // Fill may read and replace them, if the search has one matrix
	Scale, Bias []float32  // 1 and 0 unless set
	Scratch     []float32  // room for the rows, where they must be pieced together
	Dotter      *kernel.Dotter

	kernel *kernel.Kernel
	dim    int
	passed [512]uint16
}

// spareBlocks saves a single query from allocating, which would take a good part of its time.
var spareBlocks sync.Pool

func newBlock(k *kernel.Kernel, dim, rows int) *Block {
	b, _ := spareBlocks.Get().(*Block)
	if b == nil || b.kernel != k || b.dim != dim {
		b = &Block{
			Of: make([]int32, rows), Rows: make([]*float32, rows), Scale: make([]float32, rows), Bias: make([]float32, rows),
			Scratch: make([]float32, rows*dim), Dotter: k.NewDotter(dim), kernel: k, dim: dim,
		}
	}
	b.resize(rows)
	for i := range rows {
		b.Scale[i], b.Bias[i] = 1, 0
	}
	return b
}

func (b *Block) resize(rows int) {
	b.Of, b.Rows, b.Scale, b.Bias = b.Of[:rows], b.Rows[:rows], b.Scale[:rows], b.Bias[:rows]
}

// scanner is one worker's state. It meets rows in ascending order, so a tie never displaces.
type scanner struct {
	*Search
	k     int
	block *Block
	best  []best // for each query of the group
}

// scan offers the queries a block of candidates.
func (w *scanner) scan(queries []int, vectors []float32, start, rows int) {
	b := w.block
	if b.resize(rows); w.Among != nil {
		copy(b.Of, w.Among[start:])
	} else {
		for i := range b.Of {
			b.Of[i] = int32(start + i)
		}
	}
	first, second := w.Rows.First, w.Rows.Second
	if len(queries) == 1 && first.Dim > 0 && second.Dim > 0 && b.Dotter.Splits(first.Dim) {
		w.Fill(b)
		w.offer(&w.best[0], queries[0], b.Dotter.CrossSplit(vectors, first, second, b.Of))
		return
	}
	for i, v := range b.Of {
		if second.Dim == 0 {
			b.Rows[i] = &first.Data[int(v)*first.Stride]
		} else {
			b.Rows[i] = &w.Rows.Row(b.Scratch[i*b.dim:], int(v))[0]
		}
	}
	w.Fill(b)
	for i := 0; i < len(queries); i += 2 {
		var next *float32
		if i+1 < len(queries) {
			next = &vectors[(i+1)*b.dim]
		}
		dots, more := b.Dotter.Cross(&vectors[i*b.dim], next, b.Rows)
		w.offer(&w.best[i], queries[i], dots)
		if next != nil {
			w.offer(&w.best[i+1], queries[i+1], more)
		}
	}
}

func (w *scanner) offer(best *best, query int, dots []float32) {
	b := w.block
	for _, i := range above(&b.passed, dots, b.Scale, b.Bias, best.floor) {
		if v := int(b.Of[i]); !w.Skip(query, v) {
			best.hits = append(best.hits, newHit(float32(dots[i]*b.Scale[i])+b.Bias[i], v))
		}
	}
	if len(best.hits) >= 2*w.k {
		best.trim(w.k)
	}
}

// above lists the scores over the floor. It is kept apart so that its loop stays in registers.
//
//go:noinline
func above(list *[512]uint16, dots, scale, bias []float32, floor float32) []uint16 {
	scale, bias, n := scale[:len(dots)], bias[:len(dots)], uint(0)
	for i, dot := range dots {
		if float32(dot*scale[i])+bias[i] > floor {
			list[n%512] = uint16(i)
			n++
		}
	}
	return list[:n]
}

var nothing = float32(math.Inf(-1))
