package line

import (
	"errors"
	"math"

	"linevec/golib/kernel"
)

// Shape is what the defaults depend on.
type Shape struct {
	Vertices int64 // that have an edge
	Entries  int64
}

// Resolve checks the options, and replaces each Auto by its value for a graph of that shape.
func (o Options) Resolve(s Shape) (Options, error) {
	if err := o.check(true); err != nil {
		return o, err
	}
	if s.Entries < 1 || s.Vertices < 1 {
		return o, errors.New("the graph has no edges")
	}
	k, err := kernel.Pick(o.Kernel)
	if err != nil {
		return o, err
	}
	o.Kernel = k.Name()

	degree := max(float64(s.Entries)/float64(s.Vertices), 2)
	fill(&o.Samples, 1000*s.Vertices+20*s.Entries)
	fill(&o.Sharing, 16)
	for i := range 2 {
		fill(&o.Rate[i], []float64{0.025, 0.05}[i])
		fill(&o.Depth[i], int(min(max(math.Log(1600)/math.Log(degree), 1), 5)))
		fill(&o.Smoothing[i], 1-i)
	}
	return o, nil
}

func fill[T int | int64 | float64](option *T, value T) {
	if *option == Auto {
		*option = value
	}
}
