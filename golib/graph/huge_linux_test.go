package graph

import (
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// untouched maps n items, which take no memory until they are written.
func untouched[T int32 | float32](t *testing.T, n int) []T {
	b, err := unix.Mmap(-1, 0, 4*n, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		t.Skip("cannot map the address space:", err)
	}
	t.Cleanup(func() { _ = unix.Munmap(b) })
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n)
}

// The last rows of a graph are written, read and transposed beyond entry 2^32.
func TestOffsetsPast32Bits(t *testing.T) {
	const before, bits = 1<<32 + batchSize, 2
	g := &Graph{
		Offsets: []int64{0, before, before + 2, before + 3},
		Targets: untouched[int32](t, before+3), Weights: untouched[float32](t, before+3),
	}
	run := entries{[]uint64{1 << bits, 1<<bits | 2, 2<<bits | 1}, []float32{5, 6, 7}}
	placed{run, 1 << 31, []int64{0, before - 1<<31, before - 1<<31}}.write(g, bits)
	if targets, weights := g.Row(1); !slices.Equal(targets, []int32{0, 2}) || !slices.Equal(weights, []float32{5, 6}) {
		t.Errorf("row 1 is %v, %v", targets, weights)
	}
	in := g.reversed(bits, true)
	got, err := in.load(in.tasks-1, new(entries))
	if want := []uint64{1, 2<<bits | 1, 1<<bits | 2}; err != nil || !slices.Equal(got.keys, want) || !slices.Equal(got.weights, run.weights) {
		t.Errorf("the transpose ends in %v, %v", got, err)
	}
}
