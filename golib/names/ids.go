package names

import (
	"context"
	"math/bits"
	"strconv"

	"linevec/golib/mem"
)

// IDs lists the vertices' ids, either as integers or as text.
type IDs struct {
	Ints []int64
	Text []byte  // UTF-8, end to end
	Ends []int64 // where each id ends in Text
}

// Len is the number of ids.
func (ids IDs) Len() int { return len(ids.Ints) + len(ids.Ends) }

// At returns the id of a vertex as text.
func (ids IDs) At(v int) string {
	if ids.Ends == nil {
		return strconv.FormatInt(ids.Ints[v], 10)
	}
	start := int64(0)
	if v > 0 {
		start = ids.Ends[v-1]
	}
	return string(ids.Text[start:ids.Ends[v]])
}

// List returns the ids of the tables, one table after another. They are integers if all can be.
func List(ctx context.Context, tables ...*Table) (IDs, error) {
	n := 0
	for _, t := range tables {
		n += t.Len()
		for _, k := range t.keys {
			if k.tail != integer {
				return ListText(ctx, nil, tables...)
			}
		}
	}
	ints, err := mem.Make[int64]("the ids", n)
	if err != nil {
		return IDs{}, err
	}
	ints = ints[:0]
	for _, t := range tables {
		for _, k := range t.keys {
			ints = append(ints, int64(k.word))
		}
	}
	return IDs{Ints: ints}, nil
}

// ListText is List as text, of the rows that keep accepts, or of all if it is nil.
func ListText(ctx context.Context, keep func(row int) bool, tables ...*Table) (IDs, error) {
	n, most := 0, 0
	for _, t := range tables {
		n, most = n+t.Len(), most+len(t.text)
		for _, k := range t.keys {
			if k.tail == integer {
				most += bits.Len64(k.word)/3 + 1
			} else if k.tail < long {
				most += int(k.tail >> 24)
			}
		}
	}
	text, err := mem.Make[byte]("the ids", most)
	if err != nil {
		return IDs{}, err
	}
	ends, err := mem.Make[int64]("the ids", n)
	if err != nil {
		return IDs{}, err
	}
	ids := IDs{Text: text[:0], Ends: ends[:0]}
	for _, t := range tables {
		for row, k := range t.keys {
			if row&0xffff == 0 && ctx.Err() != nil {
				return IDs{}, ctx.Err()
			}
			if keep == nil || keep(row) {
				ids.Text = k.appendText(ids.Text, t.text)
				ids.Ends = append(ids.Ends, int64(len(ids.Text)))
			}
		}
	}
	return ids, nil
}
