// Package stream opens input files, and deals their text out to parallel parsers in blocks.
package stream

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"linevec/golib/par"
)

// Open reads the file at path, or standard input for "-", and undoes gzip or zstd, which it
// knows by their first bytes. It reports progress in bytes of the file as stored. Reads fail
// once ctx is done, also while they wait on a pipe.
func Open(ctx context.Context, path string) (io.ReadCloser, error) {
	file, err := openFile(ctx, path)
	if err != nil {
		return nil, err
	}
	raw := &source{ctx: ctx, file: file, pipe: true}
	size := 64 << 10
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		raw.pipe, raw.progress.Total = false, info.Size()
		size = int(min(int64(size), info.Size()+512))
	}
	in := &input{raw: raw}
	if err := in.decompress(bufio.NewReaderSize(raw, size)); err != nil {
		in.Close()
		return nil, in.explain(err)
	}
	return in, nil
}

// InFile names the input in err, unless err is nil or has the name already.
func InFile(path string, err error) error {
	if err == nil || errors.As(err, new(*fs.PathError)) {
		return err
	}
	if path == "-" {
		path = "standard input"
	}
	return fmt.Errorf("%s: %w", path, err)
}

func openFile(ctx context.Context, path string) (*os.File, error) {
	if path == "-" {
		return os.Stdin, nil
	}
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return os.Open(path)
	}
	// Opening a named pipe blocks until it has a writer.
	var file *os.File
	opened := make(chan error)
	go func() {
		err := par.Catch(func() (err error) {
			file, err = os.Open(path)
			return err
		})
		select {
		case opened <- err:
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case err := <-opened:
		return file, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// source is the file as stored.
type source struct {
	ctx      context.Context
	file     *os.File
	pipe     bool
	progress par.Progress
}

func (s *source) Read(p []byte) (int, error) {
	for s.pipe && s.ctx.Err() == nil && !readable(s.file) {
	}
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := s.file.Read(p)
	s.progress.Done += int64(n)
	par.Report(s.ctx, s.progress)
	return n, err
}

// input is the file's content.
type input struct {
	raw     *source
	content io.ReadCloser
	codec   string
}

func (in *input) decompress(stored *bufio.Reader) error {
	peeked, err := stored.Peek(4)
	if err != nil && err != io.EOF {
		return err
	}
	switch magic := string(peeked); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		in.codec = "gzip"
		decoder, err := gzip.NewReader(stored)
		if err != nil {
			return err
		}
		decoder.Multistream(false)
		in.content = members{decoder, stored}
	case magic == "\x28\xb5\x2f\xfd", magic == "\x50\x2a\x4d\x18": // pzstd starts with a skippable frame
		in.codec = "zstd"
		// One decoder starts no goroutine, and so none that runs outside par.Catch.
		decoder, err := zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
		if err != nil {
			return err
		}
		in.content = decoder.IOReadCloser()
	default:
		in.content = io.NopCloser(stored)
	}
	return nil
}

// members reads the members of a gzip file, and skips the zeros that tapes and tar pad them with.
type members struct {
	*gzip.Reader
	stored *bufio.Reader
}

func (m members) Read(p []byte) (int, error) {
	for {
		n, err := m.Reader.Read(p)
		if err != io.EOF {
			return n, err
		}
		if n > 0 {
			return n, nil
		}
		for next := byte(0); next == 0; {
			if next, err = m.stored.ReadByte(); err != nil {
				return 0, err
			}
		}
		if err := errors.Join(m.stored.UnreadByte(), m.Reset(m.stored)); err != nil {
			return 0, err
		}
		m.Multistream(false)
	}
}

func (in *input) Read(p []byte) (int, error) {
	if err := in.raw.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := in.content.Read(p)
	if err != nil && err != io.EOF {
		err = in.explain(err)
	}
	return n, err
}

// explain words a decoder's error. It does not wrap it, so that no caller takes a truncated
// file's io.ErrUnexpectedEOF for a short last read.
func (in *input) explain(err error) error {
	if in.raw.ctx.Err() != nil {
		return in.raw.ctx.Err()
	}
	if in.codec == "" || errors.As(err, new(*fs.PathError)) {
		return err
	}
	return fmt.Errorf("the %s data is truncated or damaged: %v", in.codec, err)
}

func (in *input) Close() error {
	if in.content != nil {
		in.content.Close() // its only errors are those that Read gave
	}
	if in.raw.file == os.Stdin {
		return nil
	}
	return in.raw.file.Close()
}
