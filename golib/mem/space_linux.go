package mem

import (
	"math"
	"runtime"

	"golang.org/x/sys/unix"
)

// Under ulimit -v or -d, Go ends the process if it cannot start a thread or grow its heap.
const (
	mallocArena  = 64 << 20 // the addresses that glibc reserves for each thread
	defaultStack = 8 << 20
	heapStep     = 64 << 20 // Go's heap grows by this much
)

func limit(resource int) float64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
		return math.Inf(1)
	}
	return float64(limit.Cur)
}

// threadCost is the addresses that one more thread takes.
func threadCost() float64 {
	if stack := limit(unix.RLIMIT_STACK); !math.IsInf(stack, 1) {
		return mallocArena + stack
	}
	return mallocArena + defaultStack
}

// FitThreads runs Go on fewer threads if one for each core would take over half of the addresses
// that ulimit leaves.
func FitThreads() {
	if most := limitRoom() / 2 / threadCost(); most < float64(runtime.GOMAXPROCS(0)) {
		runtime.GOMAXPROCS(max(int(most), 1))
	}
}

// CheckSpace returns an *Error if ulimit leaves too little room for even a small job.
func CheckSpace() error {
	if room := limitRoom(); !math.IsInf(room, 1) && room < threadCost()+heapStep {
		return &Error{"a call under this ulimit", threadCost() + heapStep, max(room, 0)}
	}
	return nil
}

// limitRoom is the bytes that ulimit -v and -d leave. It counts Go's idle heap as used, since that
// may be too fragmented to hold a large slice.
func limitRoom() float64 {
	addresses, data := limit(unix.RLIMIT_AS), limit(unix.RLIMIT_DATA)
	if math.IsInf(min(addresses, data), 1) {
		return addresses
	}
	status := read(system, "proc/self/status")
	return min(addresses-1024*field(status, "VmSize:"), data-1024*field(status, "VmData:"))
}
