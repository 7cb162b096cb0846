//go:build amd64 || arm64

package mem

import "unsafe"

// prefetch reads count indexes, at least one, each of indexSize bytes: 4 or 8.
//
//go:noescape
func prefetch(table unsafe.Pointer, itemSize uintptr, indexes unsafe.Pointer, indexSize uintptr, count int)
