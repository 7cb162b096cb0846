package mem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var globalMemoryStatus = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// available is physical memory, or what the process may still commit if that is less.
func available() float64 {
	var status struct { // MEMORYSTATUSEX
		length, _                      uint32
		totalPhys, _, _, availPageFile uint64
		_                              [3]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, _ := globalMemoryStatus.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return unknown
	}
	return float64(min(status.totalPhys, status.availPageFile))
}
