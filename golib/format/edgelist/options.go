package edgelist

import (
	"errors"
	"fmt"

	"linevec/golib/option"
)

// Format is a kind of file.
type Format int

// The formats.
const (
	AnyFormat Format = iota // told by the file's first line and name
	EdgeList
	AdjList
	MatrixMarket
	Reference // the reference LINE's input: a directed edge list split by white space alone, weights third
)

// Choice is a yes or no that may be left to the file.
type Choice int

// The choices.
const (
	Auto Choice = iota
	No
	Yes
)

func (c Choice) or(declared bool) bool { return c == Yes || c == Auto && declared }

// Column picks a column by its name or by its number, from 1. The zero value leaves it open.
type Column struct {
	Name   string
	Number int
}

func (c Column) isSet() bool { return c != Column{} }

// value is the column as Python has it: a name, a position from 0, or nil.
func (c Column) value() any {
	switch {
	case c.Name != "":
		return c.Name
	case c.Number > 0:
		return c.Number - 1
	}
	return nil
}

// Options say how to read a file. The zero value works everything out from the file.
type Options struct {
	Format                      Format
	Directed, Bipartite, Header Choice
	Source, Target, Weight      Column // Weight may also name an attribute of networkx dicts
	Unweighted                  bool
	Delimiter                   byte   // or Colons; a space stands for any run of spaces and tabs
	Encoding                    string // a label of the WHATWG Encoding Standard; UTF-8 if empty
}

func (o Options) check() error {
	switch d := o.Delimiter; {
	case o.Format < AnyFormat || o.Format > Reference:
		return fmt.Errorf("there is no format %d", o.Format)
	case min(o.Directed, o.Bipartite, o.Header) < Auto || max(o.Directed, o.Bipartite, o.Header) > Yes:
		return errors.New("directed, bipartite and header must each be auto, no or yes")
	case min(o.Source.Number, o.Target.Number, o.Weight.Number) < 0:
		return errors.New("a column's position cannot be negative")
	case o.Unweighted && o.Weight.isSet():
		return errors.New("an unweighted graph has no weight column")
	case d > Colons || d == '"' || isEnd(d) || isMarker(d):
		return fmt.Errorf(`the delimiter must be an ASCII character other than a line end, ", # or %%, got %q`, d)
	}
	return nil
}

// settings lists the options that are set, as Python has them.
func (o Options) settings() (given option.Settings) {
	add := func(isSet bool, name string, value any) {
		if isSet {
			given = append(given, set(name, value))
		}
	}
	add(o.Source.isSet(), "source", o.Source.value())
	add(o.Target.isSet(), "target", o.Target.value())
	add(o.Weight.isSet() || o.Unweighted, "weight", o.Weight.value())
	add(o.Directed != Auto, "directed", o.Directed == Yes)
	add(o.Bipartite != Auto, "bipartite", o.Bipartite == Yes)
	add(o.Header != Auto, "header", o.Header == Yes)
	add(o.Delimiter != 0, "delimiter", delimiterText(o.Delimiter))
	add(o.Format != AnyFormat, "format", []string{"auto", "edgelist", "adjlist", "mtx", "line"}[o.Format])
	add(o.Encoding != "", "encoding", o.Encoding)
	return given
}
