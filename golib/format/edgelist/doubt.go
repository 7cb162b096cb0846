package edgelist

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"linevec/golib/option"
)

const (
	shownRows, shownColumns, shownWidth = 4, 10, 16 // the part of a table that an error shows
	longest                             = 2000      // bytes of an error, so that the C interface cuts no call short
)

// A doubt is the error for a file that can be read in several ways.
type doubt struct {
	cause string
	ways  []way // the likeliest first
	ends  bool  // the caller may want other columns than those proposed
}

// A way is a reading: when it is the right one, and the options that it needs.
type way struct {
	when     string
	settings option.Settings
}

func (d *doubt) Error() string { return d.cause }

func set(name string, value any) option.Setting { return option.Setting{Name: name, Value: value} }

// either is a doubt between two values of one option.
func either(cause, name, when string, value any, otherwise string, other any) *doubt {
	return &doubt{cause: cause, ways: []way{{when, option.Settings{set(name, value)}}, {otherwise, option.Settings{set(name, other)}}}}
}

// explain adds to a doubt the first rows as they were split, and the whole call for each way to
// read them, or without a path its options. Other errors stay as they are.
func explain(err error, rows [][]string, path string, o Options) error {
	d, ok := errors.AsType[*doubt](err)
	if !ok {
		return err
	}
	format, args := "%w. The first rows, under their columns' positions:\n%s", []any{err, showRows(rows)}
	for i, w := range d.ways {
		settings := slices.Concat(w.settings, slices.DeleteFunc(o.settings(), func(given option.Setting) bool {
			return slices.ContainsFunc(w.settings, func(s option.Setting) bool { return s.Name == given.Name })
		}))
		var call any = option.Call{Path: path, Settings: settings}
		if path == "" {
			call = settings
		}
		longer, more := format+"\nIf %s, use\n    %v", append(args, w.when, call)
		if i == 0 || len(path)+len(fmt.Errorf(longer, more...).Error()) < longest {
			format, args = longer, more
		}
	}
	if d.ends && d.ways == nil {
		format, args = format+"\nChoose the ends with %v and %v", append(args, set("source", option.Any), set("target", option.Any))
	}
	return option.Errorf(format, args...)
}

func showRows(rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	rows = rows[:min(len(rows), shownRows)]
	positions := []string{}
	for _, r := range rows {
		for len(positions) < len(r) {
			positions = append(positions, fmt.Sprint(len(positions)))
		}
	}
	for _, r := range slices.Concat([][]string{positions}, rows) {
		cells := make([]string, min(len(r), shownColumns+1))
		for c := range cells {
			quoted := fmt.Sprintf("%q", r[c])
			if cells[c] = quoted[1 : len(quoted)-1]; len(cells[c]) > shownWidth {
				cells[c] = strings.ToValidUTF8(cells[c][:shownWidth-3], "") + "..."
			}
		}
		if len(r) > shownColumns {
			cells[shownColumns] = "..."
		}
		fmt.Fprintf(w, "    %s\n", strings.Join(cells, "\t| "))
	}
	w.Flush()
	return strings.TrimRight(text.String(), " \n")
}

// negativeWeight names no option: to read no weights would turn a foe or a removal into an edge.
func negativeWeight(column string, v float64) error {
	return fmt.Errorf("a weight cannot be negative, got %v under %s. If that marks a foe, keep only the positive rows; "+
		"if it marks a removal, keep only the edges that remain", v, column)
}
