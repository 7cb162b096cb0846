package edgelist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"linevec/golib/format/stream"
	"linevec/golib/names"
)

// layout is how a file is read.
type layout struct {
	format              Format
	chosen              bool // the caller named the format
	konect, reference   bool
	directed, bipartite bool
	matrix              matrix

	firstLine int64    // of the rows
	title     int      // rows skipped above the header
	header    []string // the column names, or nil
	doubt     error    // to report if the first row, read as an edge, proves to share no id with the rest

	delimiter    byte
	spaced       bool // a row that does not fit is tried again as words between white space
	least, width int  // a row has from least to width fields
	numbered     bool // the ids are numbers, so a line that starts with # or % is hardly a row

	source, target int
	weight, kind   int    // -1 for none; kind is Gephi's Type
	firstKind      string // the Type of the first row
	decimal        byte   // the weights' decimal mark, or 0 if unknown
	dicts          bool   // rows end in a networkx dict
	attribute      string // the key of the weight in it, or "" for none
}

// detect settles the layout of a file, and consumes what stands above its rows.
func detect(blocks *stream.Blocks, path string, o Options) (*layout, error) {
	h, err := readHead(blocks)
	if err != nil {
		return nil, err
	}
	reference := o.Format == Reference
	if reference {
		o.Format, o.Delimiter, o.Directed = EdgeList, cmp.Or(o.Delimiter, blanks), cmp.Or(o.Directed, Yes)
	}
	l := &layout{format: o.Format, reference: reference, chosen: o.Format != AnyFormat, target: 1, weight: -1, kind: -1}
	isMatrix := len(h.text) > len(banner) && bytes.EqualFold(h.text[:len(banner)], []byte(banner))
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	switch {
	case len(h.text) == 0:
		return nil, errNoEdges
	case l.chosen && isMatrix && l.format != MatrixMarket:
		return nil, h.errorAt(0, errors.New(`this is a Matrix Market file; pass format="mtx"`))
	case l.chosen:
	case isMatrix:
		l.format = MatrixMarket
	case strings.HasSuffix(name, ".adjlist"):
		l.format = AdjList
	default:
		l.format = EdgeList
	}
	if l.format != EdgeList && (o.Source.isSet() || o.Target.isSet() || o.Weight.isSet()) {
		return nil, errors.New("source=, target= and weight= choose columns, which only an edge list has")
	}
	var start int
	if l.format == MatrixMarket {
		start, err = l.detectMatrix(h, o)
	} else {
		start, err = l.detectList(h, o)
	}
	if err != nil {
		return nil, err
	}
	l.firstLine = stream.CountLines(h.text[:start]) + 1
	blocks.Discard(start)
	return l, nil
}

// declarations follows the first comment of a KONECT or SNAP file.
func (l *layout) declarations(h *head, o Options) error {
	var words []string
	if len(h.comments) > 0 && lineStart(h.text[h.comments[0]:]) == bare {
		words = strings.Fields(strings.ToLower(h.comment(h.comments[0])))
	}
	declared := ""
	if len(words) > 0 {
		declared = strings.TrimRight(words[0], ":,.")
		l.konect = h.text[h.comments[0]] == '%' && slices.Contains([]string{"sym", "asym", "bip"}, declared)
	}
	twoSided := l.konect && declared == "bip"
	if twoSided && o.Bipartite == No {
		return h.errorAt(h.comments[0], errors.New("the file numbers its two sides separately, so bipartite=False would merge different vertices"))
	}
	l.bipartite = o.Bipartite.or(twoSided)
	l.directed = o.Directed.or(l.konect && declared == "asym" || declared == "directed")
	return nil
}

// detectList settles the layout of an edge or adjacency list, and returns where its rows start.
func (l *layout) detectList(h *head, o Options) (start int, err error) {
	if err := l.declarations(h, o); err != nil {
		return 0, err
	}
	dictDelimiter := h.dictDelimiter()
	l.dicts = dictDelimiter != 0 && l.format == EdgeList
	switch {
	case o.Delimiter != 0:
		l.delimiter = o.Delimiter
	case l.konect:
		l.delimiter = blanks
	case l.dicts:
		l.delimiter = dictDelimiter
	default:
		if l.delimiter, err = h.findDelimiter(o.Format, l.format); err != nil {
			return 0, err
		}
	}
	rows := l.dropComments(h, h.sample(splitter{delimiter: l.delimiter, dicts: l.dicts}))
	if len(rows) == 0 {
		return 0, errNoEdges
	}
	if !l.chosen && all(rows, isBracketed) {
		return 0, h.errorAt(rows[0].start, errors.New(`the rows are in brackets; remove them, or pass format="edgelist" if they are part of the ids`))
	}
	switch {
	case l.format == AdjList && o.Header == Yes:
		return rows[0].end, nil
	case l.format == AdjList:
		return rows[0].start, nil
	}

	if first := rows[0].fields; l.reference && len(first) == 3 && isNumber(first[2]) {
		o.Header = cmp.Or(o.Header, No)
	}
	if err := h.checkDelimiter(rows, o.Delimiter); err != nil {
		return 0, err
	}
	at := -1
	if o.Header != No && !l.dicts && !l.konect {
		l.header = h.commentHeader(l.delimiter, rows[0], o)
		if l.header == nil || judge(rows[0], rows[1:]) == Yes {
			if at, err = h.findHeader(rows, o); err != nil {
				return 0, err
			}
		}
	}
	switch {
	case at >= 0:
		l.header, l.title, start, rows = rows[at].names(), at, rows[at].end, rows[at+1:]
		if len(rows) == 0 {
			return 0, fmt.Errorf("%w below its header; header=False reads that as an edge", errNoEdges)
		}
	case l.chosen && l.header == nil && !l.numbered:
		start = 0 // even an opening "# of 12" is an edge, if it fits
	default:
		start = rows[0].start
		if !l.chosen && l.isStrayComment(rows) {
			return 0, h.errorAt(start, errors.New(`this may be a comment or an edge; put a space after the marker, or pass format="edgelist" to read it as an edge`))
		}
	}
	if o.Header == Auto && l.header == nil && !l.dicts && !l.konect && couldBeNames(rows[0], rows[1:]) {
		l.doubt = h.errorAt(rows[0].start, errors.New("this may be a header, as no other row has its ids; pass header=True or header=False"))
	}
	return start, l.chooseColumns(h, surest(rows), o)
}

// describe puts the layout, and whatever was left out, into words.
func (l *layout) describe(t tally, ids names.IDs, mirrors int64) string {
	var parts []string
	say := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	switch {
	case l.format == MatrixMarket:
		say("Matrix Market %d x %d", l.matrix.rows, l.matrix.columns)
	case l.format == AdjList:
		say("adjacency list split by %s", delimiterName(l.delimiter))
	case l.konect:
		say("KONECT edge list")
	default:
		say("edge list split by %s", delimiterName(l.delimiter))
	}
	say("rows: %d", t.rows)
	if l.format == EdgeList {
		if l.header == nil {
			say("no header")
		}
		if l.header != nil || l.source != 0 || l.target != 1 {
			say("source: %s", l.columnName(l.source))
			say("target: %s", l.columnName(l.target))
		}
		if l.weight >= 0 {
			say("weight: %s", l.columnName(l.weight))
		} else if t.weighted > 0 {
			say("weight: attribute %q", l.attribute)
		}
		if unused := l.unusedColumns(); unused != nil {
			say("unused: %s", listed(unused))
		}
	}
	for v := 0; l.numbered && v < len(ids.Ends); v++ {
		if _, ok := names.ParseInt([]byte(ids.At(v))); !ok {
			say("ids are text, because of %.40q", ids.At(v))
			break
		}
	}
	if l.decimal == ',' {
		say("decimal commas")
	}
	for _, note := range []struct {
		what string
		n    int64
	}{
		{"title rows skipped", int64(l.title)},
		{"repeated headers skipped", t.headers},
		{"comments among the rows", t.comments},
		{"rows that start with # or %", t.marked},
		{"rows of weight 0", t.zeros},
		{"edges listed from both ends", mirrors},
	} {
		if note.n > 0 {
			say("%s: %d", note.what, note.n)
		}
	}
	return strings.Join(parts, "; ")
}
