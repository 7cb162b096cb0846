package line

import (
	"fmt"
	"strings"

	"linevec/golib/kernel"
)

// Order selects the proximities to preserve.
type Order int

const (
	First  Order = 1 // linked vertices are close
	Second Order = 2 // vertices with the same neighbours are close
	Both   Order = 3 // half of the columns for each, the first order first
)

func (o Order) String() string {
	if o == Both {
		return "both"
	}
	return fmt.Sprint(int(o))
}

// Auto, as the value of an option that allows it, derives the option from the graph.
const Auto = -1

// Limits on the options.
const (
	MaxDim       = 4096
	MaxSamples   = 1 << 50
	MaxNegative  = 256
	MaxSharing   = kernel.MaxBatch
	MaxDepth     = 100
	MaxSmoothing = 100
	MaxOffset    = 10
)

// Options are the settings of a fit. Start from Defaults or Paper. An array holds the value for
// the first order and then for the second.
type Options struct {
	Dim       int // columns of the embedding
	Order     Order
	Samples   int64      // for each order, or Auto
	Negative  int        // negatives for each sample
	Sharing   int        // the most samples that share one draw of negatives, or Auto
	Rate      [2]float64 // starting learning rate, or Auto
	Depth     [2]int     // reach of sampled neighbours in steps, or Auto
	Smoothing [2]int     // passes of neighbour averaging after training, or Auto
	Damping   float64    // a vertex counts as its degree to the power 1 − Damping, or Auto
	Normalize bool       // whether rows, and the orders within them, get equal length
	Warm      bool       // Train starts from each row of Vertex, with its Context, that is not all zeros
	Seed      uint64
	Kernel    string // a name from kernel.Available, or "" for the fastest

	// The paper has none of these.
	Offset  float64 // is taken from every product in training, or Auto
	Decay   float64 // each sample first scales its two vectors by 1 − rate·Decay, or Auto
	Balance bool    // whether weights and degrees count only against those around them
}

// Defaults are the options that need no tuning.
func Defaults() Options {
	return Options{
		Dim: 128, Order: Both, Samples: Auto, Negative: 5, Sharing: Auto, Damping: Auto, Normalize: true,
		Rate: [2]float64{Auto, Auto}, Depth: [2]int{Auto, Auto}, Smoothing: [2]int{Auto, Auto},
		Offset: Auto, Decay: Auto, Balance: true,
	}
}

// Paper is the objective and the settings of Tang et al., with 128 columns for each order.
func Paper(order Order) Options {
	o := Defaults()
	o.Order, o.Sharing, o.Rate, o.Depth, o.Smoothing = order, 1, [2]float64{0.025, 0.025}, [2]int{1, 1}, [2]int{}
	o.Damping, o.Offset, o.Decay, o.Balance = 0, 0, 0, false
	if order == Both {
		o.Dim *= 2
	}
	return o
}

// Widths returns the columns that each order has in the embedding.
func (o Options) Widths() [2]int {
	switch o.Order {
	case First:
		return [2]int{o.Dim, 0}
	case Second:
		return [2]int{0, o.Dim}
	}
	return [2]int{o.Dim / 2, o.Dim - o.Dim/2}
}

// Shapes returns the shape of each array that a model of n vertices needs, by its name in
// Shard.Arrays. The options must be resolved. Without "vertex", the embedding serves for it.
func (o Options) Shapes(n int) (map[string][]int, error) {
	if n < 1 {
		return nil, fmt.Errorf("a model cannot have %d vertices", n)
	}
	needless := map[string]bool{
		"vertex": o.Raw(), "context": o.Order == First, "whitening": !o.smooths(),
		"popularity": !o.Balance, "discount": !o.Balance,
	}
	arrays := (&Shard{Model: &Model{Options: o}, Rows: n}).Arrays()
	shapes := map[string][]int{}
	for name := range strings.FieldsSeq(modelArrays) {
		if !needless[name] {
			shapes[name] = arrays[name].Shape
		}
	}
	return shapes, o.check(false)
}
