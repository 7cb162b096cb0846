package edgelist

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"linevec/golib/option"
)

// This file tells an edge list from the other tables of numbers that graphs are kept in.

func isCount(field string) bool {
	_, err := strconv.ParseUint(field, 10, 62)
	return err == nil
}

// counts returns the fields of a row if all are counts, and else nil.
func (r row) counts() []int64 {
	if !all(r.fields, isCount) {
		return nil
	}
	counts := make([]int64, len(r.fields))
	for i, field := range r.fields {
		counts[i], _ = strconv.ParseInt(field, 10, 64)
	}
	return counts
}

// startsWithSize says whether rows are those of a Matrix Market file that has lost its banner.
func startsWithSize(rows []row) bool {
	size, rest := rows[0].counts(), rows[1:]
	if len(size) != 3 || len(rest) < 3 || size[2] < int64(len(rest)) {
		return false
	}
	m := matrix{rows: size[0], columns: size[1]}
	return all(rest, func(r row) bool {
		return len(r.fields) >= 2 && len(r.fields) <= 3 && m.holds([]byte(r.fields[0]), []byte(r.fields[1]))
	}) && (m.rows == m.columns || len(rest) >= 20 || size[2] == int64(len(rest)) && len(rest) >= fewRows-1)
}

// startsWithCount says whether the first row is made of counts, and is not as wide as the others.
func startsWithCount(rows []row) bool {
	width := commonest(rows[1:], fieldCount)
	return rows[0].counts() != nil && len(rows[0].fields) != width && width >= 2 && len(rows) > 2 &&
		all(rows[1:], func(r row) bool { return len(r.fields) == width })
}

// declaredRows returns the number of edges that a first row such as "34 78" would declare, or 0.
func declaredRows(rows []row) int64 {
	size := rows[0].counts()
	if len(size) < 2 || len(size) > 3 || len(rows) < fewRows {
		return 0
	}
	within := func(field string) bool { return parseFloat(field) <= float64(slices.Max(size[:len(size)-1])) }
	if !all(rows[1:], func(r row) bool { return len(r.fields) >= 2 && all(r.fields[:2], within) }) {
		return 0
	}
	return size[len(size)-1]
}

// checkNotMatrix refuses an adjacency matrix, or a table of counts with a column for each target.
func checkNotMatrix(rows []row, delimiter byte) error {
	if len(rows) < 3 {
		return nil
	}
	top, width := rows[0].fields, commonest(rows[1:], func(r row) int { return r.padded })
	// zeros is the share of zeros among the fields from a column on, or -1 if any is text.
	zeros := func(rows []row, from int) float64 {
		n := 0
		for _, r := range rows {
			cells := r.fields[min(from, len(r.fields)):]
			if slices.ContainsFunc(cells, func(f string) bool { return f != "" && !isValue(f) }) {
				return -1
			}
			n += width - from - count(cells, func(f string) bool { return parseFloat(f) > 0 })
		}
		return float64(n) / float64(len(rows)*(width-from))
	}
	hollow := func(rows []row, from int) bool {
		for i, r := range rows {
			if from+i < len(r.fields) && parseFloat(r.fields[from+i]) != 0 {
				return false
			}
		}
		return true
	}
	square := func(rows []row, from int) bool {
		n := width - from
		return (len(rows) == n || len(rows) < n && len(rows) >= 19) && zeros(rows, from) >= 0
	}
	arguments, labels := ", index_col=0", column(rows[1:], 0)
	switch {
	case width < 3:
		return nil
	case len(top) >= width-1 && square(rows[1:], 1) && all(labels, func(id string) bool { return slices.Contains(top, id) }) &&
		(width > 4 || !isNumber(labels[0]) || width == 4 && hollow(rows[1:], 1)):
	case square(rows, 0) && (width > 6 || hollow(rows, 0) && zeros(rows, 0) < 1):
		arguments = ", header=None"
	case square(rows[1:], 0) && usualNames(top) < 2 && !isNumber(top[0]) && (width > 6 || hollow(rows[1:], 0)):
		arguments = ""
	case width > 3 && len(top) == width && usualNames(top) < 2 && zeros(rows[1:], 1) >= 0.3 && zeros(rows[1:], 1)-zeros(rows[1:], 2) > -0.15 &&
		slices.ContainsFunc(rows[1:], func(r row) bool { return len(r.fields) < 2 || !(parseFloat(r.fields[1]) > 0) }) &&
		!isNumber(top[0]) && newProfile(labels).unique():
		return fmt.Errorf("this is a table with a column for each target, not a list of edges; read it with "+
			"Graph.from_adjacency(pandas.read_csv(path, sep=%s, index_col=0).fillna(0), bipartite=True)", pandasSeparator(delimiter))
	default:
		return nil
	}
	values := ""
	if arguments != ", index_col=0" {
		values = ".to_numpy()"
	} else if isNumber(labels[0]) {
		values = ".rename(columns=int)"
	}
	return fmt.Errorf("this is an adjacency matrix, not a list of edges; read it with "+
		"Graph.from_adjacency(pandas.read_csv(path, sep=%s%s).fillna(0)%s)", pandasSeparator(delimiter), arguments, values)
}

func pandasSeparator(delimiter byte) string {
	if delimiter == blanks {
		return `r"\s+"`
	}
	return strconv.Quote(delimiterText(delimiter))
}

// withAdjacencyList adds that way to a doubt about columns without names, if the rows allow it.
func withAdjacencyList(err error, rows []row) error {
	var fields []string
	widths := map[int]bool{}
	for _, r := range rows {
		fields, widths[len(r.fields)] = append(fields, r.fields...), true
	}
	d, isDoubt := errors.AsType[*doubt](err)
	if ids := newProfile(fields); !newProfile(column(rows, 0)).unique() || !ids.integers && slices.ContainsFunc(fields, isNumber) {
		return err
	}
	list := way{"each row has a vertex and then its neighbours", option.Settings{set("format", "adjlist")}}
	if len(widths) > 2 {
		return &doubt{cause: "the rows differ in length", ways: []way{list}}
	}
	if isDoubt && len(d.ways) < 4 && len(rows[0].fields) > 3 {
		d.ways = append(d.ways, list)
	}
	return err
}

// hasRowNames says whether the header lacks a name for the first column, as R's write.table has it.
func (h *head) hasRowNames(rows []row, asked bool) bool {
	header, below := rows[0].fields, rows[1:]
	if len(header) < 2 || rows[0].marked || slices.ContainsFunc(header, isNumber) ||
		!all(below, func(r row) bool { return r.padded == len(header)+1 }) {
		return false
	}
	names := column(below, 0)
	quoted := h.text[rows[0].start] == '"' && h.text[below[0].start] == '"'
	numbered := names != nil && names[0] == "1" && names[len(names)-1] == strconv.Itoa(len(names)) && !isNumber(strings.Join(column(below[:1], 2), ""))
	return newProfile(names).unique() && (quoted || (numbered || asked) && usualNames(header) == 2)
}
