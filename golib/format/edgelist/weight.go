package edgelist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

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
		l.weight, err = l.headedWeight(rows)
		return err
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

// WeightColumn is the choice that Read would make among the columns of a table other than its
// ids, from their names and whether each holds numbers. It returns -1 for none.
func WeightColumn(names []string, numeric []bool) (int, error) {
	l, typical := layout{header: names, source: -1, target: -1, weight: -1, kind: -1}, row{}
	for _, number := range numeric {
		typical.fields = append(typical.fields, map[bool]string{true: "1", false: "text"}[number])
	}
	return l.headedWeight([]row{typical})
}

func (l *layout) headedWeight(rows []row) (int, error) {
	if c := l.namedWeight(rows); c >= 0 {
		return c, nil
	}
	return l.likelyWeight(rows)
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
