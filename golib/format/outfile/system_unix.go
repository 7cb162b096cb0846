//go:build unix

package outfile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func checkWritable(path string) error { return unix.Access(path, unix.W_OK) }

func copyOwner(file *os.File, from fs.FileInfo) {
	owner := from.Sys().(*syscall.Stat_t)
	_, _ = file.Chown(-1, int(owner.Gid)), file.Chown(int(owner.Uid), -1)
}

// openStream polls for a named pipe's reader, since a blocking open could not be cancelled.
func openStream(ctx context.Context, path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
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
