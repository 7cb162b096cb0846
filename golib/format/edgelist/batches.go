package edgelist

import (
	"context"
	"errors"
	"fmt"

	"linevec/golib/format/stream"
	"linevec/golib/graph"
	"linevec/golib/names"
	"linevec/golib/par"
)

// Batches builds a graph from edges that arrive as columns, such as those of a Parquet file. Like
// Read, it holds only their numbers and one copy of each id. After an error it is of no more use.
type Batches struct {
	*collector
	rows    int64
	text    bool // some ids came as text, so all stay text
	pieces  []piece
	stopped bool
}

// piece is the rows of a batch that one thread takes.
type piece struct {
	sources, targets names.Batch
	weights          []float32
	err              error
}

const pieceSize = 8192

// NewBatches returns a graph without edges. If it is not bipartite for want of knowing, the layout
// counts the ids that are in both columns.
func NewBatches(directed bool, bipartite Choice) *Batches {
	return &Batches{collector: newCollector(directed, bipartite == Yes, bipartite == Auto)}
}

// Add takes equally long columns. Weights may be nil.
func (b *Batches) Add(ctx context.Context, source, target names.IDs, weights []float64) error {
	n := source.Len()
	if b.stopped {
		return errStopped
	}
	if target.Len() != n || weights != nil && len(weights) != n {
		return errors.New("the columns must have the same length")
	}
	b.text, b.stopped = b.text || source.Ends != nil || target.Ends != nil, true
	if b.pieces == nil {
		b.pieces = make([]piece, 4*par.Threads(ctx))
	}
	for start := 0; start < n; start += pieceSize * len(b.pieces) {
		count := min(pieceSize*len(b.pieces), n-start)
		err := par.Ranges(ctx, count, pieceSize, func(_, lo, hi int) error {
			p := &b.pieces[lo/pieceSize]
			if p.err = p.fill(source, target, weights, start+lo, start+hi); p.err == nil {
				b.find(&p.sources, &p.targets)
			}
			return nil
		})
		for lo := 0; lo < count && err == nil; lo += pieceSize {
			err = b.commit(ctx, &b.pieces[lo/pieceSize])
		}
		if err != nil {
			return err
		}
	}
	b.rows, b.stopped = b.rows+int64(n), false
	return nil
}

var errStopped = errors.New("the graph is finished, or an earlier batch failed")

func (p *piece) fill(source, target names.IDs, weights []float64, lo, hi int) error {
	p.weights = nil
	if err := errors.Join(fillBatch(&p.sources, source, lo, hi), fillBatch(&p.targets, target, lo, hi)); err != nil || weights == nil {
		return err
	}
	p.weights = make([]float32, hi-lo)
	for k, w := range weights[lo:hi] {
		var err error
		if p.weights[k], err = graph.Weight(w); err != nil {
			return fmt.Errorf("the edge from %.40q to %.40q: %w", source.At(lo+k), target.At(lo+k), err)
		}
	}
	return nil
}

func fillBatch(batch *names.Batch, ids names.IDs, lo, hi int) error {
	batch.Reset()
	if ids.Ends == nil {
		for _, id := range ids.Ints[lo:hi] {
			batch.AppendInt(id)
		}
		return nil
	}
	from := int64(0)
	if lo > 0 {
		from = ids.Ends[lo-1]
	}
	for _, to := range ids.Ends[lo:hi] {
		if from < 0 || to <= from || to > int64(len(ids.Text)) || to-from > stream.MaxRecord {
			return fmt.Errorf("an id is empty, longer than %d MiB, or outside its text", stream.MaxRecord>>20)
		}
		batch.Append(ids.Text[from:to])
		from = to
	}
	return nil
}

func (b *Batches) commit(ctx context.Context, p *piece) error {
	if p.err != nil {
		return p.err
	}
	if err := b.number(ctx, &p.sources, &p.targets); err != nil {
		return err
	}
	return b.edges.Add(ctx, graph.Edges{Source: p.sources.Rows, Target: p.targets.Rows, Weight: p.weights})
}

// Finish returns the graph.
func (b *Batches) Finish(ctx context.Context) (*File, error) {
	if b.stopped {
		return nil, errStopped
	}
	if b.stopped = true; b.rows == 0 {
		return nil, errNoEdges
	}
	var ids names.IDs
	var err error
	if b.text {
		ids, err = names.ListText(ctx, nil, b.sides...)
	} else {
		ids, err = names.List(ctx, b.sides...)
	}
	if err != nil {
		return nil, err
	}
	sources, targets := b.sizes()
	file, err := b.build(ctx, ids, sources, targets)
	if err != nil {
		return nil, nameEdge(err, ids)
	}
	file.Layout = fmt.Sprintf("rows: %d%s", b.rows, b.sharedIDs())
	return file, nil
}
