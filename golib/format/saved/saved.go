// Package saved writes and reads graphs and fitted models, in the files that Python's save and load
// use. They are containers; docs/reference/files.md lists their arrays.
package saved

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"linevec/golib/format/container"
	"linevec/golib/graph"
	"linevec/golib/line"
)

// The kinds of file.
const (
	Graph = "graph"
	Model = "model"
)

// Version is the version of both kinds that Write gives. Earlier ones are read too.
const Version = 2

// Contents is a graph, the ids of its vertices, and perhaps a model that was fitted to it.
type Contents struct {
	Graph *graph.Graph
	IDs   []IDs       // one list for all the vertices, or one for each type. With none, rows are ids
	Model *line.Model // nil in a graph file
	// Parameters is a JSON object of the settings as the user gave them, or empty. It is only kept.
	Parameters jsontext.Value
}

// meta is what a file holds beside its arrays. A member that is absent means zero, so a new field
// here or in line.Options needs no new version as long as its zero is the old behaviour.
type meta struct {
	Schema
	Options    *line.Options  `json:"options,omitzero"`
	Parameters jsontext.Value `json:"parameters,omitzero"`
}

// Write saves c as a model if it has one, and otherwise as a graph. The file appears whole or not
// at all.
func Write(ctx context.Context, path string, c Contents) error {
	if len(c.IDs) == 0 {
		rows, err := rowIDs(c.Graph.Len())
		if err != nil {
			return err
		}
		c.IDs = []IDs{rows}
	}
	if err := errors.Join(c.check(), c.Graph.Check(ctx)); err != nil {
		return err
	}
	kind, m := Graph, meta{Schema: SchemaOf(c.Graph)}
	arrays := append(graphArrays(c.Graph), idArrays(c.IDs)...)
	if c.Model != nil {
		matrices, err := modelArrays(c.Model)
		if err != nil {
			return err
		}
		kind, m.Options, arrays = Model, &c.Model.Options, append(arrays, matrices...)
		if len(c.Parameters) > 0 {
			m.Parameters = c.Parameters
		}
	}
	return container.Write(ctx, path, kind, Version, m, arrays...)
}

// Read loads a file of the kind Graph or Model into memory, and verifies all of it.
func Read(ctx context.Context, path, kind string) (*Contents, error) {
	file, err := container.Open(path, kind, Version)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Load(ctx, file)
}

// Load is Read for a file that is open, whose arrays may have been given memory.
func Load(ctx context.Context, file *container.File) (*Contents, error) {
	if err := file.Read(ctx); err != nil {
		return nil, err
	}
	c, err := Trust(file)
	if err != nil {
		return nil, err
	}
	if err = c.Graph.Check(ctx); err != nil && ctx.Err() == nil {
		err = file.Damaged(err)
	}
	return c, err
}

// Trust is Load for a container.View, without reading the entries or the matrices. It checks every
// size, so damage can give wrong answers but no crash.
func Trust(file *container.File) (*Contents, error) {
	c, err := decode(file)
	if err == nil {
		err = c.check()
	}
	if err != nil {
		return nil, file.Damaged(err)
	}
	return c, nil
}

func decode(file *container.File) (c *Contents, err error) {
	var m meta
	if err := json.Unmarshal(file.Meta, &m, container.Lenient, version1); err != nil {
		return nil, fmt.Errorf("its settings are malformed (%v)", err)
	}
	in, c := &arrays{file: file}, &Contents{Parameters: m.Parameters}
	if file.Version == 1 {
		m.Schema = in.schemaOfVersion1()
	}
	c.Graph = in.graph(m.Schema)
	c.IDs = in.ids()
	if file.Kind == Model && in.err == nil {
		if m.Options == nil {
			return nil, errors.New("it has no options")
		}
		c.Model = in.model(*m.Options, c.Graph.Len())
	}
	return c, in.err
}

// check reports parts whose sizes disagree.
func (c *Contents) check() error {
	if err := checkSizes(c.Graph); err != nil {
		return err
	}
	if c.Model != nil {
		if c.Model.Len() != c.Graph.Len() {
			return fmt.Errorf("the model has %d vertices, and its graph %d", c.Model.Len(), c.Graph.Len())
		}
		if len(c.Parameters) > 0 && c.Parameters.Kind() != '{' {
			return errors.New("the parameters must be a JSON object")
		}
		if err := c.Model.Check(); err != nil {
			return err
		}
	}
	return checkIDs(c.IDs, c.Graph)
}

// arrays reads a file's arrays by name, and keeps the first fault.
type arrays struct {
	file *container.File
	err  error
}

func (in *arrays) has(name string) bool { return in.file.Find(name) != nil }

func (in *arrays) fail(err error) {
	if in.err == nil {
		in.err = err
	}
}

// get returns an array that must be there, with that shape or else flat.
func get[T container.Number](in *arrays, name string, shape ...int) []T {
	if !in.has(name) {
		in.fail(fmt.Errorf("it lacks the array %s", name))
		return nil
	}
	values, err := container.Values[T](*in.file.Find(name), shape...)
	in.fail(err)
	return values
}
