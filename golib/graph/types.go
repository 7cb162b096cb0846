package graph

import (
	"fmt"
	"slices"
	"sort"
)

// Type is a kind of vertex, such as users or items. Its vertices are the rows from Lo up to Hi.
type Type struct {
	Name   string
	Lo, Hi int
	Kind   Kind
}

// Kind tells the vertices that were given from those made of their attributes.
type Kind int

const (
	Entities   Kind = iota
	Categories      // the values of an attribute
	Bins            // the ranges of a numeric attribute, ascending
)

// Len is the number of vertices of the type.
func (t Type) Len() int { return t.Hi - t.Lo }

// Has reports whether vertex v is of the type.
func (t Type) Has(v int) bool { return v >= t.Lo && v < t.Hi }

// Types divides the rows into consecutive ranges. Nil stands for one range without a name.
type Types []Type

// Sides returns the two types of a bipartite graph.
func Sides(sources, targets int) Types {
	return Types{{Name: "source", Hi: sources}, {Name: "target", Lo: sources, Hi: sources + targets}}
}

// Over returns the ranges of n rows: ts, or the one that nil stands for.
func (ts Types) Over(n int) Types {
	if len(ts) == 0 {
		return Types{{Hi: n}}
	}
	return ts
}

// Of returns the index of the type of vertex v.
func (ts Types) Of(v int) int {
	return sort.Search(len(ts)-1, func(i int) bool { return v < ts[i].Hi })
}

// Check reports an error unless the types cover n rows in order, under distinct names.
func (ts Types) Check(n int) error {
	end := 0
	for i, t := range ts.Over(n) {
		if t.Lo != end || t.Hi < t.Lo {
			return fmt.Errorf("the type %q must have rows from %d on, got %d up to %d", t.Name, end, t.Lo, t.Hi)
		}
		if slices.ContainsFunc(ts[:i], func(other Type) bool { return other.Name == t.Name }) {
			return fmt.Errorf("two types are named %q", t.Name)
		}
		if t.Kind < Entities || t.Kind > Bins {
			return fmt.Errorf("the type %q is of the unknown kind %d", t.Name, t.Kind)
		}
		end = t.Hi
	}
	if end != n {
		return fmt.Errorf("the types have %d vertices of %d", end, n)
	}
	return nil
}
