package edgelist

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"linevec/golib/format/stream"
	"linevec/golib/names"
	"linevec/golib/option"
)

// tally counts the lines of a file by what became of them.
type tally struct {
	lines    int64
	rows     int64 // read as edges
	marked   int64 // of the rows: start with # or %
	zeros    int64 // of the rows: have weight 0
	weighted int64 // of the rows: have the weight attribute
	comments int64 // skipped, below the first row
	headers  int64 // skipped as repeats of the header
}

func (t *tally) add(u tally) {
	*t = tally{t.lines + u.lines, t.rows + u.rows, t.marked + u.marked, t.zeros + u.zeros,
		t.weighted + u.weighted, t.comments + u.comments, t.headers + u.headers}
}

// parser turns a block of text into edges.
type parser struct {
	*layout
	rowSplitter, wordSplitter splitter

	// The last block.
	sources, targets names.Batch
	weights          []float32
	tally
	err      *stream.LineError // its line counts from the start of the block
	unclosed []byte            // a last row that stops inside a quoted field
}

func newParser(l *layout) *parser {
	return &parser{
		layout:       l,
		rowSplitter:  splitter{delimiter: l.delimiter, literal: l.reference, dicts: l.dicts, unbounded: l.format == AdjList},
		wordSplitter: splitter{delimiter: blanks, literal: true},
	}
}

func (p *parser) parse(block []byte) {
	p.sources.Reset()
	p.targets.Reset()
	p.weights, p.tally, p.unclosed = p.weights[:0], tally{}, nil
	if p.err = checkText(block); p.err != nil {
		return
	}
	defer p.padWeights()
	for at := 0; at < len(block); {
		if p.format != AdjList && !p.dicts {
			if at = p.plainRows(block, at); at == len(block) {
				return
			}
		}
		size, err := p.anyRow(block[at:])
		if err == errOpenQuote {
			p.unclosed = block[at:]
			return
		}
		if err != nil {
			p.err = stream.AtLine(p.lines+1, block[at:], err)
			return
		}
		at += size
	}
}

// padWeights gives a weight of 1 to the rows that had none, once any row of the block has one.
func (p *parser) padWeights() {
	for len(p.weights) > 0 && len(p.weights) < p.sources.Len() {
		p.weights = append(p.weights, 1)
	}
}

// plainRows is the fast path. It reads rows from block[at] on while they need no care, and
// returns the start of the first one that it leaves to anyRow, which defines what it must do.
func (p *parser) plainRows(block []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	text := block[:len(block)+stream.Slack]
	delimiter, other, lowest := p.delimiter, p.delimiter, uint64(' ')*ones
	switch delimiter {
	case blanks:
		other, lowest = '\t', lowest+ones
	case Colons:
		delimiter, other = ':', ':'
	}
	doubled := p.delimiter == Colons
	delimiters := uint64(delimiter) * ones
	rows := int64(0)
rows:
	for at < len(block) && !isMarker(text[at]) {
		var source, target, weight, kind []byte
		end := at - 1
		for column := range p.width {
			if column > 0 && text[end] != delimiter && text[end] != other {
				break rows
			}
			if doubled && column > 0 {
				if end++; text[end] != ':' {
					break rows
				}
			}
			start := end + 1
			// Find the first control byte or delimiter, eight bytes at a time.
			for end = start; ; end += 8 {
				w := binary.LittleEndian.Uint64(text[end:])
				if stops := ((w-lowest)&^w | ((w^delimiters)-ones)&^(w^delimiters)) & highs; stops != 0 {
					end += bits.TrailingZeros64(stops) / 8
					break
				}
			}
			field := text[start:end]
			if end == start || text[start] <= '"' || text[end-1] == ' ' {
				if field = unwrap(field); field == nil || p.reference {
					break rows
				}
			}
			if column >= 2 && field[0] == '#' {
				break rows // may start a comment
			}
			switch column {
			case p.source:
				source = field
			case p.target:
				target = field
			case p.weight:
				weight = field
			case p.kind:
				kind = field
			}
		}
		if text[end] != '\n' {
			if text[end] != '\r' {
				break
			}
			if end+1 < len(block) && text[end+1] == '\n' {
				end++
			}
		}
		if p.header != nil && (string(source) == p.header[p.source] || string(kind) != p.firstKind) ||
			p.format == MatrixMarket && !p.matrix.holds(source, target) {
			break
		}
		if weight != nil {
			w, ok := p.plainWeight(weight)
			if !ok {
				break
			}
			p.weights = append(p.weights, w)
		}
		if p.exponents && (endsInExponent(source) || endsInExponent(target)) {
			source, target = wholeNumber(source), wholeNumber(target)
		}
		p.sources.Append(source)
		p.targets.Append(target)
		at = end + 1
		rows++
	}
	p.lines += rows
	p.rows += rows
	return at
}

// unwrap returns the content of a field that has simple quotes or spaces before it, or nil if
// the field needs more care.
func unwrap(field []byte) []byte {
	for len(field) > 0 && field[0] == ' ' {
		field = field[1:]
	}
	n := len(field)
	switch {
	case n == 0 || field[n-1] == ' ' || isMarker(field[0]):
		return nil
	case field[0] != '"':
		return field
	case n < 3 || bytes.IndexByte(field[1:], '"') != n-2:
		return nil
	}
	return field[1 : n-1]
}

// anyRow reads the row, comment or blank line that text starts with, and returns its length.
func (p *parser) anyRow(text []byte) (int, error) {
	start := lineStart(text, p.reference)
	if start != unmarked {
		size := nextLine(text, 0)
		isRow, err := p.isMarkedRow(text[:size], start)
		if err != nil {
			return 0, err
		}
		if !isRow {
			p.lines++
			p.comments++
			return size, nil
		}
		p.marked++
	}
	s := &p.rowSplitter
	size, err := s.split(text)
	if err != nil {
		return 0, err
	}
	fields := filled(s.fields)
	switch {
	case len(fields) == 0:
	case p.format == AdjList:
		err = p.neighbours(fields)
	case slices.EqualFunc(fields, p.header, func(f []byte, name string) bool { return string(f) == name }),
		start != unmarked && slices.EqualFunc(fields, p.header, func(f []byte, name string) bool { return string(bytes.TrimLeft(f, "#% ")) == name }):
		p.headers++
	default:
		// Spaces may stand in for tabs, and between words a quote may be a word itself.
		if p.spaced && !p.konect && (len(fields) != p.width || len(fields[p.source]) == 0 || len(fields[p.target]) == 0) {
			if _, err := p.wordSplitter.split(text); err == nil && len(p.wordSplitter.fields) == p.width && !s.multiline {
				fields = p.wordSplitter.fields
			}
		}
		err = p.edge(fields)
	}
	if err == nil && s.multiline {
		p.lines += stream.CountLines(text[:size]) - 1
	}
	if err == nil {
		p.lines++
	}
	return size, err
}

// fits says whether a row has the right number of fields.
func (l *layout) fits(fields [][]byte) bool { return l.least <= len(fields) && len(fields) <= l.most }

func (p *parser) edge(fields [][]byte) error {
	if n := len(fields); n < p.least && n < len(p.rowSplitter.fields) && p.format == EdgeList {
		return fmt.Errorf("%s is empty; fill it in, or remove the line", columnName(p.header, n))
	}
	if !p.fits(fields) {
		return p.ragged(len(fields))
	}
	source, target := fields[p.source], fields[p.target]
	for _, id := range [][]byte{source, target} {
		if len(id) == 0 {
			return errors.New("an id is empty")
		}
		if p.rowSplitter.multiline && bytes.ContainsAny(id, "\r\n") && bytes.IndexByte(id, p.delimiter) >= 0 {
			return errors.New("a stray quote makes one id of several rows")
		}
	}
	if p.format == MatrixMarket && !p.matrix.holds(source, target) {
		return fmt.Errorf("an entry needs a row from 1 to %d and a column from 1 to %d", p.matrix.rows, p.matrix.columns)
	}
	if p.kind >= 0 && p.kind < len(fields) && len(fields[p.kind]) > 0 && !strings.EqualFold(string(fields[p.kind]), p.firstKind) {
		return option.Errorf("this edge is %.40q but the first is %q, and a graph is one or the other; pass %v or %v",
			fields[p.kind], p.firstKind, set("directed", true), set("directed", false))
	}
	if err := p.edgeWeight(fields); err != nil {
		return err
	}
	if p.exponents {
		source, target = wholeNumber(source), wholeNumber(target)
	}
	p.sources.Append(source)
	p.targets.Append(target)
	p.rows++
	return nil
}

func (p *parser) edgeWeight(fields [][]byte) (err error) {
	var text []byte
	switch {
	case p.weight >= len(fields): // KONECT leaves out a weight of 1
		if p.weight >= p.width {
			return nil // as most rows do; see padWeights
		}
	case p.weight >= 0:
		text = fields[p.weight]
	case p.dicts && len(fields) == 3 && fields[2][0] != '{':
		return errors.New("the third field must be a {...} dict, as in the other rows; if ids hold spaces, write the file with another delimiter")
	case p.attribute == "":
		return nil
	case len(fields) == 3:
		if text, err = attribute(fields[2], p.attribute); err != nil {
			return err
		}
	}
	w := float32(1)
	if text != nil || p.weight >= 0 && p.weight < len(fields) {
		if w, err = p.parseWeight(text); err != nil {
			return err
		}
		p.weighted++
	}
	if w == 0 {
		p.zeros++
	}
	for len(p.weights) < p.sources.Len() {
		p.weights = append(p.weights, 1)
	}
	p.weights = append(p.weights, w)
	return nil
}

func (l *layout) ragged(found int) error {
	return fmt.Errorf("expected %d fields split by %s, got %d", l.width, delimiterName(l.delimiter), found)
}

// neighbours reads a row of an adjacency list. The vertex is stored once, with a place held
// for its target; places held for sources stand for it after that.
func (p *parser) neighbours(fields [][]byte) error {
	if slices.ContainsFunc(fields, func(id []byte) bool { return len(id) == 0 }) {
		return errors.New("an id is empty")
	}
	p.sources.Append(fields[0])
	p.targets.Append(nil)
	for _, id := range fields[1:] {
		p.sources.Append(nil)
		p.targets.Append(id)
	}
	p.rows++
	return nil
}
