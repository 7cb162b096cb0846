// Package edgelist reads graphs from text: edge lists in their many dialects, adjacency lists
// and Matrix Market files. It settles a file's layout from its first rows, and then parses the
// rest in parallel blocks.
package edgelist

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"linevec/golib/format/stream"
	"linevec/golib/graph"
	"linevec/golib/names"
)

// Format is a kind of file.
type Format int

// The formats.
const (
	AnyFormat Format = iota // told by the file's first line and name
	EdgeList
	AdjList
	MatrixMarket
	Reference // the reference LINE's input: a directed edge list split by white space, weights third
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

// Options say how to read a file. The zero value works everything out from the file.
type Options struct {
	Format                      Format
	Directed, Bipartite, Header Choice
	Source, Target, Weight      Column // Weight may also name an attribute of networkx dicts
	Unweighted                  bool
	Delimiter                   byte // a space stands for any run of spaces and tabs
}

// File is a graph as read.
type File struct {
	Graph  *graph.Graph
	IDs    names.IDs
	Layout string // how the file was understood, in words
}

// Read reads the graph at path, or on standard input for "-". Neither the result nor the error
// depends on the thread count.
func Read(ctx context.Context, path string, o Options) (*File, error) {
	file, err := read(ctx, path, o)
	return file, stream.InFile(path, err)
}

func read(ctx context.Context, path string, o Options) (*File, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	blocks, err := stream.OpenBlocks(ctx, path, "\n\r")
	if err != nil {
		return nil, err
	}
	defer blocks.Close()
	l, err := detect(blocks, path, o)
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, layout: l, edges: graph.NewBuilder(l.directed && !l.matrix.symmetric || l.hasMirrors())}
	r.lines = l.firstLine - 1
	r.sides = []*names.Table{{}}
	if l.bipartite {
		r.sides = append(r.sides, &names.Table{})
	}
	err = blocks.Each(func() stream.Worker { return &worker{reader: r, parser: newParser(l)} })
	switch {
	case err == stream.ErrTooLong:
		return nil, stream.AtLine(r.lines+1, nil, err)
	case err != nil:
		return nil, err
	case r.unclosed != nil:
		return nil, stream.AtLine(r.lines+1, r.unclosed, errOpenQuote)
	case o.Weight.isSet() && l.dicts && r.weighted == 0:
		return nil, fmt.Errorf("no edge has the attribute %q", l.attribute)
	}
	return r.finish()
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
	case d >= 0x80 || d == '"' || isEnd(d) || isMarker(d):
		return fmt.Errorf(`the delimiter must be an ASCII character other than a line end, ", # or %%, got %q`, d)
	}
	return nil
}

// reader gathers the parsed blocks, in order.
type reader struct {
	ctx    context.Context
	layout *layout
	sides  []*names.Table // of sources, then of targets if they are apart
	edges  *graph.Builder
	tally
	unclosed []byte // a row that goes on in the next block
}

type worker struct {
	reader *reader
	*parser
	block []byte
}

func (w *worker) Parse(block []byte) {
	w.block = block
	w.parse(block)
	if w.format != MatrixMarket {
		sides := w.reader.sides
		sides[0].Find(&w.sources)
		sides[len(sides)-1].Find(&w.targets)
	}
}

func (w *worker) Commit() error {
	r := w.reader
	if r.unclosed != nil {
		// The block began inside a quoted field, which Parse could not know.
		if len(r.unclosed) > stream.MaxRecord {
			return stream.ErrTooLong
		}
		w.Parse(slices.Grow(append(r.unclosed, w.block...), stream.Slack))
	}
	if w.err != nil {
		w.err.Line += r.lines
		return w.err
	}
	r.unclosed = slices.Clone(w.unclosed)
	r.add(w.tally)
	if err := w.number(); err != nil {
		return err
	}
	edges := graph.Edges{Source: w.sources.Rows, Target: w.targets.Rows}
	if len(w.weights) > 0 {
		edges.Weight = w.weights
	}
	if w.format == AdjList {
		edges = spread(edges)
	}
	return r.edges.Add(r.ctx, edges)
}

// number gives a row to each id of the block.
func (w *worker) number() error {
	ctx, sides := w.reader.ctx, w.reader.sides
	switch {
	case w.format == MatrixMarket:
		w.sources.CountFromOne()
		w.targets.CountFromOne()
		return nil
	case w.bipartite:
		if err := sides[0].Add(ctx, &w.sources); err != nil {
			return err
		}
		return sides[1].Add(ctx, &w.targets)
	}
	return sides[0].Add(ctx, &w.sources, &w.targets)
}

// spread turns what parser.neighbours stored into edges, in place.
func spread(e graph.Edges) graph.Edges {
	n, source := 0, int32(0)
	for i, target := range e.Target {
		if target < 0 {
			source = e.Source[i]
			continue
		}
		e.Source[n], e.Target[n] = source, target
		n++
	}
	return graph.Edges{Source: e.Source[:n], Target: e.Target[:n]}
}

func (r *reader) finish() (*File, error) {
	l := r.layout
	file := &File{}
	left, right := r.sides[0].Len(), r.sides[len(r.sides)-1].Len()
	var err error
	switch {
	case l.format == MatrixMarket:
		left, right = int(l.matrix.rows), int(l.matrix.columns)
		file.IDs, err = l.matrix.ids(r.rows, l.bipartite)
	case r.rows == 0:
		err = errNoEdges
	default:
		file.IDs, err = names.List(r.ctx, r.sides...)
	}
	if err == nil && l.numbered && !l.chosen && !l.bipartite {
		err = checkSpellings(file.IDs)
	}
	if err != nil {
		return nil, err
	}
	r.sides = nil // frees the tables before memory peaks
	if l.bipartite {
		file.Graph, err = r.edges.BuildBipartite(r.ctx, left, right)
	} else {
		file.Graph, err = r.edges.Build(r.ctx, left)
	}
	var mirrors int64
	if err == nil && l.hasMirrors() {
		file.Graph, mirrors, err = mergeMirrors(r.ctx, file.Graph)
	}
	if fault, ok := errors.AsType[*graph.EdgeError](err); ok {
		err = fmt.Errorf("the edge from %.40q to %.40q: %w", file.IDs.At(int(fault.Source)), file.IDs.At(int(fault.Target)), fault.Err)
	}
	if err != nil {
		return nil, err
	}
	if l.doubt != nil && startsWithRareIsland(file.Graph) {
		return nil, l.doubt
	}
	file.Layout = l.describe(r.tally, file.IDs, mirrors)
	file.Graph.Directed = l.directed // a symmetric matrix was built with both directions
	if l.format == AdjList {
		file.Graph.Weights = nil // an edge listed from both of its ends is still one edge
	}
	return file, nil
}
