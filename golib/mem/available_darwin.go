package mem

import "golang.org/x/sys/unix"

// available is all physical memory, since macOS makes room by compressing and swapping.
func available() float64 {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unknown
	}
	return float64(bytes)
}
