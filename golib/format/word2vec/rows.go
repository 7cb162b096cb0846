package word2vec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"linevec/golib/format/stream"
)

const (
	sampleSize = 64 << 10
	batchSize  = 4 << 20
	// maxRow leaves room for the longest id, and 48 bytes for each of the most values.
	maxRow = MaxIDBytes + 48*MaxDim
)

// A row is one vector's part of the file.
type row struct {
	id, values []byte
	line       int64  // of a text file; the row's number in a binary one
	text       []byte // the whole line; nil in a binary file
}

func (r *row) parse(out []float32) error {
	if err := checkID(r.id); err != nil {
		return r.fault(err)
	}
	if r.text != nil {
		return r.fault(parseValues(r.values, out))
	}
	for i := range out {
		out[i] = math.Float32frombits(binary.LittleEndian.Uint32(r.values[4*i:]))
	}
	return nil
}

// fault says that err, if there is one, is at this row.
func (r *row) fault(err error) error {
	switch {
	case err == nil:
		return nil
	case r.text == nil:
		return fmt.Errorf("vector %d, read as binary: %w", r.line, err)
	}
	return stream.AtLine(r.line, r.text, err)
}

// A batch is consecutive rows and the bytes that they point into.
type batch struct {
	buf   []byte
	rows  []row
	first int   // the index of rows[0] in the file
	err   error // what follows the rows: io.EOF, a fault, or nil for more rows
}

// A scanner cuts a file into rows, and leaves their values for others to parse.
type scanner struct {
	in         io.Reader
	rest       []byte // read, but not yet cut
	eof        bool
	count, dim int
	binary     bool
	eol        byte
	line       int64 // lines cut so far
	rows       int
}

// fill returns buf holding the uncut bytes and up to more besides.
func (s *scanner) fill(buf []byte, more int) ([]byte, error) {
	buf = append(buf[:0], s.rest...)
	var err error
	if !s.eof {
		buf = slices.Grow(buf, more)
		var n int
		n, err = io.ReadFull(s.in, buf[len(buf):len(buf)+more])
		buf = buf[:len(buf)+n]
		if s.eof = err == io.EOF || err == io.ErrUnexpectedEOF; s.eof {
			err = nil
		}
	}
	s.rest = buf
	return buf, err
}

// start reads the header, and settles the format.
func (s *scanner) start(format Format) error {
	if _, err := s.fill(nil, sampleSize); err != nil {
		return err
	}
	s.eol = '\n'
	if bytes.IndexByte(s.rest, '\n') < 0 && bytes.IndexByte(s.rest, '\r') >= 0 {
		s.eol = '\r'
	}
	header, ok := s.cutText()
	if !ok && s.eof {
		return errors.New("the file is empty")
	}
	count, err1 := strconv.ParseUint(string(header.id), 10, 64)
	dim, err2 := strconv.ParseUint(string(bytes.TrimSpace(header.values)), 10, 64)
	if err1 != nil || err2 != nil {
		return stream.AtLine(max(s.line, 1), header.text,
			errors.New(`a word2vec file starts with the number of vectors and their length, such as "1000 128"`))
	}
	if err := checkShape(count, dim); err != nil {
		return header.fault(err)
	}
	s.count, s.dim = int(count), int(dim)
	if format == Auto {
		if _, err := s.fill(nil, 48*s.dim); err != nil {
			return err
		}
	}
	s.binary = format == Binary || format == Auto && s.looksBinary()
	return nil
}

// looksBinary tells the formats apart by their first rows. Faulty text must not pass for
// binary, where any bytes are a number, so that takes bytes which no text file would have.
func (s scanner) looksBinary() bool {
	sample, values := s.rest, make([]float32, s.dim)
	for parsed := 0; ; parsed++ {
		r, ok := s.cutText()
		if parsed == 8 || !ok && parsed > 0 {
			return false
		}
		if !ok || parseValues(r.values, values) != nil {
			break
		}
	}
	// Floats can be valid text by chance, so look at the byte with the first one's exponent. From
	// 1/128 to 8 that is one of "<=>?@". Two floats are so little to go on that more counts.
	if _, rest := cutField(skipBlanks(sample)); len(rest) > 4 {
		top := rest[4]
		if '<' <= top && top <= '@' || s.count*s.dim <= 2 && ':' <= top&0x7f && top&0x7f <= '@' {
			return true
		}
	}
	for len(sample) > 0 && (s.eof || utf8.FullRune(sample)) {
		r, size := utf8.DecodeRune(sample)
		if r == utf8.RuneError && size == 1 || r < ' ' && !blank[r] {
			return true
		}
		sample = sample[size:]
	}
	return false
}

// cutText takes the next line that is not blank, if the whole of it has been read.
func (s *scanner) cutText() (row, bool) {
	for len(s.rest) > 0 {
		line, rest, found := bytes.Cut(s.rest, []byte{s.eol})
		if !found && !s.eof {
			break
		}
		s.rest = rest
		s.line++
		if id, values := cutField(skipBlanks(line)); len(id) > 0 {
			return row{id, values, s.line, line}, true
		}
	}
	return row{}, false
}

// cutBinary takes the next row. Some writers put a line feed between rows, and some do not.
func (s *scanner) cutBinary() (row, bool) {
	s.rest = skipBlanks(s.rest)
	id, rest, _ := bytes.Cut(s.rest, []byte(" "))
	if len(rest) < 4*s.dim {
		return row{}, false
	}
	s.rest = rest[4*s.dim:]
	return row{id: id, values: rest[:4*s.dim], line: int64(s.rows) + 1}, true
}

// next refills b. The batch before it stays valid.
func (s *scanner) next(b *batch) {
	b.rows, b.first = b.rows[:0], s.rows
	// Short rows come in smaller batches, since each also costs an entry in b.rows.
	if b.buf, b.err = s.fill(b.buf, min(batchSize, sampleSize*s.dim)); b.err != nil {
		return
	}
	cut := s.cutText
	if s.binary {
		cut = s.cutBinary
	}
	for r, ok := cut(); ok; r, ok = cut() {
		if s.rows == s.count {
			b.err = r.fault(fmt.Errorf("the header promises %d vectors, but there are more", s.count))
			return
		}
		b.rows = append(b.rows, r)
		s.rows++
	}
	switch {
	case len(s.rest) > maxRow:
		b.err = fmt.Errorf("vector %d is longer than the limit of %d MiB", s.rows+1, maxRow>>20)
	case s.eof && s.rows < s.count:
		b.err = fmt.Errorf("the file is truncated: the header promises %d vectors, but there are %d", s.count, s.rows)
	case s.eof && len(s.rest) > 0:
		b.err = fmt.Errorf("read as binary, the file has %d bytes after its last vector", len(s.rest))
	case s.eof:
		b.err = io.EOF
	}
}
