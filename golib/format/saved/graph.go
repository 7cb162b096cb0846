package saved

import (
	"errors"
	"fmt"
	"slices"

	"linevec/golib/format/container"
	"linevec/golib/graph"
)

// Schema is a graph less its arrays.
type Schema struct {
	Directed  bool       `json:"directed"`
	Types     []Type     `json:"types"`
	Relations []Relation `json:"relations"`
}

// Type is a graph.Type as a file has it. Each starts where the one before it ends.
type Type struct {
	Name     string     `json:"name"`
	Vertices int        `json:"vertices"`
	Kind     graph.Kind `json:"kind"`
}

// Relation is a graph.Relation as a file has it. The names of its own arrays end in its number.
type Relation struct {
	Name     string  `json:"name"`
	Source   int     `json:"source"`
	Target   int     `json:"target"`
	Directed bool    `json:"directed"`
	Share    float64 `json:"share"`
}

// SchemaOf describes g.
func SchemaOf(g *graph.Graph) Schema {
	s := Schema{Directed: g.Directed}
	for _, t := range g.Types {
		s.Types = append(s.Types, Type{t.Name, t.Len(), t.Kind})
	}
	for _, r := range g.Relations {
		s.Relations = append(s.Relations, Relation{r.Name, r.Source, r.Target, r.Directed, r.Share})
	}
	return s
}

func numbered(i int) string { return fmt.Sprintf(".%d", i) }

func graphArrays(g *graph.Graph) []container.Array {
	arrays := entryArrays(g, "")
	for i, r := range g.Relations {
		if r.Edges != nil {
			arrays = append(arrays, entryArrays(r.Edges, numbered(i))...)
		}
	}
	return arrays
}

func entryArrays(g *graph.Graph, suffix string) []container.Array {
	arrays := []container.Array{container.Of("offsets"+suffix, g.Offsets), container.Of("targets"+suffix, g.Targets)}
	if g.Weights != nil {
		arrays = append(arrays, container.Of("weights"+suffix, g.Weights))
	}
	return arrays
}

func (in *arrays) graph(s Schema) *graph.Graph {
	g, lo := in.entries("", s.Directed), 0
	for _, t := range s.Types {
		g.Types = append(g.Types, graph.Type{Name: t.Name, Lo: lo, Hi: lo + t.Vertices, Kind: t.Kind})
		lo += t.Vertices
	}
	for i, r := range s.Relations {
		relation := graph.Relation{Name: r.Name, Source: r.Source, Target: r.Target, Directed: r.Directed, Share: r.Share}
		if in.has("offsets" + numbered(i)) {
			relation.Edges = in.entries(numbered(i), r.Directed)
		}
		g.Relations = append(g.Relations, relation)
	}
	return g
}

func (in *arrays) entries(suffix string, directed bool) *graph.Graph {
	g := &graph.Graph{Offsets: get[int64](in, "offsets"+suffix), Targets: get[int32](in, "targets"+suffix), Directed: directed}
	if in.has("weights" + suffix) {
		g.Weights = get[float32](in, "weights"+suffix)
	}
	return g
}

// checkSizes is the part of graph.Check that reads no entries.
func checkSizes(g *graph.Graph) error {
	if n := g.Len(); n < 1 || g.Offsets[0] != 0 || g.Offsets[n] != int64(len(g.Targets)) || !slices.IsSorted(g.Offsets) {
		return fmt.Errorf("there must be a vertex, and offsets that rise from 0 to the %d entries", len(g.Targets))
	}
	if g.Weights != nil && len(g.Weights) != len(g.Targets) {
		return fmt.Errorf("there are %d weights for %d entries", len(g.Weights), len(g.Targets))
	}
	err := g.CheckSchema()
	for _, r := range g.Relations {
		if r.Edges != nil {
			err = errors.Join(err, checkSizes(r.Edges))
		}
	}
	return err
}
