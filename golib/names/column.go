package names

import (
	"context"
	"fmt"

	"linevec/golib/par"
)

// Column is a list of ids that is already in memory. Id k is Text[Offsets[k]:Offsets[k+1]].
type Column struct {
	Text    []byte
	Offsets []int64
	Rows    []int32 // receives each id's row
}

// Number numbers the ids of equally long columns, taking one from each in turn, and lists them as
// text. None may be empty.
func Number(ctx context.Context, columns ...Column) (IDs, error) {
	const size = 4096
	var table Table
	n := len(columns[0].Rows)
	wave := make([][]*Batch, min(4*par.Threads(ctx), n/size+1))
	for i := range wave {
		for range columns {
			wave[i] = append(wave[i], new(Batch))
		}
	}
	for start := 0; start < n; start += size * len(wave) {
		count := min(size*len(wave), n-start)
		err := par.Ranges(ctx, count, size, func(_, lo, hi int) error {
			for c, batch := range wave[lo/size] {
				if err := columns[c].fill(batch, start+lo, start+hi); err != nil {
					return err
				}
				table.Find(batch)
			}
			return nil
		})
		for lo := 0; lo < count && err == nil; lo += size {
			err = table.Add(ctx, wave[lo/size]...)
			for c, batch := range wave[lo/size] {
				copy(columns[c].Rows[start+lo:], batch.Rows)
			}
		}
		if err != nil {
			return IDs{}, err
		}
	}
	return ListText(ctx, nil, &table)
}

func (c Column) fill(batch *Batch, lo, hi int) error {
	batch.Reset()
	for k := lo; k < hi; k++ {
		from, to := c.Offsets[k], c.Offsets[k+1]
		if from < 0 || to <= from || to > int64(len(c.Text)) || to-from >= 1<<lengthBits {
			return fmt.Errorf("row %d: an id has 1 to %d bytes, all within the text, got bytes %d to %d",
				k, 1<<lengthBits-1, from, to)
		}
		batch.Append(c.Text[from:to])
	}
	return nil
}
