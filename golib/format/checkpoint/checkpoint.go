// Package checkpoint keeps the state of a fit in a file that is always whole.
//
// The file is the line "linevec checkpoint 1", a line of JSON, the matrices as they lie in memory,
// and an 8-byte XXH3 checksum of all that.
package checkpoint

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"linevec/golib/mem"
)

const (
	kind  = "linevec checkpoint "
	magic = kind + "1\n"
	chunk = 8 << 20
)

// Write replaces the file at path. A write that is killed leaves path+".partial", which the next
// one reuses.
func Write(ctx context.Context, path string, header any, matrices ...[]float32) (err error) {
	line, err := json.Marshal(header)
	if err != nil {
		return err
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	file, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_, _ = file.Close(), os.Remove(file.Name())
		}
	}()
	hash := xxh3.New()
	out := io.MultiWriter(file, hash)
	if _, err := fmt.Fprintf(out, "%s%s\n", magic, line); err != nil {
		return err
	}
	unsynced := 0
	err = eachChunk(ctx, matrices, func(b []byte) error {
		if _, err := out.Write(b); err != nil {
			return err
		}
		if unsynced += len(b); unsynced < 4*chunk {
			return nil
		}
		unsynced = 0
		return file.Sync() // as we go, since one long sync could not be cancelled
	})
	if err != nil {
		return err
	}
	if err := errors.Join(binary.Write(file, binary.LittleEndian, hash.Sum64()), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Probe returns the error that Write would meet in creating its file.
func Probe(path string) error {
	file, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// Read decodes the file's header, and fills the matrices that accept then returns.
func Read(ctx context.Context, path string, header any, accept func() ([][]float32, error)) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("the checkpoint %s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in, hash := bufio.NewReaderSize(file, 1<<16), xxh3.New()
	damaged := func(cause error) error {
		return fmt.Errorf("the checkpoint %s is damaged (%v): delete it to start again", path, cause)
	}

	first, _ := in.ReadSlice('\n')
	switch {
	case !strings.HasPrefix(string(first), kind):
		return fmt.Errorf("%s exists and is not a checkpoint: choose another path", path)
	case string(first) != magic:
		return fmt.Errorf("the checkpoint %s is from a newer version of linevec", path)
	}
	line, _ := in.ReadSlice('\n')
	if err := json.Unmarshal(line, header); err != nil {
		return damaged(err)
	}
	_, _ = hash.WriteString(magic + string(line))
	matrices, err := accept()
	if err != nil {
		return err
	}
	err = eachChunk(ctx, matrices, func(b []byte) error {
		if _, err := io.ReadFull(io.TeeReader(in, hash), b); err != nil {
			return damaged(err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var sum uint64
	if binary.Read(in, binary.LittleEndian, &sum) != nil || sum != hash.Sum64() {
		return damaged(errors.New("it fails its checksum"))
	}
	return nil
}

func eachChunk(ctx context.Context, matrices [][]float32, f func([]byte) error) error {
	for _, matrix := range matrices {
		for b := range slices.Chunk(mem.Bytes(matrix), chunk) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := f(b); err != nil {
				return err
			}
		}
	}
	return nil
}
