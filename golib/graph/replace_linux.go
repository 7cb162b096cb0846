package graph

import "golang.org/x/sys/unix"

// canReplace reports whether the process may map that many more bytes, and what Go rounds them up
// by. Under a ulimit it may not, even though released pages are free again.
func canReplace(bytes int) bool {
	b, err := unix.Mmap(-1, 0, bytes+256<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err == nil && unix.Munmap(b) == nil
}
