package graph

import (
	"math"
	"slices"
	"sort"
)

// MaxBins is the most vertices that a numeric attribute becomes.
const MaxBins = 10

// FindBins cuts values at their quantiles, and returns the least value of each bin, ascending.
// NaN is a missing value. Equal values share a bin, so one that is very common, as zero often is,
// gets a bin to itself, and the others divide the rest.
func FindBins(values []float64) []float64 {
	const most = 1 << 16 // enough to place a decile within a few thousandths
	present := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if n := len(present); n > most {
		for i := range most { // at random, as a stride could fall in step with the rows
			j := i + int(mix(uint64(i))%uint64(n-i))
			present[i], present[j] = present[j], present[i]
		}
		present = present[:most]
	}
	slices.Sort(present)
	if distinct := slices.Compact(slices.Clone(present)); len(distinct) <= MaxBins {
		return distinct
	}
	var lows []float64
	for rest := present; len(rest) > 0; {
		last := rest[(len(rest)-1)/(MaxBins-len(lows))]
		first, _ := slices.BinarySearch(rest, last)
		end := sort.Search(len(rest), func(i int) bool { return rest[i] > last })
		if first > 0 && end-first > first && len(lows) < MaxBins-1 {
			end = first // the last value is common enough to start the next bin
		}
		lows, rest = append(lows, rest[0]), rest[end:]
	}
	return lows
}

// Bin returns the bin of a value, or −1 if it is missing. The outer bins are open-ended.
func Bin(lows []float64, value float64) int {
	if math.IsNaN(value) || len(lows) == 0 {
		return -1
	}
	return sort.Search(len(lows)-1, func(i int) bool { return lows[i+1] > value })
}
