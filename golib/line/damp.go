package line

import "math"

// Damp is the factor by which a vertex counts for less than its edges say. Its degree is a
// multiple of the mean.
func Damp(degree, damping float64) float64 {
	switch {
	case damping == 0 || degree == 0:
		return 1
	case damping == 0.25:
		return 1 / math.Sqrt(math.Sqrt(degree)) // many times quicker than Pow
	}
	return math.Pow(degree, -damping)
}

// DampStarts is Damp for how often a vertex starts a sample. It does so as if it had at least a
// hundredth of the mean degree, since otherwise a region of light edges would go untrained.
func DampStarts(degree, damping float64) float64 {
	const lightest = 0.01
	if damping > 0 && degree > 0 && degree < lightest {
		return Damp(lightest, damping) * lightest / degree
	}
	return Damp(degree, damping)
}
