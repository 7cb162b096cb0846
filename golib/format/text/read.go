// Package text builds the paper's language network: words, joined by how often they occur near
// each other. It reads the text once, to number and count the words, and then counts the pairs
// of those that are frequent enough.
package text

import (
	"context"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"linevec/golib/format/stream"
	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/names"
	"linevec/golib/option"
)

// MaxWindow is the widest window.
const MaxWindow = 1000

// The separators of a text whose words may hold white space: ASCII's unit and record separators.
const (
	WordEnd     = '\x1f'
	DocumentEnd = '\x1e'
)

// gap stands between documents in a list of words.
const gap = -1

// Options say how a text becomes a graph.
type Options struct {
	Window    int   // words at most this far apart are a pair
	MinCount  int64 // rarer words are removed before windows are taken
	Separated bool  // WordEnd and DocumentEnd split the text, not white space and line ends
}

// Network is an undirected graph of words, in order of first appearance.
type Network struct {
	Graph  *graph.Graph
	Words  names.IDs
	Layout string // what was read, in words
}

// Read builds the network of the text at path, or on standard input for "-". Each line is a
// document, and no window crosses from one to the next.
func Read(ctx context.Context, path string, o Options) (*Network, error) {
	if o.Window < 1 || o.Window > MaxWindow {
		return nil, fmt.Errorf("window must be 1 to %d, got %d", MaxWindow, o.Window)
	}
	if o.MinCount < 1 {
		return nil, fmt.Errorf("min_count must be at least 1, got %d", o.MinCount)
	}
	c := &corpus{ctx: ctx, syntax: newSyntax(o.Separated)}
	defer c.spool.close()
	if err := c.read(path); err != nil {
		return nil, stream.InFile(path, err)
	}
	return c.network(o)
}

// The classes of bytes.
const (
	letter = iota
	space
	documentEnd
	maybeSpace // starts characters of which some are white space
)

type syntax struct {
	ends    string
	classes [256]byte
}

// newSyntax takes white space to be what Python's str.split does.
func newSyntax(separated bool) *syntax {
	s := &syntax{}
	spaces, documentEnds := string(WordEnd), string(DocumentEnd)
	if !separated {
		spaces, documentEnds = " \t\v\f\x1c\x1d\x1e\x1f", "\n\r"
		for _, c := range []byte{0xc2, 0xe1, 0xe2, 0xe3} {
			s.classes[c] = maybeSpace
		}
	}
	for _, c := range spaces {
		s.classes[c] = space
	}
	for _, c := range documentEnds {
		s.classes[c] = documentEnd
	}
	s.ends = documentEnds + spaces
	return s
}

// split appends the words of a block, with a place held for each end of a document.
func (s *syntax) split(block []byte, words *names.Batch) {
	start := 0
	for at, c := range block {
		class, size := s.classes[c], 1
		if class == letter {
			continue
		}
		if class == maybeSpace {
			var r rune
			if r, size = utf8.DecodeRune(block[at:]); !unicode.IsSpace(r) {
				continue
			}
		}
		if at > start {
			words.Append(block[start:at])
		}
		if class == documentEnd {
			words.Append(nil)
		}
		start = at + size
	}
}

// corpus is a text as numbered words.
type corpus struct {
	ctx    context.Context
	syntax *syntax
	table  names.Table
	counts []int64 // of each word
	spool  spool
	lines  int64
}

func (c *corpus) read(path string) error {
	// Blocks end between words, not lines, so a line may be of any length.
	blocks, err := stream.OpenBlocks(c.ctx, path, c.syntax.ends)
	if err != nil {
		return err
	}
	defer blocks.Close()
	err = blocks.Each(func() stream.Worker { return &worker{corpus: c} })
	if err == stream.ErrTooLong {
		return stream.AtLine(c.lines+1, nil, fmt.Errorf("a word is %w", err))
	}
	return err
}

type worker struct {
	corpus *corpus
	words  names.Batch
	lines  int64
	err    *stream.LineError
}

func (w *worker) Parse(block []byte) {
	w.words.Reset()
	w.lines = stream.CountLines(block)
	if w.err = stream.CheckText(block); w.err == nil {
		w.corpus.syntax.split(block, &w.words)
		w.corpus.table.Find(&w.words)
	}
}

func (w *worker) Commit() error {
	c := w.corpus
	if w.err != nil {
		w.err.Line += c.lines
		return w.err
	}
	c.lines += w.lines
	if err := c.table.Add(c.ctx, &w.words); err != nil {
		return err
	}
	if n := c.table.Len(); n > len(c.counts) {
		counts, err := mem.Make[int64]("the word counts", 2*n)
		if err != nil {
			return err
		}
		copy(counts, c.counts)
		c.counts = counts
	}
	counts := c.counts
	for _, word := range w.words.Rows {
		if word != gap {
			counts[word]++
		}
	}
	return c.spool.write(w.words.Rows)
}

func (c *corpus) network(o Options) (*Network, error) {
	counts := c.counts[:c.table.Len()]
	if len(counts) == 0 {
		return nil, fmt.Errorf("the text has no words")
	}
	vertices, err := mem.Make[int32]("the vocabulary", len(counts))
	if err != nil {
		return nil, err
	}
	var n int32
	var total, kept int64
	for word, count := range counts {
		vertices[word], total = removed, total+count
		if count >= o.MinCount {
			vertices[word], n, kept = n, n+1, kept+count
		}
	}
	if n == 0 {
		return nil, option.Errorf("no word occurs %v times; the most frequent occurs %d times",
			option.Setting{Name: "min_count", Value: o.MinCount}, slices.Max(counts))
	}
	words, err := names.ListText(c.ctx, func(word int) bool { return vertices[word] != removed }, &c.table)
	if err != nil {
		return nil, err
	}
	g, err := countPairs(c.ctx, &c.spool, vertices, int(n), o.Window, segmentSize)
	if err != nil {
		return nil, err
	}
	return &Network{g, words, fmt.Sprintf("text of %d words, of which %d are kept; window: %d", total, kept, o.Window)}, nil
}
