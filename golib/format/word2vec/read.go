package word2vec

import (
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"linevec/golib/format/stream"
	"linevec/golib/mem"
	"linevec/golib/names"
	"linevec/golib/par"
)

// ReadFile is Read on whatever stream.Open can open.
func ReadFile(ctx context.Context, path string, format Format) (*Vectors, error) {
	in, err := stream.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return Read(ctx, in, format)
}

// Read parses a whole file in parallel. Its ids must all differ, and become integers only if
// all are written as integers print.
func Read(ctx context.Context, in io.Reader, format Format) (*Vectors, error) {
	if format < Auto || format > Binary {
		return nil, fmt.Errorf("there is no format %d", format)
	}
	s := &scanner{in: transform.NewReader(in, unicode.BOMOverride(transform.Nop))}
	if err := s.start(format); err != nil {
		return nil, err
	}
	b, ahead := new(batch), new(batch)
	s.next(b)
	rows := s.count
	if b.err != nil {
		rows = len(b.rows) // a short file is not allowed the memory that its header claims
	}
	values, err := mem.Make[float32](fmt.Sprintf("the %d × %d values that the header promises", s.count, s.dim), rows*s.dim)
	if err != nil {
		return nil, err
	}
	var ids idSet
	for ; ; b, ahead = ahead, b {
		if err := parseBatch(ctx, s, b, ahead, &ids, values); err != nil {
			return nil, explainStart(err)
		}
		if b.err == io.EOF {
			list, err := names.List(ctx, &ids.table)
			return &Vectors{list, s.dim, values}, err
		} else if b.err != nil {
			return nil, explainStart(b.err)
		}
	}
}

// explainStart adds to a fault in the first row, since an edge list's first line passes for a header.
func explainStart(err error) error {
	if fault, ok := errors.AsType[*stream.LineError](err); ok && fault.Line == 2 {
		return fmt.Errorf("%w; this may not be a file of vectors, whose first line is their number and length", err)
	}
	return err
}

// parseBatch stores the rows of b, while one of its tasks reads the batch ahead.
func parseBatch(ctx context.Context, s *scanner, b, ahead *batch, ids *idSet, values []float32) error {
	dim := s.dim
	step := max(1, 8192/dim)
	err := par.For(ctx, 1+(len(b.rows)+step-1)/step, func(_, task int) error {
		if task == 0 {
			if b.err == nil {
				s.next(ahead)
			}
			return nil
		}
		for i := (task - 1) * step; i < min(task*step, len(b.rows)); i++ {
			if err := b.rows[i].parse(values[(b.first+i)*dim:][:dim]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range b.rows {
		ids.batch.Append(b.rows[i].id)
	}
	at, earlier, err := ids.flush(ctx)
	if at >= 0 {
		return b.rows[at].fault(fmt.Errorf("the id %.80q is already that of vector %d", b.rows[at].id, earlier+1))
	}
	return err
}
