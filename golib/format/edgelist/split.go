package edgelist

import (
	"bytes"
	"errors"
	"fmt"

	"linevec/golib/option"
)

const (
	// blanks, as a delimiter, stands for any run of spaces and tabs.
	blanks = ' '
	// maxColumns bounds the fields of a row, except in an adjacency list.
	maxColumns = 1 << 16
	// maxQuoted bounds a quoted field, so that a stray quote is reported without reading on.
	maxQuoted = 1 << 20
)

var (
	errOpenQuote = errors.New("a quoted field starts here and never closes")
	errLongQuote = fmt.Errorf("a quoted field starts here and does not close within %d MiB", maxQuoted>>20)
	errBadQuote  = errors.New("a quote opens here, and on a later line closes in the middle of a field")
	errTooWide   = option.Errorf("a row can have at most %d fields; for an adjacency list, pass %v", maxColumns, set("format", "adjlist"))
)

func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isEnd(c byte) bool    { return c == '\n' || c == '\r' }
func isMarker(c byte) bool { return c == '#' || c == '%' }

// nextLine returns where the line after text[at] starts. Text always has a final line end.
func nextLine(text []byte, at int) int {
	for !isEnd(text[at]) {
		at++
	}
	if text[at] == '\r' && at+1 < len(text) && text[at+1] == '\n' {
		at++
	}
	return at + 1
}

// splitter cuts rows into fields.
type splitter struct {
	delimiter byte
	dicts     bool // a "{" after the ids starts a field that takes the rest of the line
	unbounded bool // rows may exceed maxColumns
	literal   bool // quotes and # are text like any other

	// The last row.
	fields    [][]byte // unquoted and trimmed
	multiline bool
}

func (s *splitter) isPadding(c byte) bool {
	return isBlank(c) && (c != s.delimiter || c == blanks)
}

func (s *splitter) endsField(text []byte, at int) bool {
	c := text[at]
	if s.delimiter == Colons {
		return isEnd(c) || c == ':' && text[at+1] == ':'
	}
	return c == s.delimiter || isEnd(c) || c == '\t' && s.delimiter == blanks
}

// split reads the row that text starts with, and returns its length.
func (s *splitter) split(text []byte) (int, error) {
	s.fields, s.multiline = s.fields[:0], false
	for at := 0; ; at++ {
		for s.isPadding(text[at]) {
			at++
		}
		c, pastIDs := text[at], len(s.fields) >= 2
		switch {
		case s.delimiter == blanks && (isEnd(c) || pastIDs && c == '#' && !s.literal && isBlank(text[at+1])):
			return nextLine(text, at), nil
		case s.dicts && pastIDs && c == '{':
			next := nextLine(text, at)
			s.fields = append(s.fields, bytes.TrimSpace(text[at:next]))
			return next, nil
		case len(s.fields) == maxColumns && !s.unbounded:
			return 0, errTooWide
		}
		var field []byte
		size := 0
		if c == '"' && !s.literal {
			var err error
			if field, size, err = s.quoted(text[at:]); err != nil {
				return 0, err
			}
		}
		if size == 0 {
			for !s.endsField(text, at+size) {
				size++
			}
			for field = text[at : at+size]; len(field) > 0 && isBlank(field[len(field)-1]); {
				field = field[:len(field)-1]
			}
		}
		s.fields = append(s.fields, field)
		if at += size; isEnd(text[at]) {
			return nextLine(text, at), nil
		} else if s.delimiter == Colons {
			at++
		}
	}
}

// quoted reads the field that text starts with, and returns its content and its size. The size
// is 0 if the quote is only part of a plain field, as in `"Heroes" (song)`.
func (s *splitter) quoted(text []byte) (field []byte, size int, err error) {
	doubled, broken := false, false
	end := 1
	for ; text[end] != '"' || text[end+1] == '"'; end++ {
		switch c := text[end]; {
		case c == '"':
			doubled = true
			end++
		case isEnd(c) && s.delimiter == blanks:
			return nil, 0, nil
		case end > maxQuoted:
			return nil, 0, errLongQuote
		case end == len(text)-1:
			return nil, 0, errOpenQuote
		case isEnd(c):
			broken = true
		}
	}
	for size = end + 1; !s.endsField(text, size); size++ {
		if isBlank(text[size]) {
			continue
		}
		if broken {
			return nil, 0, errBadQuote
		}
		return nil, 0, nil
	}
	s.multiline = s.multiline || broken
	if field = text[1:end]; doubled {
		field = bytes.ReplaceAll(field, []byte(`""`), []byte(`"`))
	}
	return field, size, nil
}

// filled drops the empty fields at the end of a row, which spreadsheets pad with.
func filled[T string | []byte](fields []T) []T {
	for len(fields) > 0 && len(fields[len(fields)-1]) == 0 {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// attribute finds the value of a key in a Python dict as networkx prints it. It returns nil if
// the key is absent.
func attribute(dict []byte, name string) ([]byte, error) {
	var key, value []byte
	depth, start := 0, 1
	for at := 0; at < len(dict); at++ {
		c := dict[at]
		switch c {
		case '\'', '"':
			for at++; at < len(dict) && dict[at] != c; at++ {
				if dict[at] == '\\' {
					at++
				}
			}
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			depth--
		case ':':
			if depth == 1 && key == nil {
				key, start = bytes.Trim(dict[start:at], ` '"`), at+1
			}
		}
		if depth == 0 || depth == 1 && c == ',' {
			if string(key) == name {
				value = bytes.TrimSpace(dict[start:at])
			}
			key, start = nil, at+1
		}
		if depth == 0 && at == len(dict)-1 {
			// NumPy scalars print as np.float64(1.5).
			if _, inner, ok := bytes.Cut(value, []byte("(")); ok && bytes.HasPrefix(value, []byte("np.")) {
				value = bytes.TrimSuffix(inner, []byte(")"))
			}
			return value, nil
		}
		if depth == 0 {
			break
		}
	}
	return nil, errors.New("the attributes are not one whole {...} dict")
}
