// Package mem allocates the library's large slices. Go cannot recover from running out of
// memory, so anything that grows with the input is checked here first.
package mem

import (
	"fmt"
	"runtime/debug"
	"unsafe"
)

// large is the size in bytes from which a slice is checked and placed on huge pages.
const large = 4 << 20

// Error says that a job needs more memory than the process can have.
type Error struct {
	What      string
	Need      float64 // bytes
	Available float64
}

func (e *Error) Error() string {
	return fmt.Sprintf("not enough memory for %s: %.3g GiB needed, %.3g GiB available",
		e.What, e.Need/(1<<30), e.Available/(1<<30))
}

// Check returns an *Error unless the given bytes are available. They are a float64 so that a
// product of hostile sizes cannot overflow.
func Check(what string, bytes float64) error {
	if bytes < large || bytes <= available() {
		return nil
	}
	debug.FreeOSMemory()
	if have := available(); bytes > have {
		return &Error{what, bytes, have}
	}
	return nil
}

// Make is make([]T, n) after Check.
func Make[T any](what string, n int) ([]T, error) {
	var item T
	if err := Check(what, float64(n)*float64(unsafe.Sizeof(item))); err != nil {
		return nil, err
	}
	s := make([]T, n)
	Huge(s)
	return s, nil
}

// Huge asks for huge pages under s, which speeds random access. It works best before s is
// first written.
func Huge[T any](s []T) {
	if b := Bytes(s); len(b) >= large {
		adviseHuge(b)
	}
}

// Release hands the pages of s back to the system without waiting for the collector. The
// contents are lost; T must hold no pointers.
func Release[T any](s []T) {
	if b := Bytes(s); len(b) >= 64<<10 {
		adviseFree(b)
	}
}

// Bytes views the memory of s.
func Bytes[T any](s []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(item)))
}
