package line

import (
	"fmt"
	"math"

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
}

// Defaults are the options that need no tuning.
func Defaults() Options {
	return Options{
		Dim: 128, Order: Both, Samples: Auto, Negative: 5, Sharing: Auto, Damping: Auto, Normalize: true,
		Rate: [2]float64{Auto, Auto}, Depth: [2]int{Auto, Auto}, Smoothing: [2]int{Auto, Auto},
	}
}

// Paper is the objective and the settings of Tang et al., with 128 columns for each order.
func Paper(order Order) Options {
	o := Defaults()
	o.Order, o.Sharing, o.Rate, o.Depth, o.Smoothing = order, 1, [2]float64{0.025, 0.025}, [2]int{1, 1}, [2]int{}
	o.Damping = 0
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

// check reports the first option that is out of range.
func (o Options) check(allowAuto bool) (err error) {
	within := func(name string, auto bool, value, least, most int64) {
		if err == nil && (value < least || value > most) && !(auto && allowAuto && value == Auto) {
			err = fmt.Errorf("%s must be from %d to %d, got %d", name, least, most, value)
		}
	}
	within("the order", false, int64(o.Order), 1, 3)
	within("the number of columns", false, int64(o.Dim), 1+int64(o.Order/Both), MaxDim)
	within("the number of samples", true, o.Samples, 0, MaxSamples)
	within("the number of negatives", false, int64(o.Negative), 1, MaxNegative)
	within("the sharing of negatives", true, int64(o.Sharing), 1, MaxSharing)
	if err == nil && !(o.Damping >= 0 && o.Damping <= 1) && !(allowAuto && o.Damping == Auto) {
		err = fmt.Errorf("the damping must be from 0 to 1, got %g", o.Damping)
	}
	for i, rate := range o.Rate {
		within("the depth", true, int64(o.Depth[i]), 1, MaxDepth)
		within("the smoothing", true, int64(o.Smoothing[i]), 0, MaxSmoothing)
		if err == nil && !(rate > 0 && rate <= math.MaxFloat32) && !(allowAuto && rate == Auto) {
			err = fmt.Errorf("the learning rate must be positive and finite, got %g", rate)
		}
	}
	return err
}
