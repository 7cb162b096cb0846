// Package mem allocates the library's large slices. Go cannot recover from running out of
// memory, so anything that grows with the input is checked here first.
package mem

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"
)

// large is the size in bytes from which a slice is checked and placed on huge pages.
const large = 4 << 20

// unknown stands in where the system does not say what is available, so that an absurd size is
// still refused.
const unknown = 1 << 40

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
// product of hostile sizes cannot overflow. The system counts a page only once it is written, so
// check the sum of slices that will be made before any is filled.
func Check(what string, bytes float64) error {
	if bytes < large {
		return nil
	}
	return check(what, bytes)
}

func check(what string, bytes float64) error {
	if bytes <= available() {
		return nil
	}
	debug.FreeOSMemory()
	if have := max(available(), 0); bytes > have {
		return &Error{what, bytes, have}
	}
	return nil
}

var (
	small   atomic.Int64 // the bytes of every small slice made so far
	checked sync.Mutex   // keeps two goroutines from counting on the same room
)

// Make is make([]T, n) after Check. Small slices are checked as they add up.
func Make[T any](what string, n int) ([]T, error) {
	if n < 0 {
		return nil, fmt.Errorf("%s cannot have %d items", what, n)
	}
	var item T
	bytes := float64(n) * float64(unsafe.Sizeof(item))
	if bytes >= large || small.Add(int64(bytes))%large < int64(bytes) {
		checked.Lock()
		defer checked.Unlock()
		if err := check(what, bytes); err != nil {
			return nil, err
		}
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
