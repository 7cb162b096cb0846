package checkpoint

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"linevec/golib/format/container"
	"linevec/golib/format/outfile"
)

// A file of version 1 is this line, a line of JSON, the arrays as they lie in memory, and an
// 8-byte XXH3 checksum of all that.
const firstLine = "linevec checkpoint 1\n"

func isVersion1(path string) bool {
	if outfile.IsStream(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	first := make([]byte, len(firstLine))
	_, _ = io.ReadFull(file, first)
	return string(first) == firstLine
}

func readVersion1(ctx context.Context, path string, header any, accept func() ([]container.Array, error)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in, hash := bufio.NewReaderSize(file, 1<<16), xxh3.New()
	damaged := func(cause error) error { return advise(fmt.Errorf("%s is damaged: %v", path, cause)) }

	if first, _ := in.ReadSlice('\n'); string(first) != firstLine {
		return fmt.Errorf("%s exists and is not a checkpoint: choose another path", path)
	}
	line, _ := in.ReadSlice('\n')
	if err := json.Unmarshal(line, header); err != nil {
		return damaged(err)
	}
	if accept == nil {
		return nil
	}
	_, _ = hash.WriteString(firstLine + string(line))
	arrays, err := accept()
	if err != nil {
		return err
	}
	for _, a := range arrays {
		for part := range slices.Chunk(a.Data, 8<<20) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if _, err := io.ReadFull(io.TeeReader(in, hash), part); err != nil {
				return damaged(err)
			}
		}
	}
	var sum uint64
	if binary.Read(in, binary.LittleEndian, &sum) != nil || sum != hash.Sum64() {
		return damaged(errors.New("its contents fail their checksum"))
	}
	return nil
}
