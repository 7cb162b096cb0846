package line

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"linevec/golib/option"
)

// A parameter is an option as users name and spell it. Its field's type says whether it is a flag,
// an integer or any number, and whether it takes a pair, for the two orders.
type parameter struct {
	name        option.Name
	field       func(*Options) any // a pointer to it
	least, most float64
	auto        bool
}

// parameters is the one list of the options' names and ranges.
var parameters = []parameter{
	{"n_components", func(o *Options) any { return &o.Dim }, 1, MaxDim, false},
	{"order", func(o *Options) any { return &o.Order }, 1, 3, false},
	{"n_edge_samples", func(o *Options) any { return &o.Samples }, 0, MaxSamples, true},
	{"negative", func(o *Options) any { return &o.Negative }, 1, MaxNegative, false},
	{"learning_rate", func(o *Options) any { return &o.Rate }, positive, math.MaxFloat32, true},
	{"negative_sharing", func(o *Options) any { return &o.Sharing }, 1, MaxSharing, true},
	{"depth", func(o *Options) any { return &o.Depth }, 1, MaxDepth, true},
	{"smoothing", func(o *Options) any { return &o.Smoothing }, 0, MaxSmoothing, true},
	{"damping", func(o *Options) any { return &o.Damping }, 0, 1, true},
	{"offset", func(o *Options) any { return &o.Offset }, 0, MaxOffset, true},
	{"weight_decay", func(o *Options) any { return &o.Decay }, 0, 1, true},
	{"balance", func(o *Options) any { return &o.Balance }, 0, 1, false},
	{"normalize", func(o *Options) any { return &o.Normalize }, 0, 1, false},
}

const positive = math.SmallestNonzeroFloat64

// Set changes options by their names in Python, such as "n_components". Values are as JSON decodes
// them: a float64, a bool, "auto", "both", or a pair in a []any.
func (o *Options) Set(values map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(parameters, func(p parameter) bool { return string(p.name) == name })
		if i < 0 {
			return fmt.Errorf("there is no option %q", name)
		}
		p, value := parameters[i], values[name]
		places := p.places(o)
		pair, isPair := value.([]any)
		if !isPair || len(places) == 1 {
			pair = []any{value, value}
		} else if len(pair) != 2 {
			return option.Errorf("%v must be one value, or a pair for the two orders, got %s", p.name, spell(value))
		}
		for i, place := range places {
			if !p.put(place, pair[i]) {
				return p.refuse(place, pair[i])
			}
		}
	}
	return o.check(true)
}

// Get returns the options in the form that Set takes, but with integers as int64. Under one order,
// a pair gives that order's value alone.
func (o Options) Get() (settings option.Settings) {
	for _, p := range parameters {
		var values []any
		for _, place := range p.places(&o) {
			values = append(values, p.get(place))
		}
		value := values[0]
		if len(values) == 2 && o.Order == Second {
			value = values[1]
		} else if len(values) == 2 && o.Order == Both {
			value = values
		}
		settings = append(settings, option.Setting{Name: string(p.name), Value: value})
	}
	return settings
}

// check reports the first option that is out of range.
func (o Options) check(allowAuto bool) error {
	for _, p := range parameters {
		for _, place := range p.places(&o) {
			if x := number(place); !p.allows(x) && !(x == Auto && p.auto && allowAuto) {
				return p.refuse(place, x)
			}
		}
	}
	if o.Order == Both && o.Dim < 2 {
		return option.Errorf("%v must be at least 2 for both orders, got %d", option.Name("n_components"), o.Dim)
	}
	return nil
}

func (p parameter) allows(x float64) bool { return x >= p.least && x <= p.most }

// places returns the parameter's field, or its two elements if it takes a pair.
func (p parameter) places(o *Options) []reflect.Value {
	field := reflect.ValueOf(p.field(o)).Elem()
	if field.Kind() == reflect.Array {
		return []reflect.Value{field.Index(0), field.Index(1)}
	}
	return []reflect.Value{field}
}

// number is zero for a flag, which is always in range.
func number(place reflect.Value) float64 {
	switch {
	case place.CanInt():
		return float64(place.Int())
	case place.CanFloat():
		return place.Float()
	}
	return 0
}

func isOrder(place reflect.Value) bool { return place.Type() == reflect.TypeFor[Order]() }

func (p parameter) get(place reflect.Value) any {
	switch {
	case p.auto && number(place) == Auto:
		return "auto"
	case isOrder(place) && Order(place.Int()) == Both:
		return "both"
	case place.CanInt():
		return place.Int()
	}
	return place.Interface()
}

// put stores value, and reports whether it is one that the parameter takes.
func (p parameter) put(place reflect.Value, value any) bool {
	if place.Kind() == reflect.Bool {
		flag, ok := value.(bool)
		place.SetBool(flag)
		return ok
	}
	x, ok := value.(float64)
	switch {
	case p.auto && value == "auto":
		x = Auto
	case isOrder(place) && value == "both":
		x = float64(Both)
	case !ok || !p.allows(x) || place.CanInt() && x != math.Trunc(x) || isOrder(place) && Order(x) == Both:
		return false
	}
	place.Set(reflect.ValueOf(x).Convert(place.Type()))
	return true
}

func (p parameter) refuse(place reflect.Value, value any) error {
	rule := fmt.Sprintf("a number from %s to %s", spell(p.least), spell(p.most))
	switch {
	case place.Kind() == reflect.Bool:
		rule = "True or False"
	case isOrder(place):
		rule = `1, 2 or "both"`
	case place.CanInt():
		rule = fmt.Sprintf("an integer from %s to %s", spell(p.least), spell(p.most))
	case p.least == positive:
		rule = "positive and finite"
	}
	if p.auto {
		rule = `"auto" or ` + rule
	}
	return option.Errorf("%v must be %s, got %s", p.name, rule, spell(value))
}

func spell(value any) string {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'g', 16, 64)
	case []any:
		words := make([]string, len(value))
		for i, item := range value {
			words[i] = spell(item)
		}
		return "(" + strings.Join(words, ", ") + ")"
	}
	return option.Spell(value)
}
