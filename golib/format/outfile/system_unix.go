//go:build unix

package outfile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func checkWritable(path string) error { return unix.Access(path, unix.W_OK) }

func copyOwner(file *os.File, from fs.FileInfo) {
	owner := from.Sys().(*syscall.Stat_t)
	_, _ = file.Chown(-1, int(owner.Gid)), file.Chown(int(owner.Uid), -1)
}

// ownDescriptor returns the descriptor of this process that path names.
func ownDescriptor(path string) (int, bool) {
	switch folder, name := filepath.Split(filepath.Clean(path)); {
	case folder == "/dev/" && name == "stdout":
		return 1, true
	case folder == "/dev/" && name == "stderr":
		return 2, true
	case folder == "/dev/fd/" || folder == "/proc/self/fd/":
		fd, err := strconv.Atoi(name)
		return fd, err == nil
	}
	return 0, false
}

// openStream polls for a named pipe's reader, since a blocking open could not be cancelled.
func openStream(ctx context.Context, path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// Opened afresh, a file would have an offset of its own, and whoever next wrote to the
	// descriptor would overwrite the output. A socket cannot be opened at all.
	if fd, ok := ownDescriptor(path); ok && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) == 0 {
		if fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(fd), path), nil
	}
	if info.Mode()&fs.ModeNamedPipe == 0 {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	for {
		file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if !errors.Is(err, syscall.ENXIO) {
			if err == nil && file.SetWriteDeadline(time.Time{}) != nil {
				err = syscall.SetNonblock(int(file.Fd()), false) // Go cannot poll it, as on macOS
			}
			return file, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}
