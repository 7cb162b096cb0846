package edgelist

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// maxTitle is the most rows that may stand above a header.
const maxTitle = 20

// Column names, as plainName gives them.
var (
	// roles are the pairs of names that say which end of an edge is which.
	roles = [][2]string{
		{"source", "target"}, {"source", "destination"}, {"source", "dest"}, {"src", "dst"}, {"src", "dest"},
		{"src", "tgt"}, {"src", "trg"}, {"src", "target"}, {"from", "to"}, {"origin", "destination"}, {"origin", "dest"},
		{"head", "tail"}, {"subject", "object"}, {"start", "end"}, {"sender", "receiver"}, {"sender", "recipient"},
		{"parent", "child"}, {"citing", "cited"}, {"follower", "followee"}, {"caller", "callee"},
	}
	// nouns are other usual names of an id column.
	nouns = strings.Fields(`id node vertex name label entity user item product customer movie artist track song book
		author paper article page url domain doc document word term tag person friend member group actor character
		account employee manager gene protein drug disease interactor regulator company airport station followed
		following neighbor neighbour left right first second col column quelle ziel von nach origen destino cible`)
	// weightNames are the columns that are weights without being asked for, the surest first.
	weightNames = strings.Fields("weight weights edgeweight wt w value count strength frequency freq")
	missing     = strings.Fields("na n/a nan null none inf - ?")
)

// plainName keeps the letters of a column name, in lower case, without a final "id" or the like.
func plainName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
	for _, suffix := range []string{"id", "name", "label", "index", "node", "vertex"} {
		if len(name) > len(suffix) {
			name = strings.TrimSuffix(name, suffix)
		}
	}
	return name
}

func isUsualName(name string) bool {
	lower, plain := strings.ToLower(name), plainName(name)
	if count([]byte(name), isDigit) > 1 {
		return false
	}
	for _, suffix := range []string{"_id", " id", ".id", "_name", " name"} {
		if strings.HasSuffix(lower, suffix) {
			return true
		}
	}
	return slices.Contains(nouns, plain) || slices.ContainsFunc(roles, func(r [2]string) bool { return slices.Contains(r[:], plain) })
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isPair recognises names such as "gene1, gene2", "TaxonA, TaxonB" and "u, v".
func isPair(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	n := len(a) - 1
	if n < 0 || len(b) != len(a) || a[:n] != b[:n] {
		return false
	}
	if ends := a[n:] + b[n:]; n > 0 {
		return !strings.ContainsAny(a[:n], "0123456789") && slices.Contains([]string{"12", "ab", "xy", "uv", "ij"}, ends)
	}
	return a+b == "uv"
}

// roleColumns finds the columns that are named as the source and the target.
func roleColumns(header []string) (source, target int, ok bool) {
	plain := make([]string, len(header))
	for c, name := range header {
		plain[c] = plainName(name)
	}
	for i, pair := range roles {
		source, target = slices.Index(plain, pair[0]), slices.Index(plain, pair[1])
		// "start" and "end" after two other columns are times.
		if source >= 0 && target >= 0 && (i == 0 || min(source, target) < 2 || pair[0] == "src") {
			return source, target, true
		}
	}
	return 0, 0, false
}

// idColumns returns the columns named as the ends, or else the first two that have a name.
func idColumns(header []string) (source, target int) {
	if source, target, ok := roleColumns(header); ok {
		return source, target
	}
	for source < len(header)-2 && (header[source] == "" || strings.HasPrefix(header[source], "Unnamed: ")) {
		source++
	}
	return source, source + 1
}

// usualNames counts the id columns, 0 to 2, whose names are usual ones.
func usualNames(header []string) int {
	if len(header) < 2 {
		return 0
	}
	source, target := idColumns(header)
	if isPair(header[source], header[target]) {
		return 2
	}
	return count([]string{header[source], header[target]}, isUsualName)
}

// findName returns the column of that name, in another letter case if need be, or -1.
func findName(header []string, name string) int {
	if c := slices.Index(header, name); c >= 0 {
		return c
	}
	return slices.IndexFunc(header, func(s string) bool { return strings.EqualFold(s, name) })
}

// alike says whether two ids could be of one series: "n7" and "n12", or "node_a" and "node_c".
func alike(a, b string) bool {
	stemA, stemB := strings.TrimRight(a, "0123456789"), strings.TrimRight(b, "0123456789")
	return stemA == stemB && stemA != a && stemB != b ||
		len(a) == len(b) && a != "" && a[:len(a)-1] == b[:len(b)-1] && isDigit(a[len(a)-1]) == isDigit(b[len(b)-1])
}

// names returns the fields of a row as column names, without the marker of "#source,target".
func (r row) names() []string {
	header := slices.Clone(r.fields)
	if r.marked {
		header[0] = strings.TrimLeft(header[0], "#%")
	}
	return header
}

// judge says whether a row is a header, given the rows below it. Auto means that it could be.
func judge(first row, below []row) Choice {
	header := first.names()
	if len(header) < 2 {
		return No
	}
	below = slices.DeleteFunc(slices.Clone(below), func(r row) bool { return slices.Equal(r.fields, first.fields) })
	numeric := func(c int) bool {
		values := column(below, c)
		return 10*count(values, isNumber) > 9*len(values)
	}
	if header[0] == "" && len(header) >= 3 && numeric(0) && !first.marked {
		return Yes // above a data frame's index
	}
	source, target := idColumns(header)
	if isNumber(header[source]) || isNumber(header[target]) || len(header) > 2 && isNumber(header[2]) {
		return No
	}
	ids := slices.Concat(column(below, source), column(below, target))
	among := func(same func(a, b string) bool) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return same(id, first.fields[source]) || same(id, first.fields[target]) })
	}
	recurs := among(func(a, b string) bool { return a == b })
	usual, overIDs, overValues := usualNames(header), count([]int{source, target}, numeric), false
	for c, name := range header {
		if c != source && c != target && name != "" && !isNumber(name) && !slices.Contains(missing, strings.ToLower(name)) {
			overValues = overValues || numeric(c) || c == 2 && slices.Contains(weightNames, plainName(name))
		}
	}
	hasDigit := func(s string) bool { return strings.ContainsAny(s, "0123456789") }
	switch {
	case overValues && (usual == 2 || !recurs):
		return Yes
	case recurs:
		return No
	case overIDs == 2:
		return Yes
	case among(alike):
		return No
	case usual == 2, usual == 1 && overIDs == 1:
		return Yes
	case len(below) >= 3 && (usual == 1 || overIDs == 1),
		len(below) >= 10 && all(ids, hasDigit) && !hasDigit(header[source]+header[target]):
		return Auto
	}
	return No
}

// findHeader returns which row is the header, or -1. The rows above it are a title.
func (h *head) findHeader(rows []row, o Options) (int, error) {
	top := rows[:min(len(rows), maxTitle+1)]
	if numbers := slices.IndexFunc(top, func(r row) bool { return len(r.fields) >= 2 && all(r.fields[:2], isNumber) }); numbers >= 0 {
		top = top[:max(numbers, 1)]
	}
	wanted := slices.DeleteFunc([]string{o.Source.Name, o.Target.Name, o.Weight.Name}, func(s string) bool { return s == "" })
	width := commonest(surest(rows), fieldCount)
	first := -1 // the first row as wide as the table
	for i, r := range top {
		header := r.names()
		if all(wanted, func(name string) bool { return findName(header, name) >= 0 }) && len(header) >= 2 {
			return i, nil
		}
		if first < 0 && len(header) >= 2 && len(header) == width {
			first = i
		}
		// Rows that could be edges are a title only above a header that leaves no doubt.
		source, target := idColumns(header)
		if usualNames(header) == 2 && judge(r, rows[i+1:]) == Yes && (len(header) == width || len(header) > width && (i == 0 || len(rows) > i+1 && rows[i+1].padded == r.padded)) &&
			(first < 0 || first == i || i <= 3 && plainName(header[source]) == "source" && plainName(header[target]) == "target" ||
				all(column(rows[i+1:], source), isNumber)) {
			return i, nil
		}
	}
	verdict := No
	if first >= 0 {
		verdict = judge(rows[first], rows[first+1:])
	}
	switch {
	case verdict == Yes, verdict == Auto && o.Header == Yes:
		return first, nil
	case o.Header == Yes && first > 0 && count(rows[:first], func(r row) bool { return len(r.fields) == 1 }) == first:
		return first, nil
	case o.Header == Yes:
		return 0, nil
	case verdict == Auto:
		return 0, h.errorAt(rows[first].start, errors.New("this may be a header or an edge; pass header=True or header=False"))
	}
	return -1, nil
}

// commentHeader returns the column names in the last opening comment, as in SNAP's
// "# FromNodeId ToNodeId", or nil.
func (h *head) commentHeader(delimiter byte, first row, o Options) []string {
	above, _ := slices.BinarySearch(h.comments, first.start)
	if above == 0 || o.Header == No {
		return nil
	}
	line := []byte(h.comment(h.comments[above-1]) + "\n")
	for _, d := range []byte{delimiter, blanks} {
		rows := (&head{text: line}).sample(splitter{delimiter: d})
		if len(rows) == 0 || len(rows[0].fields) != len(first.fields) || len(first.fields) < 2 {
			continue
		}
		header := rows[0].fields
		named := slices.ContainsFunc([]Column{o.Source, o.Target, o.Weight}, func(c Column) bool { return c.Name != "" && findName(header, c.Name) >= 0 })
		if named || usualNames(header) == 2 || o.Header == Yes && isNumber(first.fields[0]) {
			return header
		}
	}
	return nil
}
