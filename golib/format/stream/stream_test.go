package stream

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"linevec/golib/par"
)

func write(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func compress(codec, text string) []byte {
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	if codec == "zstd" {
		w, _ = zstd.NewWriter(&out)
	}
	io.WriteString(w, text)
	w.Close()
	return out.Bytes()
}

// collector joins blocks, and fails with stop if that is set.
type collector struct {
	block []byte
	all   *[]string
	stop  error
}

func (c *collector) Parse(block []byte) { c.block = block[:len(block)+Slack][:len(block)] }

func (c *collector) Commit() error {
	*c.all = append(*c.all, string(c.block))
	return c.stop
}

func collect(ctx context.Context, path string, stop error) (all []string, err error) {
	blocks, err := OpenBlocks(ctx, path, "\n\r")
	if err != nil {
		return nil, err
	}
	defer blocks.Close()
	err = blocks.Each(func() Worker { return &collector{all: &all, stop: stop} })
	return all, err
}

func TestBlocksHoldWholeLinesInOrder(t *testing.T) {
	// The first CRLF straddles the size of a block.
	text := "a\n" + strings.Repeat("b", blockSize-3) + "\r\n" + strings.Repeat("line\r", 200_000) + strings.Repeat("c", 3*blockSize)
	for name, data := range map[string][]byte{
		"plain":       []byte("\ufeff" + text),
		"gzip":        compress("gzip", text),
		"zstd":        compress("zstd", text),
		"padded":      append(compress("gzip", text), make([]byte, 100_000)...),
		"two members": append(compress("gzip", text[:99]), compress("gzip", text[99:])...),
	} {
		var last par.Progress
		ctx := par.WithProgress(par.WithThreads(t.Context(), 5), func(p par.Progress) { last = p })
		blocks, err := collect(ctx, write(t, data), nil)
		if err != nil || strings.Join(blocks, "") != text+"\n" {
			t.Fatalf("%s: another text, or %v", name, err)
		}
		lines := int64(0)
		for _, block := range blocks {
			if lines += CountLines([]byte(block)); strings.TrimRight(block, "\r\n") == block {
				t.Errorf("%s: a block ends inside a line", name)
			}
		}
		if size := int64(len(data)); lines != 200_003 || last.Done != size || last.Total != size {
			t.Errorf("%s: %d lines, progress %v", name, lines, last)
		}
	}
}

func TestTruncatedFiles(t *testing.T) {
	for _, codec := range []string{"gzip", "zstd"} {
		data := compress(codec, strings.Repeat("1 2\n", 500))
		for size := 4; size < len(data); size++ {
			if _, err := collect(t.Context(), write(t, data[:size]), nil); err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Errorf("%s cut to %d of %d bytes: %v", codec, size, len(data), err)
			}
		}
	}
}

func TestSilentPipe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a pipe cannot be polled")
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func(old *os.File) { os.Stdin = old; r.Close(); w.Close() }(os.Stdin)
	os.Stdin = r

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if _, err := collect(ctx, "-", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Error("cancelling:", err)
	}
	// One worker fails while another waits for more.
	go w.WriteString(strings.Repeat("1 2\n", blockSize/3))
	stop := errors.New("stop")
	if _, err := collect(par.WithThreads(t.Context(), 3), "-", stop); err != stop {
		t.Error("failing:", err)
	}
}
