// Package checkpoint keeps the state of a fit, a header and named arrays, in a file that is always
// whole: a container of the kind "checkpoint".
package checkpoint

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"linevec/golib/format/container"
	"linevec/golib/format/outfile"
)

const (
	Kind    = "checkpoint"
	version = 2
)

// Write replaces the file at path. The header is saved as JSON.
func Write(ctx context.Context, path string, header any, arrays ...container.Array) error {
	return container.Write(ctx, path, Kind, version, header, arrays...)
}

// Is reports whether path is a checkpoint, of any version. It reads no stream.
func Is(path string) bool { return container.Kind(path) == Kind || isVersion1(path) }

// Read decodes the file's header, and fills the arrays that accept then returns. They are matched
// by name; in a file of version 1, which has none, by order. With a nil accept, only the header is
// read.
func Read(ctx context.Context, path string, header any, accept func() ([]container.Array, error)) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() || outfile.IsStream(path) {
		return fmt.Errorf("the checkpoint %s is not a regular file", path)
	}
	if container.Kind(path) != Kind {
		return readVersion1(ctx, path, header, accept)
	}
	file, err := container.Open(path, Kind, version)
	if err != nil {
		return advise(err)
	}
	defer file.Close()
	if err := json.Unmarshal(file.Meta, header); err != nil {
		return advise(file.Damaged(err))
	}
	if accept == nil {
		return nil
	}
	arrays, err := accept()
	if err != nil {
		return err
	}
	for _, a := range arrays {
		found := file.Find(a.Name)
		if found == nil || found.Type != a.Type || found.Size() != len(a.Data) {
			return advise(file.Damaged(fmt.Errorf("it lacks the array %s of %d bytes", a.Name, len(a.Data))))
		}
		found.Data = a.Data
	}
	return advise(file.Read(ctx))
}

// advise adds the way out to a fault of the file's contents.
func advise(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.As(err, new(*fs.PathError)) {
		return err
	}
	return fmt.Errorf("the checkpoint %w. To start again, delete it", err)
}
