package edgelist

import (
	"math"
	"slices"
	"strings"
)

const (
	// fewRows is the least number of rows from which an order among values is taken as a sign.
	fewRows = 5
	// manyRows is the least from which the number of distinct values is.
	manyRows = 50
	// related is the overlap from which two columns are taken to name the same things.
	related = 0.2
)

// profile is what the first values of a column are like.
type profile struct {
	values   []string // without the missing ones
	blank    bool     // every field is empty
	distinct map[string]bool
	numbers  []float64 // nil unless half of the values or more are numbers
	integers bool      // every value is one
}

func newProfile(values []string) *profile {
	p := &profile{distinct: map[string]bool{}, integers: true, blank: true}
	for _, value := range values {
		if p.blank = p.blank && value == ""; value == "" || isMissing(value) {
			continue
		}
		p.values, p.distinct[value] = append(p.values, value), true
		p.integers = p.integers && strings.Trim(value, "-0123456789") == ""
		if point, comma := readings(value); !math.IsNaN(point) {
			p.numbers = append(p.numbers, point)
		} else if !math.IsNaN(comma) {
			p.numbers = append(p.numbers, comma)
		}
	}
	if p.numbers == nil || 2*len(p.numbers) < len(p.values) {
		p.numbers, p.integers = nil, false
	}
	return p
}

func (p *profile) numeric() bool { return p.numbers != nil }
func (p *profile) text() bool    { return p.numbers == nil && p.values != nil }
func (p *profile) unique() bool  { return len(p.distinct) == len(p.values) }

func (p *profile) hasNegative() bool { return p.numeric() && slices.Min(p.numbers) < 0 }

// steps counts how often a number is above, and how often below, the one before it.
func (p *profile) steps() (up, down int) {
	for i := 1; i < len(p.numbers); i++ {
		if p.numbers[i] > p.numbers[i-1] {
			up++
		} else if p.numbers[i] < p.numbers[i-1] {
			down++
		}
	}
	return up, down
}

func (p *profile) sorted() bool {
	up, down := p.steps()
	return len(p.numbers) >= fewRows && 20*down <= up
}

// serial says whether the column could number the rows.
func (p *profile) serial() bool { return p.integers && p.sorted() && p.unique() }

// counts says whether the numbers run like a clock or a counter, or are handed out from 0 in order
// of first appearance, as the codes of relations are.
func (p *profile) counts() bool {
	if up, _ := p.steps(); p.sorted() && slices.Max(p.numbers) > 1 &&
		(up >= fewRows || up >= 3 && (p.numbers[0] == 0 || slices.Max(p.numbers) >= 1000)) {
		return true
	}
	next := 0.0
	for _, v := range p.numbers {
		if v > next {
			return false
		}
		next = max(next, v+1)
	}
	return p.integers && len(p.numbers) >= fewRows && next >= 3 && p.numbers[0] == 0
}

// rates says whether the numbers are like ratings, which unlike counts are seldom the lowest.
func (p *profile) rates() bool {
	return p.numeric() && slices.Max(p.numbers) <= 10 && 2*count(p.numbers, func(v float64) bool { return v >= 3 }) > len(p.numbers)
}

// times says whether all values are years, YYYYMMDD dates, or Unix times from 1990 to 2100 in
// seconds, milliseconds, microseconds or nanoseconds.
func (p *profile) times() bool {
	return all(p.values, func(text string) bool {
		v := parseFloat(text)
		year := len(text) == 4 && v >= 1900 && v <= 2100 && len(p.values) >= 3
		date := len(text) == 8 && v >= 1900_00_00 && v <= 2100_00_00 &&
			text[4:6] >= "01" && text[4:6] <= "12" && text[6:] >= "01" && text[6:] <= "31"
		for range 3 {
			if v > 1e11 {
				v /= 1000
			}
		}
		return year || date || v > 6.3e8 && v < 4.1e9 && !strings.ContainsAny(text, "eE")
	})
}

// shared counts the distinct values of p that any of the others has too.
func (p *profile) shared(others ...*profile) int {
	n := 0
	for value := range p.distinct {
		if slices.ContainsFunc(others, func(q *profile) bool { return q.distinct[value] }) {
			n++
		}
	}
	return n
}

// overlap is the share of two columns' distinct values that are in both.
func overlap(a, b *profile) float64 {
	both := a.shared(b)
	return float64(both) / float64(max(len(a.distinct)+len(b.distinct)-both, 1))
}

// mayCollide says whether two columns are numbers whose ranges meet.
func mayCollide(a, b *profile) bool {
	return a.numeric() && b.numeric() &&
		slices.Min(a.numbers) <= slices.Max(b.numbers) && slices.Min(b.numbers) <= slices.Max(a.numbers)
}

// leads says whether a is a row number or a clock that stands before the ends b and c. Sources are
// often sorted too, but they repeat and are targets as well, and weights are not like ids.
func leads(a, b, c *profile) bool {
	if !c.text() && !(b.integers && c.integers) {
		return false
	}
	alike := overlap(b, c) >= related
	switch {
	case a.times():
		return !b.times() && (alike || a.sorted())
	case a.serial():
		inStep := 0
		for i := 1; i < min(len(a.numbers), len(b.numbers)); i++ {
			if b.numbers[i]-b.numbers[i-1] == a.numbers[i]-a.numbers[i-1] {
				inStep++
			}
		}
		isPath := 2*inStep >= len(a.numbers) // "1 2", "2 3", "3 4"
		return !isPath && (alike || len(c.distinct) > 20)
	}
	return a.sorted() && alike && 2*a.shared(b, c) < len(a.distinct)
}

// joins says whether b is the relation of the triples a, b, c.
func joins(a, b, c *profile) bool {
	least := min(len(a.distinct), len(c.distinct))
	few := 2*len(b.distinct) <= least || b.text() && len(b.distinct) < least
	switch {
	case a.text() && c.text():
		return overlap(a, c) > overlap(a, b) || a.shared(b) == 0 && len(b.distinct) < len(c.distinct)
	case !a.integers || !c.integers || b.sorted():
		return false
	case b.text() && slices.ContainsFunc(c.values, func(v string) bool { return len(v) > 1 && v[0] == '0' }):
		return true // no weight is padded with zeros
	}
	if len(c.values) < manyRows {
		return few && len(c.values) >= fewRows && !(a.sorted() && c.rates()) && overlap(a, c) >= 2*related && overlap(a, c) > overlap(a, b)
	}
	// The first rows of a large graph share few ids, but its tails vary more than weights do, and
	// span the range of its heads. Relations are few, and if numbers, are counted from 0.
	heads, tails := slices.Max(a.numbers), slices.Max(c.numbers)
	return overlap(a, b) < related && 2*len(b.distinct) <= len(c.distinct) && len(b.distinct) < len(a.distinct) &&
		(4*len(c.distinct) > len(c.values) || overlap(a, c) >= 2*related) &&
		(b.distinct["0"] || overlap(a, c) >= 2*related || a.shared(c) > 0 && heads < 2*tails && tails < 2*heads || b.text() && 50*a.shared(c) > len(c.distinct))
}
