package edgelist

import (
	"fmt"
	"slices"
)

// searched is how many columns, from the left, may be proposed as the ends.
const searched = 24

// likelyEnds returns the two columns that most likely hold the ids, or -1 twice, and what leaves
// them in doubt, if anything does.
func (t *table) likelyEnds(weight int, unweighted bool) (source, target int, cause string) {
	var open []int
	first := 0
	if t.names != nil {
		first = afterIndex(t.names)
	}
	for c := first; c < min(len(t.columns), first+searched); c++ {
		if c != weight || len(t.columns) == 2 {
			open = append(open, c)
		}
	}
	if len(open) < 2 {
		return -1, -1, "fewer than two columns are left for the ends of the edges"
	}
	if t.names != nil {
		return t.endsByName(open, unweighted)
	}
	return t.endsByValue(open)
}

// endsByValue takes the first two columns, unless the values speak against them.
func (t *table) endsByValue(open []int) (source, target int, cause string) {
	at := func(i int) *profile { return t.columns[open[i]] }
	if len(open) > 2 && leads(at(0), at(1), at(2)) {
		cause, open = fmt.Sprintf("%s looks like a row number or a clock", t.name(open[0])), open[1:]
	}
	if len(open) == 2 {
		return open[0], open[1], cause
	}
	for j := 2; j < len(open) && at(0).shared(at(1)) == 0; j++ {
		for i := range j {
			if at(i).text() && at(j).text() && overlap(at(i), at(j)) >= related && at(i).shared(at(j)) > 1 && (i < 2 || len(at(i).distinct) > 2 && !at(0).integers) {
				return open[i], open[j], fmt.Sprintf("%s and %s have the same ids, and the first two do not", t.name(open[i]), t.name(open[j]))
			}
		}
	}
	if joins(at(0), at(1), at(2)) {
		return open[0], open[2], fmt.Sprintf("%s looks like a relation between its neighbours", t.name(open[1]))
	}
	return open[0], open[1], cause
}

// endsByName takes the columns that are named as the ends, or the first two if no other has a claim.
func (t *table) endsByName(open []int, unweighted bool) (source, target int, cause string) {
	a, b := open[0], open[1]
	paired := isPair(t.names[a], t.names[b])
	known := paired || areThings(t.names[a], t.names[b])
	if source, target, ok := roleColumns(t.names); ok && (min(source, target) <= b || !known || plainName(t.names[target]) == "target") {
		return source, target, ""
	}
	if unweighted && len(open) == 2 {
		return a, b, ""
	}
	if plainName(t.names[a]) == "id" && slices.Contains([]string{"label", "name"}, plainName(t.names[b])) && t.columns[b].unique() && !unweighted {
		return -1, -1, "this looks like a list of vertices, not of edges"
	}

	open = slices.DeleteFunc(open, func(c int) bool { return t.columns[c].numeric() && isWeightName(t.names[c]) })
	if len(open) < 2 {
		return -1, -1, "an edge needs a source and a target, but only one column could hold ids"
	}
	candidates := slices.DeleteFunc(slices.Clone(open), func(c int) bool {
		p, name := t.columns[c], t.names[c]
		return slices.Contains(neverEnds, noun(name)) || c > b && p.numeric() && !p.integers && !isUsualName(name)
	})
	const unclear = "the names leave it open which columns hold the ends of the edges"
	if len(candidates) < 2 {
		// "user,event,count" is a graph, but "date,user,count" and "target,type,weight" hardly are.
		if len(t.columns) == 2 || slices.Equal(candidates, []int{a}) && open[1] == b && kindOf(t.names[a]) != peer {
			return a, b, ""
		}
		return open[0], open[1], unclear
	}

	rival := slices.ContainsFunc(candidates, func(c int) bool { return c > b && isUsualName(t.names[c]) })
	if len(candidates) > 2 && candidates[0] == a && !paired && (t.columns[a].serial() || noun(t.names[a]) == "id") &&
		(rival || t.columns[candidates[2]].text() && overlap(t.columns[a], t.columns[b]) < related) {
		candidates = candidates[1:] // the first numbers the rows
	}
	source, target, cause = t.endsByValue(candidates)
	if candidates[0] == a && candidates[1] == b && (known || cause == "" && !rival) {
		return a, b, ""
	}
	if len(candidates) == 2 && areThings(t.names[source], t.names[target]) && len(open) > 2 &&
		all(slices.DeleteFunc(open, func(c int) bool { return c == source || c == target }), func(c int) bool { return t.columns[c].times() }) {
		return source, target, "" // as in "timestamp,rating,movie,user"
	}
	// The best claim is that of a pair of names, then that of two known things, then of the values.
	for _, claims := range []func(a, b string) bool{isPair, areThings} {
		for j, second := range candidates {
			for _, first := range candidates[:j] {
				if claims(t.names[first], t.names[second]) {
					return first, second, unclear
				}
			}
		}
	}
	return source, target, unclear
}
