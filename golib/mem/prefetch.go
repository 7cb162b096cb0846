package mem

import (
	"slices"
	"unsafe"
)

// PrefetchRun is about how many lines a core can have on their way at once. Prefetch that many
// between stretches of other work, and the waits overlap with it.
const PrefetchRun = 32

// Prefetch starts to fetch table[i] for each i in at, which need not be in range. A core overlaps
// more than twice as many of these as it does plain loads.
func Prefetch[T any, I int32 | int64](table []T, at []I) {
	if len(at) > 0 {
		prefetch(unsafe.Pointer(unsafe.SliceData(table)), unsafe.Sizeof(table[0]), unsafe.Pointer(&at[0]), unsafe.Sizeof(at[0]), len(at))
	}
}

// PrefetchAll starts to fetch all of s.
func PrefetchAll[T any](s []T) {
	for run := range slices.Chunk(Bytes(s), 64*len(lines)) {
		prefetch(unsafe.Pointer(&run[0]), 64, unsafe.Pointer(&lines[0]), 4, (len(run)+63)/64)
	}
}

var lines = [...]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
