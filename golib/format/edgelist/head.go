package edgelist

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"linevec/golib/format/stream"
	"linevec/golib/option"
)

// The most rows that the columns, and the delimiter, are judged from.
const sampleRows, delimiterRows = 1000, 200

// headRows is the least that the head has, if the file has as many and they are not very long.
const headRows = 20

var errNoEdges = errors.New("the file holds no edges")

// head is the start of a file.
type head struct {
	text     []byte
	comments []int // where the lines start that begin with # or %, above the body
	literal  bool  // nothing is a comment or a quote
	rows     []row // as last split, for an error to show
	body     int   // where the first line starts that is neither blank nor such a line
}

// readHead reads far enough to see some rows, however long the opening comments are.
func readHead(blocks *stream.Blocks, literal bool) (*head, error) {
	for size := 64 << 10; ; size *= 4 {
		text, all, err := blocks.Peek(size)
		if err == stream.ErrTooLong {
			return nil, stream.AtLine(1, nil, err)
		}
		if err != nil {
			return nil, err
		}
		if err := checkForeign(text); err != nil {
			return nil, err
		}
		if err := checkText(text); err != nil {
			return nil, err
		}
		h, joinedLines := newHead(text, literal)
		if all || size >= stream.MaxRecord/4 || joinedLines >= delimiterRows || stream.CountLines(text[h.body:]) >= headRows {
			return h, nil
		}
	}
}

// newHead finds the opening comments, and counts those that may be rows.
func newHead(text []byte, literal bool) (h *head, joinedLines int) {
	h = &head{text: text, literal: literal}
	for h.body < len(text) {
		next := nextLine(text, h.body)
		if start := lineStart(text[h.body:], literal); start != unmarked {
			h.comments = append(h.comments, h.body)
			if start == joined {
				joinedLines++
			}
		} else if len(bytes.TrimSpace(text[h.body:next])) > 0 {
			break
		}
		h.body = next
	}
	return h, joinedLines
}

// checkText is stream.CheckText, with the option that reads other encodings.
func checkText(text []byte) *stream.LineError {
	err := stream.CheckText(text)
	if err != nil && err.Err == stream.ErrNotText {
		err.Err = option.Errorf("%w, or name its encoding with %v", err.Err, set("encoding", option.Any))
	} else if err != nil {
		err.Err = option.Errorf("%w, or name its encoding, such as %v for Western European text", err.Err, set("encoding", "cp1252"))
	}
	return err
}

func (h *head) errorAt(at int, err error) error {
	return stream.AtLine(stream.CountLines(h.text[:at])+1, h.text[at:], err)
}

// comment returns the text of the comment at an offset, without its marker.
func (h *head) comment(at int) string {
	return strings.TrimSpace(strings.TrimLeft(string(h.text[at:nextLine(h.text, at)]), "#% \t"))
}

// row is a row of the sample.
type row struct {
	start, end int
	marked     bool     // starts with # or %, so it may be a comment
	fields     []string // without the empty ones at the end
	padded     int      // the number of fields with them
}

// sample splits the first rows. It leaves out blank rows and what are surely comments.
func (h *head) sample(s splitter, most int) []row {
	s.literal = h.literal
	var rows []row
	for at, plain := 0, 0; at < len(h.text) && plain < most && len(rows) < 10*most; {
		r := row{start: at, end: nextLine(h.text, at)}
		start := lineStart(h.text[at:], h.literal)
		if start == bare {
			at = r.end
			continue
		}
		text := h.text[at:]
		if r.marked = start == joined; r.marked {
			text = h.text[at:r.end]
		}
		size, err := s.split(text)
		// The parser will report a broken row. One that the head cuts off is judged by its start.
		switch err {
		case nil:
			r.end = at + size
		case errBadQuote:
			s.fields = s.fields[:0]
			fallthrough
		default:
			s.fields = append(s.fields, []byte("?"))
		}
		r.padded = len(s.fields)
		for _, field := range filled(s.fields) {
			r.fields = append(r.fields, string(field))
		}
		if len(r.fields) > 0 && (err != errOpenQuote || len(rows) == 0) {
			rows = append(rows, r)
			if !r.marked {
				plain++
			}
		}
		at = r.end
	}
	return rows
}

// surest leaves out the rows that may be comments, unless few others remain.
func surest(rows []row) []row {
	plain := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.marked })
	if len(plain) >= 2 || len(plain) == 1 && len(rows) <= 3 {
		return plain
	}
	return rows
}

// column lists the values of one column, in the rows that have it.
func column(rows []row, c int) []string {
	values := make([]string, 0, len(rows))
	for _, r := range rows {
		if c < len(r.fields) && r.fields[c] != "" {
			values = append(values, r.fields[c])
		}
	}
	return values
}

// fieldsOf lists the fields of the first rows.
func fieldsOf(rows []row) (fields [][]string) {
	for _, r := range rows[:min(len(rows), shownRows)] {
		fields = append(fields, r.fields)
	}
	return fields
}

// commonest is the most frequent size among rows, the larger on a tie.
func commonest(rows []row, size func(row) int) int {
	counts, best := map[int]int{}, 0
	for _, r := range rows {
		n := size(r)
		if counts[n]++; counts[n] > counts[best] || counts[n] == counts[best] && n > best {
			best = n
		}
	}
	return best
}

func fieldCount(r row) int { return len(r.fields) }

func count[T any](items []T, test func(T) bool) int {
	n := 0
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

func all[T any](items []T, test func(T) bool) bool {
	return len(items) > 0 && count(items, test) == len(items)
}
