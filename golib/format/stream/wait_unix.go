//go:build unix

package stream

import (
	"os"

	"golang.org/x/sys/unix"
)

// readable waits briefly, and says whether a read would return at once. Waiting here, not in an
// abandoned read, lets a cancelled call leave the rest of standard input to its host.
func readable(file *os.File) bool {
	const milliseconds = 20
	ready := true // any failure is left for the read to report
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, milliseconds)
			ready = n != 0 && err != unix.EINTR
		})
	}
	return ready
}
