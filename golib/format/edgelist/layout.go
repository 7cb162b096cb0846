package edgelist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"linevec/golib/format/stream"
	"linevec/golib/option"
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
	island    error    // to report if the first row, read as an edge, proves to share no id with the rest
	counted   error    // to report if the first row proves to be the number of the others,
	declared  int64    // which is this
	unsided   bool     // neither the file nor the caller says whether sources and targets are one kind

	delimiter   byte
	spaced      bool // a row that does not fit is tried again as words between white space
	width       int  // of a usual row
	least, most int  // fields of any row
	numbered    bool // the ids are numbers, so a line that starts with # or % is hardly a row
	exponents   bool // an id such as 1e+05 is an integer

	source, target int
	weight, kind   int    // -1 for none; kind is Gephi's Type
	firstKind      string // the Type of the first row
	decimal        byte   // the weights' decimal mark, or 0 if unknown
	dicts          bool   // rows end in a networkx dict
	attribute      string // the key of the weight in it, or "" for none
}

func newLayout(o Options) *layout {
	return &layout{format: o.Format, reference: o.Format == Reference, chosen: o.Format != AnyFormat, target: 1, weight: -1, kind: -1}
}

// detect settles the layout of a file, and consumes what stands above its rows. Advice names the
// file as shown, or gives only the options if that is empty.
func detect(blocks *stream.Blocks, path, shown string, o Options) (*layout, error) {
	h, err := readHead(blocks, o.Format == Reference)
	if err != nil {
		return nil, err
	}
	l := newLayout(o)
	start, err := l.detect(h, path, o)
	for _, err := range []*error{&err, &l.island, &l.counted} {
		*err = explain(*err, fieldsOf(h.rows), shown, o)
	}
	if err != nil {
		return nil, err
	}
	l.firstLine = stream.CountLines(h.text[:start]) + 1
	blocks.Discard(start)
	return l, nil
}

// detect returns where the rows start.
func (l *layout) detect(h *head, path string, o Options) (int, error) {
	if l.reference {
		l.format, o.Delimiter, o.Directed = EdgeList, cmp.Or(o.Delimiter, blanks), cmp.Or(o.Directed, Yes)
		o.Bipartite = cmp.Or(o.Bipartite, No)
	}
	isMatrix, picks := h.bannerWords() != nil, o.Source.isSet() || o.Target.isSet() || o.Weight.isSet()
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	switch {
	case len(h.text) == 0:
		return 0, errNoEdges
	case l.chosen && isMatrix && l.format != MatrixMarket:
		return 0, h.errorAt(0, option.Errorf("this is a Matrix Market file; pass %v", set("format", "mtx")))
	case l.chosen:
	case isMatrix:
		l.format = MatrixMarket
	case strings.HasSuffix(name, ".adjlist"):
		l.format = AdjList
	default:
		l.format = EdgeList
		if rows := surest(h.sample(splitter{delimiter: blanks}, delimiterRows)); !picks && o.Header == Auto && len(rows) > 0 && rows[0].start == h.body && h.declaration() == "" && startsWithSize(rows) {
			l.format = MatrixMarket
		}
	}
	switch {
	case l.format != EdgeList && picks:
		return 0, option.Errorf("%v, %v and %v choose columns, which only an edge list has", option.Name("source"), option.Name("target"), option.Name("weight"))
	case l.format == MatrixMarket:
		return l.detectMatrix(h, o)
	}
	return l.detectList(h, o)
}

// declaration is the word with which the first comment of a KONECT or SNAP file tells its kind.
func (h *head) declaration() string {
	if len(h.comments) == 0 || lineStart(h.text[h.comments[0]:], false) != bare {
		return ""
	}
	word, _, _ := strings.Cut(strings.Join(strings.Fields(strings.ToLower(h.comment(h.comments[0]))), " "), " ")
	switch word = strings.TrimRight(word, ":,."); word {
	case "sym", "asym", "bip":
		if h.text[h.comments[0]] != '%' {
			return ""
		}
		return word
	case "directed", "undirected":
		return word
	}
	return ""
}

// detectList settles the layout of an edge or adjacency list, and returns where its rows start.
func (l *layout) detectList(h *head, o Options) (start int, err error) {
	declared := h.declaration()
	if declared == "bip" && o.Bipartite == No {
		return 0, h.errorAt(h.comments[0], option.Errorf("the file numbers its two sides separately, so %v would merge different vertices", set("bipartite", false)))
	}
	l.konect = declared == "sym" || declared == "asym" || declared == "bip"
	l.bipartite, l.directed = o.Bipartite.or(declared == "bip"), o.Directed.or(declared == "asym" || declared == "directed")
	l.unsided = o.Bipartite == Auto && !l.konect && l.format == EdgeList
	dictDelimiter := h.dictDelimiter()
	l.dicts = dictDelimiter != 0 && l.format == EdgeList && !l.reference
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
	rows := l.dropComments(h, h.sample(splitter{delimiter: l.delimiter, dicts: l.dicts}, sampleRows))
	h.rows = rows
	if len(rows) == 0 {
		return 0, errNoEdges
	}
	if !l.chosen && all(rows, isBracketed) {
		return 0, h.errorAt(rows[0].start, option.Errorf("the rows are in brackets; remove them, or pass %v if they are part of the ids", asEdgeList))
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
	if !l.dicts && !l.konect && !l.reference && !(o.Source.isSet() && o.Target.isSet()) {
		if err := checkNotMatrix(surest(rows), l.delimiter); err != nil {
			return 0, err
		}
	}
	if start, rows, err = l.skipHeader(h, rows, o); err != nil {
		return 0, err
	}
	return start, l.chooseColumns(h, surest(rows), o)
}

// skipHeader finds the header, if any, and returns where the edges start and their first rows.
func (l *layout) skipHeader(h *head, rows []row, o Options) (start int, below []row, err error) {
	first, at := rows[0], -1
	switch {
	case o.Header == No || l.dicts || l.konect:
	case startsWithCount(rows) && !l.reference:
		l.title = 1
		if o.Header == Yes {
			return first.end, rows[1:], nil
		}
		return 0, nil, h.errorAt(first.start, l.countDoubt(h, rows[1:], o))
	case h.hasRowNames(rows, o.Header == Yes):
		l.header = append([]string{""}, first.fields...)
		return first.end, rows[1:], nil
	default:
		l.header = h.commentHeader(l.delimiter, first, o)
		if l.header == nil || judge(first, rows[1:]) == Yes {
			if at, err = h.findHeader(rows, o); err != nil {
				return 0, nil, err
			}
		}
	}
	switch {
	case at == len(rows)-1:
		return 0, nil, option.Errorf("%w below its header; %v reads that as an edge", errNoEdges, set("header", false))
	case at >= 0:
		l.header, l.title, h.rows = rows[at].names(), at, rows[at:]
		return rows[at].end, rows[at+1:], nil
	case l.chosen && l.header == nil && !l.numbered:
		start = 0 // even an opening "# of 12" is an edge, if it fits
	case !l.chosen && l.isStrayComment(rows):
		return 0, nil, h.errorAt(first.start, option.Errorf("this may be a comment or an edge; put a space after the marker, or pass %v to read it as an edge", asEdgeList))
	default:
		start = first.start
	}
	if o.Header == Auto && l.header == nil && !l.dicts && !l.konect {
		if couldBeNames(first, rows[1:]) {
			l.island = h.errorAt(first.start, headerDoubt("this may be a header, as no other row has its ids"))
		}
		if l.declared = declaredRows(rows); l.declared > 0 {
			l.counted = h.errorAt(first.start, headerDoubt("this may be a count of the vertices and edges, as it matches them"))
		}
	}
	return start, rows, nil
}

// countDoubt proposes to skip a first line of counts, along with the columns for the rest.
func (l *layout) countDoubt(h *head, rows []row, o Options) *doubt {
	t := l.table(rows, commonest(rows, fieldCount))
	chosen, err := t.choose(o)
	ways := []way{{when: "that line is no edge"}}
	if d, ok := errors.AsType[*doubt](err); ok && d.ways != nil {
		ways = d.ways
	} else if err == nil && chosen.Weight >= 0 {
		// Sets of triples start with one count, and their relations are numbered from 0.
		other := -1
		if len(h.rows[0].fields) == 1 && t.columns[chosen.Weight].distinct["0"] {
			chosen.Weight, other = other, chosen.Weight
		}
		ways = t.ways(chosen, []int{other}, false)
	}
	for i := range ways {
		ways[i].settings = append(ways[i].settings, set("header", true))
	}
	return &doubt{cause: "this looks like a count, not an edge", ways: ways}
}

func (l *layout) table(rows []row, width int) *table {
	values := make([][]string, width)
	for c := range values {
		values[c] = column(rows, c)
	}
	return newTable(l.header, values)
}

// chooseColumns settles how wide the rows are, and which columns hold what.
func (l *layout) chooseColumns(h *head, rows []row, o Options) error {
	l.width = commonest(rows, fieldCount)
	typical := rows[slices.IndexFunc(rows, func(r row) bool { return len(r.fields) == l.width })]
	switch {
	case l.header != nil:
		l.width = len(l.header)
	case l.dicts:
		l.width = 2
	case o.Unweighted || o.Weight.isSet() || l.width == 2 && slices.ContainsFunc(rows, func(r row) bool { return r.padded == typical.padded && len(r.fields) > 2 }):
		l.width = typical.padded // the last columns are often empty
	}
	if l.width > maxColumns {
		return h.errorAt(typical.start, errTooWide)
	}
	l.most = l.width
	switch {
	case l.dicts && o.Weight.Number > 0:
		return option.Errorf("the rows end in dicts, so %v takes the name of an attribute", option.Name("weight"))
	case l.dicts && !o.Unweighted:
		l.attribute, o.Weight = cmp.Or(o.Weight.Name, "weight"), Column{}
	case l.header == nil && (l.konect || l.reference && l.width <= 3):
		// These formats fix their columns. KONECT's fourth is the time, and a row may stop early.
		if l.konect {
			l.most = max(l.most, 4)
			// Without its weights, a removal would count as an edge.
			o.Unweighted = o.Unweighted && !strings.Contains(h.comment(h.comments[0]), "dynamic")
		}
		if !o.Source.isSet() && !o.Target.isSet() {
			o.Source, o.Target = Column{Number: 1}, Column{Number: 2}
			if !o.Unweighted && l.most > 2 {
				o.Weight = cmp.Or(o.Weight, Column{Number: 3})
			}
		}
	}
	var chosen Columns
	err := h.errorAt(typical.start, option.Errorf("an edge needs two ids, but no space, tab, comma, semicolon or bar splits the rows; pass %v", set("delimiter", option.Any)))
	if l.width >= 2 {
		chosen, err = l.table(rows, l.most).choose(o)
	}
	if l.header == nil && !l.dicts && !l.konect && !l.chosen && !o.Source.isSet() {
		err = withAdjacencyList(err, rows)
	}
	if err != nil {
		return err
	}
	l.source, l.target, l.weight, l.bipartite = chosen.Source, chosen.Target, chosen.Weight, l.bipartite || chosen.Bipartite
	l.exponents = !l.chosen && (newProfile(column(rows, l.source)).numeric() || newProfile(column(rows, l.target)).numeric())
	if l.dicts {
		l.width, l.most = 3, 3
	}
	if l.weight >= 0 {
		l.decimal = decimalMark(column(rows, l.weight))
		if l.delimiter == ',' && l.decimal == 0 {
			l.decimal = '.' // where commas are decimal, files are split by semicolons
		}
	}
	if c := findName(l.header, "type"); c >= 0 && o.Directed == Auto && !l.isUsed(c) {
		if kinds := column(rows, c); len(kinds) > 0 && slices.Contains([]string{"directed", "undirected"}, strings.ToLower(kinds[0])) {
			l.kind, l.firstKind, l.directed = c, kinds[0], strings.EqualFold(kinds[0], "directed")
		}
	}
	l.spaced = l.delimiter == blanks && !l.dicts || l.delimiter == '\t' && o.Delimiter == 0 && !l.dicts && all(rows[:min(len(rows), delimiterRows)], func(r row) bool {
		return len(r.fields) == l.width && !strings.Contains(strings.Join(r.fields, ""), " ")
	})
	switch {
	case l.konect:
		l.least = max(l.source, l.target) + 1
	case l.delimiter == blanks && !l.dicts:
		l.least = l.width // between blanks, a missing field could be any of them
	default:
		l.least = max(l.source, l.target, l.weight) + 1
	}
	return nil
}

func (l *layout) isUsed(c int) bool {
	return c == l.source || c == l.target || c == l.weight || c == l.kind || l.dicts
}

func (l *layout) weightName() string {
	if l.dicts {
		return fmt.Sprintf("attribute %q", l.attribute)
	}
	return columnName(l.header, l.weight)
}
