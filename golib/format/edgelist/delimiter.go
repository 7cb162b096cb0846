package edgelist

import (
	"bytes"
	"fmt"
	"strings"

	"linevec/golib/option"
)

// Colons, as a delimiter, stands for "::".
const Colons = 0x80

// delimiters are tried in this order: the earlier ones are less likely to be part of a field.
const delimiters = "\t;,|\x80"

func delimiterText(d byte) string {
	if d == Colons {
		return "::"
	}
	return string(d)
}

func delimiterName(d byte) string {
	if at := strings.IndexByte("\t;,| ", d); at >= 0 {
		return []string{"tabs", "semicolons", "commas", "bars", "white space"}[at]
	}
	return fmt.Sprintf("%q", delimiterText(d))
}

// dictDelimiter returns the byte before the dict if the first row ends in one, and else 0.
func (h *head) dictDelimiter() byte {
	if h.body == len(h.text) {
		return 0
	}
	line := bytes.TrimSpace(h.text[h.body:nextLine(h.text, h.body)])
	for _, opening := range []string{"{'", `{"`, "{}"} {
		if at := bytes.Index(line, []byte(opening)); at >= 4 && line[len(line)-1] == '}' && strings.IndexByte("\t;,| ", line[at-1]) >= 0 {
			return line[at-1]
		}
	}
	return 0
}

// findDelimiter picks the delimiter that splits the most rows, if that is half of them or more,
// unless white space explains the rows better.
func (h *head) findDelimiter(asked, format Format) (byte, error) {
	var best []row
	delimiter, most := byte(blanks), 0
	for _, d := range []byte(delimiters) {
		if !bytes.Contains(h.text, []byte(delimiterText(d))) {
			continue
		}
		rows := surest(h.sample(splitter{delimiter: d}, delimiterRows))
		n := count(rows, func(r row) bool { return r.padded >= 2 })
		if n > most && 2*n >= len(rows) {
			best, delimiter, most = rows, d, n
		}
	}
	if delimiter == blanks {
		return blanks, nil
	}
	words := surest(h.sample(splitter{delimiter: blanks}, delimiterRows))
	numbers := func(r row) bool { return all(r.fields, isNumber) }
	if delimiter == Colons && all(words, func(r row) bool { return len(r.fields) >= 2 }) && !all(column(best, 0), isNumber) {
		return blanks, nil // as in "std::map std::pair"
	}
	if format == AdjList {
		if delimiter == '\t' && all(words, numbers) {
			return blanks, nil
		}
		return delimiter, nil
	}

	// White space is a rival only if it gives every row the same fields, none of them a leftover
	// of "a, b".
	width := commonest(words, fieldCount)
	if width < 2 || !all(words, func(r row) bool {
		return len(r.fields) == width && (most < len(best) || count(r.fields, func(f string) bool {
			return f != "" && (f[0] == delimiter || f[len(f)-1] == delimiter)
		}) == 0)
	}) {
		return delimiter, nil
	}
	even := all(best, func(r row) bool { return r.padded == best[0].padded })
	switch {
	case most < len(best), delimiter == '\t' && (!even || len(column(best, 1)) == 0):
		return blanks, nil
	case width != 3 || best[0].padded != 2 || !all(column(words, 2), isNumber):
		return delimiter, nil
	case all(words, numbers), asked == EdgeList && delimiter == '\t':
		return blanks, nil
	}
	h.rows = best
	return 0, h.errorAt(best[0].start, either("the rows can be split in two ways", "delimiter",
		"they are two ids split by "+delimiterName(delimiter), delimiterText(delimiter), "they are two ids and a weight split by white space", " "))
}

// checkDelimiter refuses a delimiter that the caller gave, if it is plainly not the file's: it
// splits no row, or leaves the commas of "a, b, 1" on the ids.
func (h *head) checkDelimiter(rows []row, given byte) error {
	rows = surest(rows)
	unsplit := func(r row) bool { return r.padded < 2 }
	leftover := func(r row) bool {
		return len(r.fields) > 1 && all(r.fields[:len(r.fields)-1], func(f string) bool { return len(f) > 1 && strings.HasSuffix(f, ",") })
	}
	if given == 0 || !all(rows, unsplit) && !(given == blanks && len(rows) > 1 && all(rows, leftover)) {
		return nil
	}
	found, err := h.findDelimiter(AnyFormat, EdgeList)
	if err != nil || found == given || commonest(h.sample(splitter{delimiter: found}, delimiterRows), fieldCount) < 2 {
		return nil
	}
	return h.errorAt(rows[0].start, option.Errorf("the rows are split by %s, not by %s; pass %v",
		delimiterName(found), delimiterName(given), set("delimiter", delimiterText(found))))
}
