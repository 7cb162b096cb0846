package mem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Advice is only a hint, so its errors are dropped.

func adviseHuge(b []byte) { _ = unix.Madvise(wholePages(b), unix.MADV_HUGEPAGE) }
func adviseFree(b []byte) { _ = unix.Madvise(wholePages(b), unix.MADV_DONTNEED) }

func wholePages(b []byte) []byte {
	page := os.Getpagesize()
	b = b[min(len(b), int(-uintptr(unsafe.Pointer(&b[0]))&uintptr(page-1))):]
	return b[:len(b)&^(page-1)]
}
