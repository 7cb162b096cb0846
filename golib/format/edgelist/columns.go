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
