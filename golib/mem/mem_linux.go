package mem

import (
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func available() float64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return math.Inf(1)
	}
	return float64(info.Totalram) * float64(info.Unit)
}

// Advice is only a hint, so its errors are dropped.

func adviseHuge(b []byte) { _ = unix.Madvise(wholePages(b), unix.MADV_HUGEPAGE) }
func adviseFree(b []byte) { _ = unix.Madvise(wholePages(b), unix.MADV_DONTNEED) }

func wholePages(b []byte) []byte {
	page := os.Getpagesize()
	b = b[min(len(b), int(-uintptr(unsafe.Pointer(&b[0]))&uintptr(page-1))):]
	return b[:len(b)&^(page-1)]
}
