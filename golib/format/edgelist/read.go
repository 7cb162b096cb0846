// Package edgelist reads graphs from text: edge lists in their many dialects, adjacency lists
// and Matrix Market files. It settles a file's layout from its first rows, and then parses the
// rest in parallel blocks.
package edgelist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"linevec/golib/format/stream"
	"linevec/golib/graph"
	"linevec/golib/names"
)

// File is a graph as read.
type File struct {
	Graph  *graph.Graph
	IDs    names.IDs
	Layout string // how the file was understood, in words
}

// Read reads the graph at path, or on standard input for "-". Neither the result nor the error
// depends on the thread count.
func Read(ctx context.Context, path string, o Options) (*File, error) {
	return ReadAll(ctx, []string{path}, o)
}

// ReadAll reads several files as one list of edges. The first that has any settles the columns.
func ReadAll(ctx context.Context, paths []string, o Options) (*File, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("there are no files to read")
	}
	r := &reader{ctx: ctx, files: len(paths)}
	for _, path := range paths {
		if err := r.read(path, o); err != nil && (len(paths) == 1 || !errors.Is(err, errNoEdges)) {
			return nil, stream.InFile(path, err)
		}
	}
	file, err := r.finish()
	return file, stream.InFile(cmp.Or(r.path, paths[0]), err)
}

// reader gathers the parsed blocks, in order.
type reader struct {
	ctx    context.Context
	files  int
	path   string  // of the first file that has edges
	layout *layout // likewise
	*collector
	tally
	unclosed []byte // a row that goes on in the next block
}

func (r *reader) read(path string, o Options) error {
	blocks, err := stream.OpenEncoded(r.ctx, path, "\n\r", o.Encoding)
	if err != nil {
		return err
	}
	defer blocks.Close()
	shown := path
	if r.files > 1 {
		shown = ""
	}
	l, err := detect(blocks, path, shown, r.layout.pin(o))
	switch first := r.layout; {
	case err != nil:
		return err
	case l.format == MatrixMarket && r.files > 1:
		return errors.New("a Matrix Market file is a whole graph, and cannot be read with others")
	case first == nil:
		r.path, r.layout = path, l
		r.collector = newCollector(l.directed && !l.matrix.symmetric || l.hasMirrors(), l.bipartite, l.unsided)
	case l.format != first.format || l.dicts != first.dicts || l.directed != first.directed || l.bipartite != first.bipartite:
		return fmt.Errorf("its format, direction or sides are not those of %s", r.path)
	}
	before := r.rows
	r.lines = l.firstLine - 1
	err = blocks.Each(func() stream.Worker { return &worker{reader: r, parser: newParser(l)} })
	switch {
	case err == stream.ErrTooLong:
		return stream.AtLine(r.lines+1, nil, err)
	case err != nil:
		return err
	case r.unclosed != nil:
		return stream.AtLine(r.lines+1, r.unclosed, errOpenQuote)
	case l.counted != nil && r.rows-before-1 == l.declared:
		return l.counted
	}
	return nil
}

// pin returns the options with which a further file has the same columns: by name if this one
// has a header, and else by position.
func (l *layout) pin(o Options) Options {
	if l == nil || l.format != EdgeList || l.dicts || l.konect {
		return o
	}
	pick := func(c int) Column {
		switch {
		case c < 0:
			return Column{}
		case l.header == nil || count(l.header, func(name string) bool { return name == l.header[c] }) > 1 || l.header[c] == "":
			return Column{Number: c + 1}
		}
		return Column{Name: l.header[c]}
	}
	o.Source, o.Target, o.Weight, o.Unweighted = pick(l.source), pick(l.target), pick(l.weight), l.weight < 0
	return o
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
		w.reader.find(&w.sources, &w.targets)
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
	if w.format == MatrixMarket {
		w.sources.CountFromOne()
		w.targets.CountFromOne()
	} else if err := r.number(r.ctx, &w.sources, &w.targets); err != nil {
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
	if l == nil || r.rows == 0 && l.format != MatrixMarket {
		return nil, errNoEdges
	}
	if l.dicts && l.attribute != "" && l.attribute != "weight" && r.weighted == 0 {
		return nil, fmt.Errorf("no edge has the attribute %q", l.attribute)
	}
	left, right := r.sizes()
	var ids names.IDs
	var err error
	if l.format == MatrixMarket {
		left, right = int(l.matrix.rows), int(l.matrix.columns)
		ids, err = l.matrix.ids(r.rows, l.bipartite)
	} else {
		ids, err = names.List(r.ctx, r.sides...)
	}
	if err == nil && l.numbered && !l.chosen && !l.bipartite {
		err = checkSpellings(ids)
	}
	if err != nil {
		return nil, err
	}
	file, err := r.build(r.ctx, ids, left, right)
	var mirrors int64
	if err == nil && l.hasMirrors() {
		file.Graph, mirrors, err = mergeMirrors(r.ctx, file.Graph)
	}
	if err != nil {
		return nil, nameEdge(err, ids)
	}
	if l.island != nil && startsWithRareIsland(file.Graph) {
		return nil, l.island
	}
	file.Layout = l.describe(r.files, r.tally, ids, mirrors) + r.sharedIDs()
	file.Graph.Directed = l.directed // a symmetric matrix was built with both directions
	if l.format == AdjList {
		file.Graph.Weights = nil // an edge listed from both of its ends is still one edge
	}
	return file, nil
}
