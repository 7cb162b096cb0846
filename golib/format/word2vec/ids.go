package word2vec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"linevec/golib/format/emit"
	"linevec/golib/names"
)

// CheckIDs returns an error that names the first id which a file could not hold: one that is
// empty, too long, not text, has white space, or is written like an earlier one.
func CheckIDs(ctx context.Context, ids names.IDs) error {
	const group = 4096
	var seen idSet
	var id []byte
	for lo, n := 0, len(ids.Ints)+len(ids.Ends); lo < n; lo += group {
		for row := lo; row < min(lo+group, n); row++ {
			id = emit.AppendID(id[:0], ids, row)
			if err := checkID(id); err != nil {
				return err
			}
			seen.batch.Append(id)
		}
		if at, _, err := seen.flush(ctx); err != nil {
			return err
		} else if at >= 0 {
			return fmt.Errorf("two ids would both be written as %.80q", emit.AppendID(nil, ids, lo+at))
		}
	}
	return nil
}

func checkID(id []byte) error {
	_, spaced := cutField(id)
	switch {
	case len(id) == 0:
		return errors.New("an id is empty")
	case len(id) > MaxIDBytes:
		return fmt.Errorf("the id %.40q... has %d bytes, and the limit is %d", id, len(id), MaxIDBytes)
	case !utf8.Valid(id) || bytes.IndexByte(id, 0) >= 0:
		return fmt.Errorf("the id %.80q is not UTF-8 text", id)
	case len(spaced) > 0:
		return fmt.Errorf("the id %.80q has white space in it", id)
	}
	return nil
}

// idSet gathers ids that should all differ.
type idSet struct {
	table names.Table
	batch names.Batch
}

// flush moves the batch into the table. It returns the place in the batch of the first repeated
// id and the row that already has it, or -1.
func (s *idSet) flush(ctx context.Context) (at, earlier int, err error) {
	defer s.batch.Reset()
	first := s.table.Len()
	s.table.Find(&s.batch)
	if err := errors.Join(s.table.Add(ctx, &s.batch), ctx.Err()); err != nil {
		return -1, -1, err
	}
	for i, row := range s.batch.Rows {
		if int(row) != first+i {
			return i, int(row), nil
		}
	}
	return -1, -1, nil
}
