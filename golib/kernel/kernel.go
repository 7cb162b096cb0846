// Package kernel is the arithmetic of training, in assembly for AVX-512, AVX2 and NEON. Each
// routine is specified by a plain Go loop, which is also its fallback.
//
// Rows are passed by number, or as pointers to their first element, and are taken on trust.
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
	sum, gather   func(*frame)
	mix, tile     func(*frame)
	pairs, cross  func(*frame)
}

// frame is the argument of every routine. The assembly takes its offsets from go_asm.h.
type frame struct {
	scores    [8 * (MaxBatch + 2)]float32 // for each sample, u·c and then each u·n
	gradients [8 * (MaxBatch + 2)]float32

	// For each of the slots of two samples: 1 if it is the positive's, and the map from its score
	// to the argument of gradient.
	labels, slopes, shifts [16]float32
	constants              [8]float32

	// Bytes of a row: all, and those in whole runs of 1, 2 and 4 vectors, and of a sum's strips.
	width, whole, twos, fours, strips int
	head                              int // bytes before those, where a product's rows are in two parts

	pairs, queries **float32 // the rows of a product or a sum
	weights, out   *float32
	end            int // of the loop: the number of products or of rows to sum, or 8 × the samples
	last           int // where a step's last sample starts, or the number of queries

	u, c                  *float32 // the matrices of a step
	uStride, cStride      int      // in bytes
	samples, samplesAhead *Pair    // those to train, and those to prefetch
	negatives             *int32
	negativesAhead        int // bytes from a negative to the one to prefetch
	stride                int // bytes from one sample's negatives to the next's
	cursor                int //lint:ignore U1000 the assembly's own place in negatives
	reach                 int // bytes of a row to prefetch
	decays                int // 1 unless keep is 1
	alarmed               int // 1 if a step stopped at the alarm
	pull, push, keep      float32
	alarm                 float32
}

func (k *Kernel) newFrame(dim int) *frame {
	runs := func(of int) int { return 4 * (dim - dim%of) }
	return &frame{
		width: 4 * dim, whole: runs(k.lanes), twos: runs(2 * k.lanes), fours: runs(4 * k.lanes),
		strips: runs(min(8*k.lanes, 64)),
	}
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
