//go:build !unix

package outfile

import (
	"context"
	"io/fs"
	"os"
)

func checkWritable(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Mode()&0o200 == 0 {
		return fs.ErrPermission
	}
	return err
}

func copyOwner(*os.File, fs.FileInfo) {}

func openStream(_ context.Context, path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY, 0)
}
