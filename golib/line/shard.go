package line

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// Cut says what kind of graph a fit is of, and how its vertices are divided.
type Cut struct {
	Shards int
	// Every shard has the same Rows, in the same ranges of Types. Spare rows have no edge.
	Rows  int
	Types graph.Types

	Directed, Bipartite bool
	Weighted            bool // whether the blocks have Weights
	Mixed               bool // whether those carry the shares of several relations, and so are final
}

// Shard is the state of a fit for some of the vertices. To give the stages another array, add a
// field here and a line to Arrays.
type Shard struct {
	*Model // this shard's rows of it. Each shard has a Seed of its own
	Cut
	kernel *kernel.Kernel

	// For each vertex:
	neighbours []uint32     // entries that leave or reach it
	leaving    [2][]float64 // for each order, the weight of the edges that a sample may leave it by
	arriving   []float64    // the weight of the edges that reach it, if they have a direction
	tallies    []float64    // the weights of the edges that leave it, as a tally
	count      [2][]uint32  // for each order, the number of those edges,
	ceiling    [2][]float32 // the most that one of them can weigh,
	scale      [2][]float32 // and the factor on them all
	around     []float32    // the mean log of the degrees near it
	source     [2][]float64 // for each order, how often it starts a sample
	noise      []float64    // how often it is a negative
	factor     []float32    // what it counts for in its neighbours' means
	means      []float32    // of its neighbours' rows in one order,
	totals     []float64    // and their weight so far

	followed [2][]float64 // on many shards, for each order, the weight of the edges that samples follow

	// The totals of reductions:
	mass      []float64 // of source, for each order
	census    []float64
	degreeSum []float64
	pending   []float64
	centreSum []float64
	moment    []float32

	// Only where the shard is the whole graph:
	whole, undirected *graph.Graph
	layer             []int32       // the idle vertices that the next sweep can fill, if they are known
	checkpointer      *checkpointer // nil without a checkpoint
	smoothed          int           // passes that the checkpoint had behind it
}

// modelArrays outlast the fit.
const modelArrays = "vertex context embedding degree whitening popularity discount"

// Arrays are what stages read and write, by name.
func (s *Shard) Arrays() map[string]Array {
	n, widths := s.Rows, s.Widths()
	return map[string]Array{
		"vertex":     array(&s.Vertex, n, s.Dim),
		"context":    array(&s.Context, n, widths[1]),
		"embedding":  array(&s.Embedding, n, s.Dim),
		"degree":     array(&s.Degree, n),
		"whitening":  array(&s.Whitening, s.Dim+1, s.Dim),
		"popularity": array(&s.Popularity, n),
		"discount":   array(&s.Discount, n),
		"tallies":    array(&s.tallies, n, tallySize),
		"count1":     array(&s.count[0], n),
		"count2":     array(&s.count[1], n),
		"ceiling1":   array(&s.ceiling[0], n),
		"ceiling2":   array(&s.ceiling[1], n),
		"scale1":     array(&s.scale[0], n),
		"scale2":     array(&s.scale[1], n),
		"around":     array(&s.around, n),
		"neighbours": array(&s.neighbours, n),
		"leaving1":   array(&s.leaving[0], n),
		"leaving2":   array(&s.leaving[1], n),
		"arriving":   array(&s.arriving, n),
		"source1":    array(&s.source[0], n),
		"source2":    array(&s.source[1], n),
		"noise":      array(&s.noise, n),
		"factor":     array(&s.factor, n),
		"means":      array(&s.means, n, max(widths[0], widths[1])),
		"totals":     array(&s.totals, n),
		"followed1":  array(&s.followed[0], n),
		"followed2":  array(&s.followed[1], n),
		"mass":       array(&s.mass, 2),
		"census":     array(&s.census, censusSize),
		"degreeSum":  array(&s.degreeSum, 2),
		"pending":    array(&s.pending, 2),
		"centreSum":  array(&s.centreSum, s.Dim+1),
		"moment":     array(&s.moment, s.Dim, s.Dim),
	}
}

// NewShard makes a shard that has the model's arrays and no others.
func NewShard(m *Model, cut Cut) (*Shard, error) {
	k, err := kernel.Pick(m.Kernel)
	return &Shard{Model: m, Cut: cut, kernel: k}, err
}

// wholeShard makes the one shard of a fit on one machine.
func wholeShard(m *Model, g *graph.Graph) (*Shard, error) {
	s, err := NewShard(m, Cut{
		Shards: 1, Rows: g.Len(), Types: g.Types, Directed: g.Directed, Bipartite: g.Bipartite(), Weighted: g.Weights != nil,
		Mixed: len(g.Relations) > 1,
	})
	s.whole = g
	return s, err
}

// Len is the number of rows.
func (s *Shard) Len() int { return s.Rows }

// edges is the graph of a whole shard. Its undirected form is built when first needed.
func (s *Shard) edges(ctx context.Context, undirected bool) (_ *graph.Graph, err error) {
	if !undirected {
		return s.whole, nil
	}
	if s.undirected == nil {
		s.undirected, err = s.whole.Undirected(ctx)
	}
	return s.undirected, err
}

// The rows in one parallel task: of a matrix, and of an array with one value a vertex.
const rowsPerTask, valuesPerTask = 512, 1 << 15

// eachRow calls do for every row, in parallel.
func (s *Shard) eachRow(ctx context.Context, perTask int, do func(v int)) error {
	return par.Ranges(ctx, s.Rows, perTask, func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			do(v)
		}
		return nil
	})
}

// Array is one of a shard's arrays, which it may not have yet.
type Array struct {
	Type  string // such as float32
	Shape []int
	// Bind has the shard use memory that the caller owns, which must be of this type and shape.
	Bind func(data []byte) error `json:"-"`

	allocate func() error // unless the shard has it
	free     func()
	positive func() bool
}

func array[T float32 | float64 | uint32](field *[]T, shape ...int) Array {
	n, size := 1, int(unsafe.Sizeof(T(0)))
	for _, length := range shape {
		n *= length
	}
	return Array{
		Type: fmt.Sprintf("%T", T(0)), Shape: shape,
		Bind: func(data []byte) error {
			first := unsafe.Pointer(unsafe.SliceData(data))
			if len(data) != n*size || uintptr(first)%uintptr(size) != 0 {
				return fmt.Errorf("must be %d aligned values of %T, got %d bytes", n, T(0), len(data))
			}
			*field = unsafe.Slice((*T)(first), n)
			return nil
		},
		allocate: func() (err error) {
			if *field == nil {
				*field, err = mem.Make[T]("the fit", n)
			}
			return err
		},
		free:     func() { mem.Release(*field); *field = nil },
		positive: func() bool { return slices.Min(*field) > 0 },
	}
}
