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
	}) && (len(rest) >= headRows || len(rest[0].fields) == 2 || size[2] == int64(len(rest)) && (m.rows == m.columns || len(rest) >= fewRows))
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

// cells is the part of some rows that may be the numbers of a matrix.
type cells struct {
	rows        []row
	from, width int // its columns
}

// zeros is the share of the cells that are zero or empty, or -1 if any is text.
func (m cells) zeros() float64 {
	filled := 0
	for _, r := range m.rows {
		fields := r.fields[min(m.from, len(r.fields)):]
		if slices.ContainsFunc(fields, func(f string) bool { return f != "" && !isValue(f) }) {
			return -1
		}
		filled += count(fields, func(f string) bool { return parseFloat(f) > 0 })
	}
	return 1 - float64(filled)/float64(len(m.rows)*(m.width-m.from))
}

// square says whether the cells are a square of numbers, or the top of a large one. One of up to
// small columns could as well be a few edges, and counts only if its diagonal is zero.
func (m cells) square(small int) bool {
	n := m.width - m.from
	if len(m.rows) > n || len(m.rows) < min(n, headRows-1) || m.zeros() < 0 {
		return false
	}
	for i, r := range m.rows {
		if n <= small && m.from+i < len(r.fields) && parseFloat(r.fields[m.from+i]) != 0 {
			return false
		}
	}
	return n > 2 || small == 0
}

// checkNotMatrix refuses an adjacency matrix, or a table of counts with a column for each target.
func checkNotMatrix(rows []row, delimiter byte) error {
	top, below := rows[0].fields, rows[1:]
	width := commonest(below, func(r row) int { return r.padded })
	if len(below) < 2 || width < 3 {
		return nil
	}
	labels, labelled := newProfile(column(below, 0)), cells{below, 1, width}
	names, small := top[max(len(top)-width+1, 0):], 0
	if labels.numeric() {
		small = 3
	}
	isHeader := len(top) == width && newProfile(top).unique() && (usualNames(top) < 2 || noun(top[1]) == noun(top[2]))
	what, call := "an adjacency matrix", ""
	switch {
	case labels.unique() && labels.shared(newProfile(names)) == len(below) && labelled.square(small):
		call = "pandas.read_csv(path, sep=%s, index_col=0).rename(index=str).fillna(0)"
	case cells{rows, 0, width}.square(6) && !(isHeader && width >= headRows):
		call = "pandas.read_csv(path, sep=%s, header=None).fillna(0).to_numpy()"
	case isHeader && width > 3 && !isNumber(top[0]) && !slices.ContainsFunc(top, isWeightName) && labels.unique() && labelled.zeros() >= 0.3:
		what, call = "a table with a column for each target", "pandas.read_csv(path, sep=%s, index_col=0).fillna(0), bipartite=True"
	case isHeader && cells{below, 0, width}.square(6):
		call = "pandas.read_csv(path, sep=%s).fillna(0).to_numpy()"
	default:
		return nil
	}
	return fmt.Errorf("this is %s, not a list of edges; read it with Graph.from_adjacency("+call+")", what, pandasSeparator(delimiter))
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
	numbered := len(names) == len(below) && names[0] == "1" && names[len(names)-1] == strconv.Itoa(len(names)) && !isNumber(strings.Join(column(below[:1], 2), ""))
	return newProfile(names).unique() && (quoted || (numbered || asked) && usualNames(header) == 2)
}
