package edgelist

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"linevec/golib/graph"
	"linevec/golib/names"
	"linevec/golib/option"
)

// pattern compiles a regular expression at its first use.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	commaGroups = pattern(`^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	pointGroups = pattern(`^[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
	blankGroups = pattern(`^[1-9]\d{0,2}([ '\x{a0}\x{202f}]\d{3})+([.,]\d*)?$`)
	blankMarks  = strings.NewReplacer(" ", "", "'", "", "\u00a0", "", "\u202f", "")
)

// readings parses text with a decimal point, and with a decimal comma. Either may group
// thousands with the other mark, a space or an apostrophe. A reading that fails is NaN.
func readings(text string) (point, comma float64) {
	if strings.ContainsAny(text, " '\u00a0\u202f") && blankGroups().MatchString(text) {
		v := parseFloat(strings.Replace(blankMarks.Replace(text), ",", ".", 1))
		return v, v
	}
	if !strings.ContainsAny(text, ".,") {
		v := parseFloat(text)
		return v, v
	}
	read := func(decimal, group string, grouped func() *regexp.Regexp) float64 {
		if strings.Contains(text, group) && !grouped().MatchString(text) {
			return math.NaN()
		}
		return parseFloat(strings.Replace(strings.ReplaceAll(text, group, ""), decimal, ".", 1))
	}
	return read(".", ",", commaGroups), read(",", ".", pointGroups)
}

// parseFloat returns NaN for anything but a finite decimal number.
func parseFloat(text string) float64 {
	if text == "" || text[0] > '9' {
		return math.NaN()
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(v, 0) {
		return math.NaN()
	}
	return v
}

func isNumber(text string) bool {
	if !math.IsNaN(parseFloat(text)) {
		return true
	}
	if text == "" || text[0] > '9' {
		return false
	}
	point, comma := readings(text)
	return !math.IsNaN(point) || !math.IsNaN(comma)
}

// decimalMark is the mark that a column's values prove it to use, or 0.
func decimalMark(values []string) byte {
	for _, text := range values {
		if point, comma := readings(text); math.IsNaN(point) != math.IsNaN(comma) {
			if math.IsNaN(point) {
				return ','
			}
			return '.'
		}
	}
	return 0
}

// plainWeight reads the common weights without allocating: positive, with at most a point.
func (l *layout) plainWeight(field []byte) (float32, bool) {
	if v, ok := names.ParseInt(field); ok {
		return float32(v), v > 0
	}
	w := parseFloat(unsafe.String(unsafe.SliceData(field), len(field)))
	return float32(w), w >= graph.MinWeight && w <= math.MaxFloat32 && l.decimal != ','
}

func (l *layout) parseWeight(field []byte) (float32, error) {
	if w, ok := l.plainWeight(field); ok {
		return w, nil
	}
	text := string(field)
	v, comma := readings(text)
	switch {
	case math.IsNaN(v), l.decimal == ',' && !math.IsNaN(comma):
		v = comma
	case l.decimal == 0 && strings.Contains(text, ",") && !math.IsNaN(comma) && comma != v:
		return 0, fmt.Errorf("the weight %q may mean %v or %v; write weights with a decimal point and no thousands separator", text, comma, v)
	}
	switch {
	case math.IsNaN(v):
		return 0, option.Errorf("a weight must be a finite number, got %.40q; correct it, or pass %v to read no weights", text, set("weight", nil))
	case v < 0 && l.format == MatrixMarket:
		return 0, option.Errorf("a weight cannot be negative, got %v; %v reads only where the entries are", v, set("weight", nil))
	case v < 0:
		return 0, negativeWeight(l.weightName(), v)
	}
	return graph.Weight(v)
}

// checkSpellings refuses numeric ids that have both 7 and 7.0, as a table does once one of its
// columns has passed through floating point.
func checkSpellings(ids names.IDs) error {
	floats := map[string]string{}
	for v := range ids.Ends {
		if id := ids.At(v); strings.Contains(id, ".") {
			if x := parseFloat(id); x == math.Trunc(x) {
				floats[strconv.FormatFloat(x, 'f', 0, 64)] = id
			}
		}
	}
	for v := 0; len(floats) > 0 && v < len(ids.Ends); v++ {
		if twin, ok := floats[ids.At(v)]; ok {
			return option.Errorf("the ids %.40q and %.40q may be one vertex or two; if one, save the ids as integers, and if two, pass %v", ids.At(v), twin, asEdgeList)
		}
	}
	return nil
}

func endsInExponent(id []byte) bool { n := len(id); return n >= 5 && id[n-3] == '+' && id[n-4] == 'e' }

// wholeNumber writes out an integer that R has shortened, such as 1e+05, and returns any other
// id as it is.
func wholeNumber(id []byte) []byte {
	if endsInExponent(id) {
		if v := parseFloat(string(id)); v == math.Trunc(v) && v < 1<<53 {
			if digits := strconv.AppendFloat(nil, v, 'f', 0, 64); len(digits) > len(id) {
				return digits
			}
		}
	}
	return id
}
