package edgelist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// chooseColumns settles how wide the rows are, and which columns hold what.
func (l *layout) chooseColumns(h *head, rows []row, o Options) (err error) {
	l.width = commonest(rows, fieldCount)
	typical := rows[slices.IndexFunc(rows, func(r row) bool { return len(r.fields) == l.width })]
	switch {
	case l.header != nil:
		l.width = len(l.header)
		l.source, l.target = idColumns(l.header)
	case l.dicts:
		l.width = 3
	case o.Unweighted || o.Weight.isSet() || l.width == 2 && slices.ContainsFunc(rows, func(r row) bool { return r.padded == typical.padded && len(r.fields) > 2 }):
		l.width = typical.padded // the last columns are often empty
	}
	if l.width > maxColumns {
		return h.errorAt(typical.start, errTooWide)
	}
	if l.width < 2 {
		return h.errorAt(typical.start, errors.New("an edge needs two ids, but no space, tab, comma, semicolon or bar splits the rows; pass delimiter="))
	}
	if err = l.chooseEnds(o); err == nil {
		err = l.chooseWeight(rows, o)
	}
	if err != nil {
		return h.errorAt(typical.start, err)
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
	l.spaced = l.delimiter == blanks && !l.dicts || l.delimiter == '\t' && o.Delimiter == 0 && !l.dicts && all(rows, func(r row) bool {
		return len(r.fields) == l.width && !strings.Contains(strings.Join(r.fields, ""), " ")
	})
	// Between blanks, a missing field could be any of them.
	l.least = l.width
	if l.delimiter != blanks || l.dicts || l.konect {
		l.least = max(l.source, l.target, l.weight) + 1
	}
	return nil
}

func (l *layout) chooseEnds(o Options) error {
	source, err1 := l.findColumn("source", o.Source, l.source)
	target, err2 := l.findColumn("target", o.Target, l.target)
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	switch {
	case source == target && o.Source.isSet() && !o.Target.isSet() && l.width == 2:
		target = l.source
	case source == target && o.Target.isSet() && !o.Source.isSet() && l.width == 2:
		source = l.target
	case source == target:
		return fmt.Errorf("the source and the target are both %s; pass source= and target=", l.columnName(source))
	case l.dicts && max(source, target) == 2:
		return errors.New("the third column holds attributes, not ids")
	}
	l.source, l.target = source, target
	if o.Source.isSet() || o.Target.isSet() || target+1 >= len(l.header) {
		return nil
	}
	if _, _, ok := roleColumns(l.header); ok {
		return nil
	}
	// In "id,user,item" and "date,user,item" the ends are not the first two columns.
	first, second, third := plainName(l.header[source]), l.header[target], l.header[target+1]
	if slices.Contains([]string{"id", "index", "edge", "row"}, first) && isUsualName(third) ||
		slices.Contains([]string{"date", "time", "timestamp", "year", "weight"}, first) ||
		!isUsualName(second) && isUsualName(third) && isUsualName(first) || isPair(second, third) {
		return fmt.Errorf("it is unclear which of the columns %s hold the ids; pass source= and target=", listed(l.columnNames()))
	}
	return nil
}

func (l *layout) chooseWeight(rows []row, o Options) (err error) {
	switch {
	case o.Unweighted:
	case l.dicts && o.Weight.Number > 0:
		return errors.New("the rows end in dicts, so weight= takes the name of an attribute")
	case l.dicts:
		l.attribute = cmp.Or(o.Weight.Name, "weight")
	case o.Weight.isSet():
		c, err := l.findColumn("weight", o.Weight, -1)
		if err == nil && l.isUsed(c) {
			err = fmt.Errorf("%s cannot be both the weight and an id; pass source= and target=", l.columnName(c))
		}
		l.weight = c
		return err
	case l.header != nil:
		if l.weight = l.namedWeight(rows); l.weight < 0 {
			l.weight, err = l.likelyWeight(rows)
			return err
		}
	case l.width == 2:
	case (l.konect || l.reference && l.width == 3) && !l.isUsed(2):
		l.weight = 2 // KONECT's fourth column is the time
	case l.width > 3:
		return fmt.Errorf(`%d columns have no names; pass weight= with a position from 0, weight=None for no weights, or format="adjlist" for lists of neighbours`, l.width)
	default:
		l.weight = 3 - l.source - l.target
		if looksLikeTimes(column(rows, l.weight)) {
			return fmt.Errorf("the last column looks like times; pass weight=None to leave it out, or weight=%d if it holds weights", l.weight)
		}
	}
	return nil
}

// namedWeight returns the column whose name says that it holds weights, or -1.
func (l *layout) namedWeight(rows []row) int {
	for _, name := range weightNames {
		for c, header := range l.header {
			// "Weight (kg)" is a weight; a "value" that is not a number is something else.
			if header, _, _ = strings.Cut(header, "("); plainName(header) == name && !l.isUsed(c) {
				if values := column(rows, c); slices.ContainsFunc(values, isNumber) || name == "weight" && len(values) > 0 {
					return c
				}
			}
		}
	}
	return -1
}

// likelyWeight returns the one column of numbers that is named as a strength, such as a rating, or
// -1 if all are plainly something else. Any other could be the weight or not, which is an error.
func (l *layout) likelyWeight(rows []row) (int, error) {
	var strengths, unknown []int
	for c, name := range l.header {
		words, values := nameWords(name), column(rows, c)
		switch {
		case l.isUsed(c) || name == "" || 2*count(values, isNumber) <= len(values):
		case len(words) > 0 && slices.Contains(strengthWords, words[len(words)-1]):
			strengths = append(strengths, c)
		case !looksLikeTimes(values) && !slices.ContainsFunc(words, func(w string) bool { return slices.Contains(attributeWords, w) }):
			unknown = append(unknown, c)
		}
	}
	if len(strengths) == 1 {
		return strengths[0], nil
	}
	var candidates []string
	for _, c := range append(strengths, unknown...) {
		candidates = append(candidates, l.columnName(c))
	}
	if candidates == nil {
		return -1, nil
	}
	return -1, fmt.Errorf("the numbers under %s may be weights; pass weight=%s to use them, or weight=None for no weights", listed(candidates), candidates[0])
}

func (l *layout) findColumn(option string, c Column, otherwise int) (int, error) {
	switch {
	case !c.isSet():
		return otherwise, nil
	case c.Name == "" && c.Number > l.width:
		return 0, fmt.Errorf("%s=%d is past the last column; positions run from 0 to %d", option, c.Number-1, l.width-1)
	case c.Name == "":
		return c.Number - 1, nil
	case l.header == nil:
		return 0, fmt.Errorf("%s=%q names a column, but no header has that name; pass a position from 0", option, c.Name)
	}
	at := findName(l.header, c.Name)
	if at < 0 {
		return 0, fmt.Errorf("%s=%q is not among the columns %s", option, c.Name, listed(l.columnNames()))
	}
	if slices.Contains(l.header[at+1:], l.header[at]) {
		return 0, fmt.Errorf("%s=%q names several columns; pass a position from 0", option, c.Name)
	}
	return at, nil
}

func (l *layout) isUsed(c int) bool {
	return c == l.source || c == l.target || c == l.weight || c == l.kind || l.dicts
}

func (l *layout) columnName(c int) string {
	if l.header == nil || l.header[c] == "" {
		return fmt.Sprintf("column %d", c)
	}
	return fmt.Sprintf("%.40q", l.header[c])
}

func (l *layout) columnNames() (names []string) {
	for c := range l.width {
		names = append(names, l.columnName(c))
	}
	return names
}

func (l *layout) unusedColumns() (names []string) {
	for c := range l.width {
		if !l.isUsed(c) {
			names = append(names, l.columnName(c))
		}
	}
	return names
}

func listed(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
