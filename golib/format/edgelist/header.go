package edgelist

import (
	"slices"
	"strings"

	"linevec/golib/graph"
)

// maxTitle is the most rows that may stand above a header.
const maxTitle = 20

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

func isValue(s string) bool { return isNumber(s) || isMissing(s) }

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
	if isValue(header[source]) || isValue(header[target]) || len(header) > 2 && isNumber(header[2]) {
		return No
	}
	ids := slices.Concat(column(below, source), column(below, target))
	among := func(same func(a, b string) bool) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return same(id, first.fields[source]) || same(id, first.fields[target]) })
	}
	recurs := among(func(a, b string) bool { return a == b })
	usual, overIDs, overValues := usualNames(header), count([]int{source, target}, numeric), false
	for c, name := range header {
		if c != source && c != target && name != "" && !isValue(name) {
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
	case usual == 2 && overIDs == 0 && isPair(header[source], header[target]) && !isUsualName(header[source][:len(header[source])-1]):
		if len(below) > 0 { // "n1 n2" could be ids as well as names
			return Auto
		}
	case usual == 2, usual == 1 && overIDs == 1:
		return Yes
	case len(below) >= 3 && (usual == 1 || overIDs == 1),
		len(below) >= 10 && all(ids, hasDigit) && !hasDigit(header[source]+header[target]):
		return Auto
	}
	return No
}

// couldBeNames says whether a first row has words only, which are of no series among the ids below.
// gene1 above gene17 is of one, but still a usual name.
func couldBeNames(first row, below []row) bool {
	if len(first.fields) < 2 || slices.ContainsFunc(first.fields, isValue) {
		return false
	}
	inSeries := func(c int) bool {
		return 2*count(column(below, c), func(id string) bool { return alike(id, first.fields[c]) }) > len(below)
	}
	return isPair(first.fields[0], first.fields[1]) || !inSeries(0) && !inSeries(1)
}

// startsWithRareIsland says whether the first edge touches no other, in a graph where at most a
// fifth of the edges are like that. A header that was read as an edge is such an island.
func startsWithRareIsland(g *graph.Graph) bool {
	if targets, _ := g.Row(0); len(targets) != 1 || targets[0] == 0 {
		return false
	}
	const many = 3
	entries := make([]uint8, g.Len()) // that start or end at a vertex, up to many
	for v := range entries {
		targets, _ := g.Row(v)
		entries[v] = uint8(min(int(entries[v])+len(targets), many))
		for _, t := range targets {
			entries[t] = min(entries[t]+1, many)
		}
	}
	single := uint8(2)
	if g.Directed {
		single = 1
	}
	isIsland := func(v int) bool {
		targets, _ := g.Row(v)
		return len(targets) == 1 && entries[v] == single && entries[targets[0]] == single
	}
	islands := 0
	for v := range entries {
		if isIsland(v) {
			islands++
		}
	}
	return isIsland(0) && 5*islands <= len(g.Targets)
}

func headerDoubt(cause string) *doubt {
	return either(cause, "header", "that line is no edge", true, "it is an edge", false)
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
		// A header may be wider than rows whose last fields are empty.
		spans := len(header) == width || len(header) > width && (i == 0 || len(rows) > i+1 && rows[i+1].padded == r.padded)
		if !spans || usualNames(header) < 2 || judge(r, rows[i+1:]) != Yes {
			continue
		}
		// A row that could be an edge is a title only above a header that leaves no doubt.
		source, target := idColumns(header)
		doubtful := count(rows[:i], func(r row) bool { return len(r.fields) == width })
		if doubtful == 0 || all(column(rows[i+1:], source), isNumber) ||
			doubtful == 1 && plainName(header[source]) == "source" && plainName(header[target]) == "target" {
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
		return 0, h.errorAt(rows[first].start, headerDoubt("this may be a header or an edge"))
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
		rows := (&head{text: line}).sample(splitter{delimiter: d}, 1)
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
