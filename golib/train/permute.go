package train

import (
	"context"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// chainLength is the most rows that one task moves.
const chainLength = 1024

// chain is a piece of a permutation's cycle. Each of its rows takes the place of the one before
// it, and the last row's place goes to the row `next`, which another chain may overwrite.
type chain struct {
	rows []int32
	next int32
}

// cutChains finds the cycles of a permutation, in which row r is replaced by row from[r].
func cutChains(ctx context.Context, from []int32) (chains []chain, err error) {
	rows, err := mem.Make[int32]("reordering the vectors", len(from))
	if err != nil {
		return nil, err
	}
	listed := make([]bool, len(from))
	for start := range from {
		for r := int32(start); !listed[r] && from[r] != r; {
			n := 0
			for ; n < chainLength && !listed[r]; n++ {
				rows[n], listed[r] = r, true
				r = from[r]
			}
			chains, rows = append(chains, chain{rows[:n], r}), rows[n:]
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	return chains, nil
}

// permute replaces each row r of the matrices by row from[r], in place.
func permute(ctx context.Context, from []int32, matrices ...Matrix) error {
	chains, err := cutChains(ctx, from)
	if err != nil {
		return err
	}
	for _, m := range matrices {
		saved := Matrix{Stride: m.Dim, Dim: m.Dim}
		if saved.Data, err = mem.Make[float32]("reordering the vectors", len(chains)*m.Dim); err != nil {
			return err
		}
		for i, c := range chains {
			copy(saved.Row(i), m.Row(int(c.next)))
		}
		err := par.For(ctx, len(chains), func(_, i int) error {
			chains[i].shift(m, saved.Row(i))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c chain) shift(m Matrix, last []float32) {
	const ahead = 16
	for i, r := range c.rows[1:] {
		if i+ahead < len(c.rows) {
			mem.PrefetchAll(m.Row(int(c.rows[i+ahead])))
		}
		copy(m.Row(int(c.rows[i])), m.Row(int(r)))
	}
	copy(m.Row(int(c.rows[len(c.rows)-1])), last)
}
