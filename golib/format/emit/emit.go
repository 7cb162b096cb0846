// Package emit writes output files that are formatted, and compressed, in parallel.
package emit

import (
	"bytes"
	"context"
	"io"

	"github.com/klauspost/compress/gzip"

	"linevec/golib/format/outfile"
	"linevec/golib/par"
)

// blockSize is roughly the bytes that one task formats.
const blockSize = 256 << 10

// A Document is a header and then items, such as rows of a matrix.
type Document struct {
	Header   string
	Items    int
	ItemSize int // typical bytes in an item
	// Append adds the items from lo up to hi to buf. It is called from several goroutines.
	Append func(buf []byte, lo, hi int) []byte
}

// Save is Write to the file at path, which appears whole or not at all.
func (d Document) Save(ctx context.Context, path string, compress bool) error {
	return outfile.Write(ctx, path, func(w io.Writer) error { return d.Write(ctx, w, compress) })
}

// Write writes the document to w, as gzip if compress is set, and reports progress in items.
// The bytes do not depend on the thread count, and memory does not grow with the items.
func (d Document) Write(ctx context.Context, w io.Writer, compress bool) error {
	step := max(1, blockSize/max(1, d.ItemSize))
	blocks := max(1, (d.Items+step-1)/step)
	round := min(blocks, 8*par.Threads(ctx), 256)
	packers := make([]packer, par.Threads(ctx))
	ready, filling := make([][]byte, round), make([][]byte, round)

	// While a round of blocks is formatted, its first task writes out the round before.
	for first := 0; first < blocks+round; first += round {
		err := par.For(ctx, 1+max(0, min(round, blocks-first)), func(worker, task int) error {
			if task == 0 {
				return writeAll(w, ready[:min(round, first, blocks+round-first)])
			}
			block, buf := first+task-1, filling[task-1][:0]
			if block == 0 {
				buf = append(buf, d.Header...)
			}
			buf = d.Append(buf, block*step, min((block+1)*step, d.Items))
			if compress {
				buf = packers[worker].pack(buf)
			}
			filling[task-1] = buf
			return nil
		})
		if err != nil {
			return err
		}
		ready, filling = filling, ready
		par.Report(ctx, par.Progress{Done: int64(min(first*step, d.Items)), Total: int64(d.Items)})
	}
	return nil
}

func writeAll(w io.Writer, blocks [][]byte) error {
	for _, block := range blocks {
		if _, err := w.Write(block); err != nil {
			return err
		}
	}
	return nil
}

// packer makes each block a gzip member of its own; members end to end are one gzip file.
type packer struct {
	gzip   *gzip.Writer
	packed bytes.Buffer
}

func (p *packer) pack(block []byte) []byte {
	if p.gzip == nil {
		p.gzip, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	}
	p.packed.Reset()
	p.gzip.Reset(&p.packed)
	_, _ = p.gzip.Write(block) // a bytes.Buffer cannot fail
	_ = p.gzip.Close()
	return append(block[:0], p.packed.Bytes()...)
}
