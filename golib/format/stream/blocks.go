package stream

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"linevec/golib/option"
	"linevec/golib/par"
)

const (
	// MaxRecord is the most bytes between two places where a block may end.
	MaxRecord = 64 << 20
	// Slack is the spare capacity after every block, so that parsers may load whole words.
	Slack = 32
	// blockSize keeps a block and what is parsed from it within a core's own cache.
	blockSize = 256 << 10
)

// ErrTooLong says that the text after the last block has no end within MaxRecord bytes.
var ErrTooLong = fmt.Errorf("longer than the limit of %d MiB", MaxRecord>>20)

// markUndecoded turns what a decoder could not read into NUL, which CheckText refuses. Left as
// U+FFFD, it would merge different ids.
var markUndecoded = runes.Map(func(r rune) rune {
	if r == utf8.RuneError {
		return 0
	}
	return r
})

// Blocks is a text file, cut into blocks of whole records. The cuts depend on the text alone.
type Blocks struct {
	ctx    context.Context
	cancel context.CancelFunc
	file   io.Closer
	text   io.Reader
	ends   string
	rest   []byte // read, but not yet dealt out
	eof    bool
}

// OpenBlocks is Open for UTF-8 text, or UTF-16 with a byte-order mark. A record ends at any of
// the ASCII bytes in ends; the first of them is added to a text that lacks a final one.
func OpenBlocks(ctx context.Context, path, ends string) (*Blocks, error) {
	return OpenEncoded(ctx, path, ends, "")
}

// OpenEncoded is OpenBlocks for text in the encoding with that WHATWG label, unless a byte-order
// mark says otherwise.
func OpenEncoded(ctx context.Context, path, ends, encoding string) (*Blocks, error) {
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		found, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, option.Errorf("%v is not one that linevec knows; save the file as UTF-8", option.Setting{Name: "encoding", Value: encoding})
		}
		if found != unicode.UTF8 {
			decoder = transform.Chain(found.NewDecoder(), markUndecoded)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	file, err := Open(ctx, path)
	if err != nil {
		cancel()
		return nil, err
	}
	text := transform.NewReader(file, unicode.BOMOverride(decoder))
	return &Blocks{ctx: ctx, cancel: cancel, file: file, text: text, ends: ends}, nil
}

// Close closes the file.
func (b *Blocks) Close() {
	b.cancel()
	b.file.Close()
}

// Peek returns the next records without consuming them: those within size bytes, and at least
// one. It also says whether they are all that is left.
func (b *Blocks) Peek(size int) (records []byte, all bool, err error) {
	var n int
	b.rest, n, err = b.fill(b.rest, size)
	return b.rest[:n], b.eof && n == len(b.rest), err
}

// Discard consumes n of the bytes that Peek returned.
func (b *Blocks) Discard(n int) { b.rest = b.rest[n:] }

// fill extends buf to size bytes, or further to reach the end of a record, and returns the
// length of its whole records.
func (b *Blocks) fill(buf []byte, size int) ([]byte, int, error) {
	for ; ; size = min(2*size, MaxRecord+2) {
		for len(buf) < size && !b.eof {
			buf = slices.Grow(buf, min(size-len(buf), max(len(buf), 4096))+1+Slack)
			n, err := b.text.Read(buf[len(buf):min(size, cap(buf)-1-Slack)])
			buf = buf[:len(buf)+n]
			if b.eof = err == io.EOF; err != nil && !b.eof {
				return buf, 0, err
			}
		}
		if b.eof {
			buf = slices.Grow(buf, 1+Slack)
			if len(buf) > 0 && !bytes.ContainsAny(buf[len(buf)-1:], b.ends) {
				buf = append(buf, b.ends[0])
			}
			return buf, len(buf), nil
		}
		// A final CR may be half of a CRLF.
		if last := bytes.LastIndexAny(bytes.TrimSuffix(buf, []byte("\r")), b.ends); last >= 0 {
			return slices.Grow(buf, Slack), last + 1, nil
		}
		if len(buf) >= MaxRecord+2 {
			return buf, 0, ErrTooLong
		}
	}
}

// A Worker handles one block at a time. Parse runs beside other workers; Commit then runs
// alone, in the order of the file, while the block is still valid.
type Worker interface {
	Parse(block []byte)
	Commit() error
}

// Each passes the remaining blocks to workers, one for each thread, and returns the first error
// in the order of the file. The workers take turns to read, which overlaps decompression with
// parsing.
func (b *Blocks) Each(newWorker func() Worker) error {
	var (
		reading sync.Mutex
		stopped bool
		last    = make(chan struct{}) // closed once the latest block is committed
		failure error
	)
	close(last)
	work := func() error {
		var worker Worker
		var buf []byte
		for {
			var n int
			reading.Lock()
			if stopped || b.eof && len(b.rest) == 0 {
				reading.Unlock()
				return nil
			}
			err := par.Catch(func() (err error) {
				buf, n, err = b.fill(append(buf[:0], b.rest...), blockSize)
				b.rest = append(b.rest[:0], buf[n:]...)
				return err
			})
			turn, done := last, make(chan struct{})
			last, stopped = done, err != nil
			reading.Unlock()

			if err == nil {
				if worker == nil {
					worker = newWorker()
				}
				worker.Parse(buf[:n])
			}
			select {
			case <-turn:
			case <-b.ctx.Done():
				return b.ctx.Err()
			}
			if err == nil {
				err = worker.Commit()
			}
			if err != nil {
				return err
			}
			close(done)
		}
	}
	threads := par.Threads(b.ctx)
	if b.eof {
		threads = 1
	}
	var once sync.Once
	err := par.For(b.ctx, threads, func(_, _ int) error {
		if err := par.Catch(work); err != nil {
			once.Do(func() { failure = err })
			b.cancel() // wakes those that wait for their turn or on a pipe
		}
		return nil
	})
	if failure != nil {
		return failure
	}
	return err
}
