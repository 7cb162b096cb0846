package edgelist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"linevec/golib/option"
)

// Columns says which columns of a table make its graph.
type Columns struct {
	Source, Target int
	Weight         int // -1 for none
	Bipartite      bool
}

// ChooseColumns applies the rules of Read to a table that is not text, given each column's name
// and first values. Of the options it uses the columns, Unweighted and Bipartite.
func ChooseColumns(names []string, values [][]string, o Options) (Columns, error) {
	if err := o.check(); err != nil {
		return Columns{}, err
	}
	if len(names) < 2 {
		return Columns{}, fmt.Errorf("a table of edges needs two columns of ids, got %d columns", len(names))
	}
	chosen, err := newTable(names, values).choose(o)
	rows := [][]string{names}
	for r := range min(len(values[0]), shownRows) {
		rows = append(rows, make([]string, len(names)))
		for c := range values {
			rows[r+1][c] = values[c][r]
		}
	}
	return chosen, explain(err, rows, "", o)
}

// WeightColumn is the choice that Read would make among the columns of a table other than its
// ids, from their names and whether each holds numbers. It returns -1 for none.
func WeightColumn(names []string, numeric []bool) (int, error) {
	values := [][]string{{"a"}, {"b"}}
	for _, number := range numeric {
		values = append(values, []string{map[bool]string{true: "1", false: "text"}[number]})
	}
	chosen, err := newTable(append([]string{"source", "target"}, names...), values).choose(Options{})
	return max(chosen.Weight-2, -1), err
}

// table is the top of a table.
type table struct {
	names   []string // nil if the columns have none
	columns []*profile
}

func newTable(names []string, values [][]string) *table {
	t := &table{names: names}
	for _, column := range values {
		t.columns = append(t.columns, newProfile(column))
	}
	return t
}

// choose takes the columns that are given, and others only where no real doubt is left. If any is,
// the error is a *doubt that proposes the likeliest readings.
func (t *table) choose(o Options) (Columns, error) {
	source, err1 := t.find("source", o.Source)
	target, err2 := t.find("target", o.Target)
	weight, err3 := t.find("weight", o.Weight)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return Columns{}, err
	}
	c, cause := Columns{Source: source, Target: target, Weight: weight}, ""
	switch {
	case source >= 0 && target >= 0:
	case len(t.columns) == 2 && max(source, target) >= 0:
		c.Source, c.Target = given(source, 1-target), given(target, 1-source)
	default:
		s, e, why := t.likelyEnds(weight, o.Unweighted)
		c.Source, c.Target = given(source, s), given(target, e)
		if source != s && target != e && (target < 0 || s != 0) || s < 0 {
			cause = why
		}
	}
	switch {
	case min(c.Source, c.Target) < 0:
		return c, &doubt{cause: cause, ends: true}
	case c.Source == c.Target:
		return c, &doubt{cause: "the source and the target are both " + t.name(c.Source), ends: true}
	case c.Weight == c.Source || c.Weight == c.Target:
		return c, &doubt{cause: t.name(c.Weight) + " cannot be both the weight and an id", ends: true}
	}

	weights := []int{weight}
	if !o.Unweighted && weight < 0 {
		var why string
		var err error
		if weights, why, err = t.likelyWeights(c, source >= 0 || target >= 0); err != nil {
			return c, err
		}
		c.Weight, cause = weights[0], cmp.Or(cause, why)
	}

	kinds := unknown
	if t.names != nil {
		kinds = kindsOf(t.names[c.Source], t.names[c.Target])
	}
	c.Bipartite = o.Bipartite.or(kinds == twoKinds)
	a, b := t.columns[c.Source], t.columns[c.Target]
	open := o.Bipartite == Auto && a.numeric() && b.numeric() && c.Target == c.Source+1 && t.names == nil
	if o.Bipartite == Auto && kinds == perhapsTwoKinds && mayCollide(a, b) {
		open, c.Bipartite = true, true
		cause = cmp.Or(cause, fmt.Sprintf("%s and %s may number two kinds of thing, or one", t.name(c.Source), t.name(c.Target)))
	} else if open {
		c.Bipartite = c.Weight >= 0 && t.columns[c.Weight].rates() && cause != ""
	}
	if cause == "" {
		return c, nil
	}
	return c, &doubt{cause: cause, ways: t.ways(c, weights[1:], open), ends: true}
}

func given(c, otherwise int) int {
	if c < 0 {
		return otherwise
	}
	return c
}

// ways spells out the likeliest reading, and those that differ from it in their weights or, if
// that is open, in their sides.
func (t *table) ways(likeliest Columns, weights []int, open bool) []way {
	spell := func(c Columns) way {
		w := way{fmt.Sprintf("%s and %s are the ends", t.name(c.Source), t.name(c.Target)),
			option.Settings{set("source", t.key(c.Source)), set("target", t.key(c.Target)), set("weight", t.key(c.Weight))}}
		if open {
			w.settings = append(w.settings, set("bipartite", c.Bipartite))
			w.when += map[bool]string{true: ", two kinds of thing such as users and items", false: ", of one kind"}[c.Bipartite]
		}
		if c.Weight < 0 {
			w.when += ", with no weights"
		} else {
			w.when += fmt.Sprintf(", and %s is the weight", t.name(c.Weight))
		}
		return w
	}
	ways := []way{spell(likeliest)}
	if other := likeliest; open {
		other.Bipartite = !other.Bipartite
		ways = append(ways, spell(other))
	}
	for _, likeliest.Weight = range weights[:min(len(weights), 2)] {
		ways = append(ways, spell(likeliest))
	}
	return ways
}

// likelyWeights lists the columns that may hold the weights, the likeliest first and with -1 for
// none, and says what leaves the first in doubt, if anything does.
func (t *table) likelyWeights(ends Columns, endsGiven bool) (weights []int, cause string, err error) {
	var rest []int
	for c := range t.columns {
		if c != ends.Source && c != ends.Target {
			rest = append(rest, c)
		}
	}
	if t.names != nil {
		return t.weightsByName(rest)
	}
	numeric := slices.DeleteFunc(slices.Clone(rest), func(c int) bool { return !t.columns[c].numeric() })
	last := max(ends.Source, ends.Target)
	at := slices.IndexFunc(numeric, func(c int) bool {
		p := t.columns[c]
		// In "name id name id", the last is no weight. Nor is a column of zeros.
		twin := c == last+1 && c-2 != ends.Source && c >= 4 && overlap(p, t.columns[c-2]) >= related
		return c > last && c <= last+2 && !p.times() && !p.counts() && !twin && (len(t.columns) == 3 || slices.Max(p.numbers) > 0 || p.hasNegative())
	})
	cause = fmt.Sprintf("the %d columns have no names", len(t.columns))
	switch {
	case len(rest) == 0, len(numeric) == 0 && endsGiven, at >= 0 && len(t.columns) == 3:
		cause = ""
	case len(numeric) == 1 && len(t.columns) == 3:
		cause = t.name(numeric[0]) + " looks like a time, a row number or a code, not a weight"
	}
	switch {
	case at >= 0 && cause != "" && t.columns[numeric[at]].hasNegative():
		return nil, "", negativeWeight(t.name(numeric[at]), slices.Min(t.columns[numeric[at]].numbers))
	case at >= 0:
		return []int{numeric[at], -1}, cause, nil
	case len(numeric) == 1:
		return []int{-1, numeric[0]}, cause, nil
	}
	return []int{-1}, cause, nil
}

// weightsByName takes a column that is named as the weight, or else the one that is named as a
// strength, such as a rating. Numbers that are not plainly something else leave a doubt.
func (t *table) weightsByName(rest []int) (weights []int, cause string, err error) {
	var strengths, others []int
	best, sign := len(weightNames), -1
	for _, c := range rest {
		p, name := t.columns[c], t.names[c]
		// A "value" that is not a number is something else.
		switch rank := weightRank(name); {
		case rank < best && (p.numeric() || rank == 0 && !p.blank):
			best, weights = rank, []int{c, -1}
		case slices.Contains(signWords, noun(name)) && (p.numeric() || slices.Contains(p.values, "+")):
			sign = c
		case !p.numeric() || name == "" || rank < len(weightNames):
		case isWeightName(name):
			strengths = append(strengths, c)
		case !p.times() && !isAttributeName(name):
			others = append(others, c)
		}
	}
	switch {
	case sign >= 0 && t.columns[sign].hasNegative():
		return nil, "", negativeWeight(t.name(sign), slices.Min(t.columns[sign].numbers))
	case weights != nil:
		return weights, "", nil
	case len(strengths) == 1:
		return append(strengths, -1), "", nil
	case sign >= 0:
		return []int{sign}, "", nil // so that a negative sign further down is refused too
	case len(strengths)+len(others) == 0:
		return []int{-1}, "", nil
	}
	weights = append(strengths, others...)
	cause = fmt.Sprintf("the numbers under %s may be weights", t.list(weights))
	if p := t.columns[weights[0]]; strengths == nil && (p.counts() || p.hasNegative()) {
		return slices.Insert(weights, 0, -1), cause, nil
	}
	return slices.Insert(weights, 1, -1), cause, nil
}

// find returns the column that an option picks, or -1 if it picks none.
func (t *table) find(name string, c Column) (int, error) {
	setting := set(name, c.value())
	switch {
	case !c.isSet():
		return -1, nil
	case c.Name == "" && c.Number > len(t.columns):
		return 0, option.Errorf("%v is past the last column; positions run from 0 to %d", setting, len(t.columns)-1)
	case c.Name == "":
		return c.Number - 1, nil
	case t.names == nil:
		return 0, option.Errorf("%v names a column, but no header has that name; pass a position from 0", setting)
	}
	at := findName(t.names, c.Name)
	if at < 0 {
		every := make([]int, len(t.names))
		for c := range every {
			every[c] = c
		}
		return 0, option.Errorf("%v is not among the columns %s", setting, t.list(every))
	}
	if slices.Contains(t.names[at+1:], t.names[at]) {
		return 0, option.Errorf("%v names several columns; pass a position from 0", setting)
	}
	return at, nil
}

// key is the value of an option that picks column c: its name if that is safe, or its position.
func (t *table) key(c int) any {
	switch {
	case c < 0:
		return nil
	case t.names == nil || !plainKey().MatchString(t.names[c]) || t.names[c] == "auto" ||
		count(t.names, func(name string) bool { return name == t.names[c] }) > 1:
		return c
	}
	return t.names[c]
}

var plainKey = pattern(`^\pL[\pL\d_. -]{0,39}$`)

func (t *table) name(c int) string { return columnName(t.names, c) }

func (t *table) list(columns []int) string { return listColumns(t.names, columns) }

func columnName(names []string, c int) string {
	if names == nil || names[c] == "" {
		return fmt.Sprintf("column %d", c)
	}
	return fmt.Sprintf("%.40q", names[c])
}

func listColumns(names []string, columns []int) string {
	const most = 12
	var items []string
	for _, c := range columns[:min(len(columns), most)] {
		items = append(items, columnName(names, c))
	}
	if len(columns) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items, ", "), len(columns)-most)
	}
	return strings.Join(items, ", ")
}
