// Package outfile writes files that appear whole or not at all.
//
// Output goes to a hidden file in the destination's folder, which is synced and then renamed. A
// symbolic link is followed, and an existing file's permissions are kept. Whoever has the old file
// open or mapped keeps its contents. A pipe, a device or an open descriptor is written in place.
package outfile

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// chunk is the most bytes that are written between two looks at the context.
const chunk = 4 << 20

// File is an output under way. End it with Commit or Discard.
type File struct {
	file        *os.File
	path        string // as the caller gave it, for errors
	destination string // what the hidden file replaces; "" for a stream
	unsynced    int
	syncing     chan error // has the result of the latest sync, once that is over
}

// Write replaces the file at path by what fill writes, unless either fails or ctx is cancelled.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	f, err := Create(ctx, path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(writer(func(data []byte) error { return f.Append(ctx, data) })); err != nil {
		return err
	}
	return f.Commit(ctx)
}

type writer func([]byte) error

func (w writer) Write(data []byte) (int, error) {
	if err := w(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Check returns the error that Create would, so that it can come before long work. It leaves
// nothing behind, and does not wait for a pipe's reader.
func Check(path string) error {
	if IsStream(path) {
		return naming(path, checkWritable(path))
	}
	f, err := Create(context.Background(), path)
	if err == nil {
		f.Discard()
	}
	return err
}

// Create starts an output. For a named pipe it waits for a reader.
func Create(ctx context.Context, path string) (f *File, err error) {
	f = &File{path: path, syncing: make(chan error, 1)}
	f.syncing <- nil
	if IsStream(path) {
		f.file, err = openStream(ctx, path)
	} else if f.destination, err = resolve(path); err == nil {
		f.file, err = createBeside(f.destination)
	}
	if err != nil {
		return nil, naming(path, err)
	}
	return f, nil
}

// Append writes data.
func (f *File) Append(ctx context.Context, data []byte) error {
	// The deadline ends a write to a pipe that nobody reads.
	defer context.AfterFunc(ctx, func() { _ = f.file.SetWriteDeadline(time.Now()) })()
	for part := range slices.Chunk(data, chunk) {
		_, err := f.file.Write(part)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// The disk works while we write, so that little is left for Commit to wait for.
		if f.unsynced += len(part); err == nil && f.destination != "" && f.unsynced >= 4*chunk && len(f.syncing) > 0 {
			err = f.startSync(ctx)
		}
		if err != nil {
			return naming(f.path, err)
		}
	}
	return nil
}

// Commit puts the output in its place.
func (f *File) Commit(ctx context.Context) error {
	defer f.Discard()
	if f.destination == "" {
		return naming(f.path, f.file.Close())
	}
	err := f.startSync(ctx) // some file systems report a full disk only now
	if err == nil {
		err = f.awaitSync(ctx)
	}
	if err == nil {
		err = f.file.Close()
	}
	if err == nil {
		err = os.Rename(f.file.Name(), f.destination)
	}
	return naming(f.path, err)
}

// Discard gives up the output. After Commit it does nothing.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.destination != "" {
		_ = os.Remove(f.file.Name())
	}
}

// startSync syncs in the background, since a sync cannot be cancelled.
func (f *File) startSync(ctx context.Context) error {
	err := f.awaitSync(ctx)
	if err == nil {
		f.unsynced = 0
		go func() { f.syncing <- f.file.Sync() }()
	}
	return err
}

func (f *File) awaitSync(ctx context.Context) error {
	select {
	case err := <-f.syncing:
		return errors.Join(err, ctx.Err())
	case <-ctx.Done():
		return ctx.Err()
	}
}

// naming makes the system's error name the caller's path, not the hidden file or a link's target.
func naming(path string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
