package mem

import "unsafe"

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
