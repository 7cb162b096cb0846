// Package line embeds a graph with LINE (Tang et al., WWW 2015). Fit is the way in.
//
// A call uses every core unless its context says otherwise (par.WithThreads), and stops within
// milliseconds of being cancelled. With one kernel, a seed gives the same bits at any thread count.
package line

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/train"
)

// Model is a fitted embedding. Its matrices are row-major, with a row for each vertex.
type Model struct {
	Options // with no Auto left

	// Embedding is the result: Vertex, smoothed and normalised. It has Dim columns.
	Embedding []float32
	// Vertex holds the vectors u as trained, in Dim columns. It may be Embedding itself where
	// there is no smoothing or normalising.
	Vertex []float32
	// Context holds the second order's vectors c, in Widths()[1] columns.
	Context []float32
	// Degree is each vertex's in-weight plus out-weight, over the mean of those above zero. Under
	// Balance it is first divided by the degrees around it.
	Degree []float32
	// Popularity is like Degree, but of the weight that reaches the vertex, and Discount is the
	// factor on those edges. Only Balance gives them. Without them, Degree and 1 serve.
	Popularity, Discount []float32
	// Whitening is the affine map that smoothing used, in Dim + 1 rows of Dim: the centre, and
	// then the W of package smooth. Without smoothing it is not needed.
	Whitening []float32
	// Loss is the mean loss of a sample at even steps through training.
	Loss []float64

	Checkpoint Checkpoint // read by Train
}

// Fit embeds g.
func Fit(ctx context.Context, g *graph.Graph, o Options) (*Model, error) {
	if err := g.Check(ctx); err != nil {
		return nil, err
	}
	shape, err := ShapeOf(ctx, g)
	if err != nil {
		return nil, err
	}
	if o, err = o.Resolve(shape); err != nil {
		return nil, err
	}
	if err := o.CheckMemory(g); err != nil {
		return nil, err
	}
	m, err := o.allocate(g.Len())
	if err != nil {
		return nil, err
	}
	if err := m.Train(ctx, g); err != nil {
		return nil, err
	}
	return m, nil
}

// allocate makes a model of n vertices, whose matrices are yet to be filled.
func (o Options) allocate(n int) (*Model, error) {
	m := &Model{Options: o}
	var errs [7]error
	m.Embedding, errs[0] = mem.Make[float32]("the embedding", n*o.Dim)
	m.Vertex, errs[1] = mem.Make[float32]("the vertex vectors", n*o.Dim)
	m.Context, errs[2] = mem.Make[float32]("the context vectors", n*o.Widths()[1])
	m.Degree, errs[3] = mem.Make[float32]("the degrees", n)
	if o.smooths() {
		m.Whitening, errs[4] = mem.Make[float32]("whitening", (o.Dim+1)*o.Dim)
	}
	if o.Balance {
		m.Popularity, errs[5] = mem.Make[float32]("the degrees", n)
		m.Discount, errs[6] = mem.Make[float32]("the degrees", n)
	}
	return m, errors.Join(errs[:]...)
}

// CheckMemory refuses a fit of g that cannot finish, before anything is allocated for it.
func (o Options) CheckMemory(g *graph.Graph) error {
	n, entries := float64(g.Len()), float64(len(g.Targets))
	columns, perEntry := float64(o.Dim+o.Widths()[1]), 0.0
	if !o.Raw() {
		columns += float64(o.Dim)
	}
	if o.smooths() {
		columns += float64(max(o.Widths()[0], o.Widths()[1]))
	}
	if g.Weights != nil {
		perEntry = 4 // alias tables
	}
	if g.Directed && o.needsUndirected() {
		perEntry += 2 * (8 + 4)
	}
	const perVertex = 200 // degrees, tiles and the sample pools
	need := n*(4*columns+perVertex) + entries*perEntry
	if o.Order == Second {
		need += 16 * float64(train.LongRound(o.Samples, int64(g.Len()), o.Dim)) // two pools of pairs
	}
	if err := mem.Check(fmt.Sprintf("%d vectors of %d values", g.Len(), o.Dim), need); err != nil {
		return fmt.Errorf("%w. Use fewer columns, one order, or several machines", err)
	}
	return nil
}

// Raw reports whether the embedding is the vertex vectors as trained.
func (o Options) Raw() bool { return !o.Normalize && !o.smooths() }

func (o Options) smooths() bool {
	widths := o.Widths()
	return widths[0]*o.Smoothing[0]+widths[1]*o.Smoothing[1] > 0
}

func (o Options) needsUndirected() bool { return o.Order != Second || o.smooths() }

// WithColumns returns a copy in which a missing Popularity or Discount is what serves for it.
func (m Model) WithColumns() *Model {
	if m.Popularity = m.popularity(); m.Discount == nil {
		m.Discount = slices.Repeat([]float32{1}, m.Len())
	}
	return &m
}

// Len is the number of vertices.
func (m *Model) Len() int { return len(m.Degree) }

// Check reports options out of range, and matrices of the wrong size.
func (m *Model) Check() error {
	if err := m.check(false); err != nil {
		return err
	}
	n := m.Len()
	if n == 0 || len(m.Embedding) != n*m.Dim || len(m.Vertex) != n*m.Dim || len(m.Context) != n*m.Widths()[1] {
		return fmt.Errorf("the model's matrices are not of %d rows and the options' widths", n)
	}
	for _, column := range [][]float32{m.Popularity, m.Discount} {
		if column != nil && len(column) != n {
			return fmt.Errorf("the model's popularity and discount must have %d values", n)
		}
	}
	if m.smooths() && len(m.Whitening) != (m.Dim+1)*m.Dim {
		return errors.New("smoothing needs the whitening matrix")
	}
	if &m.Embedding[0] == &m.Vertex[0] && !m.Raw() {
		return errors.New("smoothing and normalising need an embedding apart from the vertex vectors")
	}
	return nil
}

// half is the columns of one order.
type half struct {
	index           int // into the options' arrays
	u, c, embedding train.Matrix
}

// halves has one item for each order that is trained. A shard may lack any of their matrices.
func (m *Model) halves() (halves []half) {
	for i, width := range m.Widths() {
		if width > 0 {
			halves = append(halves, m.half(i))
		}
	}
	return halves
}

func (m *Model) half(index int) half {
	from, width := index*m.Widths()[0], m.Widths()[index]
	columns := func(data []float32) train.Matrix {
		return train.Matrix{Data: data[min(from, len(data)):], Stride: m.Dim, Dim: width}
	}
	h := half{index, columns(m.Vertex), columns(m.Vertex), columns(m.Embedding)}
	if index == 1 {
		h.c = train.Matrix{Data: m.Context, Stride: width, Dim: width}
	}
	return h
}

// matrix views whole rows of Dim columns.
func (m *Model) matrix(data []float32) train.Matrix {
	return train.Matrix{Data: data, Stride: m.Dim, Dim: m.Dim}
}

// centre is one order's part of the first row of Whitening.
func (m *Model) centre(h half) []float32 { return m.Whitening[h.index*m.Widths()[0]:][:h.u.Dim] }

// whitening is the rest of its rows.
func (m *Model) whitening() train.Matrix { return m.matrix(m.Whitening[m.Dim:]) }
