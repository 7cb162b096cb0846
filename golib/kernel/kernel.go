// Package kernel is the arithmetic of training, in assembly for AVX-512, AVX2 and NEON. Each
// routine is specified by a plain Go loop, which is also its fallback.
//
// Rows are passed as pointers to their first element, and their width is taken on trust.
package kernel

//go:generate go run ./gen

import (
	"fmt"
	"strings"
)

// block is the most negatives that one pass over a batch handles.
const block = 5

// Kernel is the set of routines for one instruction set. Kernels differ in rounding only.
type Kernel struct {
	name          string
	lanes         int
	shared, fresh [block]func(*frame) // by the number of negatives, less one
	sum           func(*frame)
	pairs, cross  func(*frame)
}

// frame is the argument of every routine. The assembly takes its offsets from go_asm.h.
type frame struct {
	scores    [8 * (MaxBatch + 1)]float32 // for each sample, u·c and then each u·n
	gradients [8 * (MaxBatch + 1)]float32
	labels    [16]float32
	constants [8]float32

	pairs     **float32
	end       int // of the loop over pairs: 16 × the samples, or the number of rows to sum
	last      int // where the last pair starts
	negatives **float32
	stride    int // bytes from one sample's negatives to the next's
	cursor    int //lint:ignore U1000 the assembly's own place in negatives

	width, whole, strips int // bytes of a row: all, in whole vectors, and in whole strips
	doubles, kept        int // and in whole pairs of vectors; and from one row of out to the next
	pull, push           float32

	next                  **float32 // the rows to prefetch
	ahead, aheadEnd       int
	reach, fours          int // bytes of a row to prefetch: all, and in whole fours of lines
	streamed, streamedEnd int // the samples whose u is prefetched inside the loops, times 16 and 2
	quota, due, taken     int // rows to prefetch at each stop, by now, and so far, times 2¹⁶

	weights, out *float32
}

func (k *Kernel) newFrame(dim int) *frame {
	strip := min(8*k.lanes, 64)
	return &frame{width: 4 * dim, whole: 4 * (dim - dim%k.lanes), strips: 4 * (dim - dim%strip)}
}

// Name is avx512, avx2, neon or go.
func (k *Kernel) Name() string { return k.name }

var kernels = append(native(), plain())

// Available lists the kernels that this processor can run, fastest first.
func Available() []*Kernel { return kernels[:len(kernels):len(kernels)] }

// Pick returns the named kernel, or the fastest for "".
func Pick(name string) (*Kernel, error) {
	for _, k := range kernels {
		if name == "" || strings.EqualFold(name, k.name) {
			return k, nil
		}
	}
	return nil, fmt.Errorf("the kernel must be one that this processor runs (%s), got %q", strings.Join(names(), ", "), name)
}

func names() (list []string) {
	for _, k := range kernels {
		list = append(list, k.name)
	}
	return list
}
