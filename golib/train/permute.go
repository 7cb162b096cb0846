package train

import (
	"context"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// chainLength is the mean number of rows that one task moves.
const chainLength = 512

// chain is a piece of a permutation's cycle. Each of its rows takes the place of the one before
// it, and the last row's place goes to the row `next`, which another chain may overwrite.
type chain struct {
	rows []int32
	next int32
}

// cutChains finds the cycles of a permutation, in which row r is replaced by row from[r]. A chain
// starts at every multiple of chainLength, so that many can be followed at once.
func cutChains(ctx context.Context, from []int32) ([]chain, error) {
	listed := make([]bool, len(from))
	follow := func(start int32) (c chain) {
		for c.next = start; len(c.rows) == 0 || c.next != start && c.next%chainLength != 0; c.next = from[c.next] {
			c.rows, listed[c.next] = append(c.rows, c.next), true
		}
		return c
	}
	chains := make([]chain, (len(from)+chainLength-1)/chainLength)
	err := par.For(ctx, len(chains), func(_, i int) error {
		chains[i] = follow(int32(i * chainLength))
		return nil
	})
	if err != nil {
		return nil, err
	}
	for r := range int32(len(from)) {
		if !listed[r] && from[r] != r { // in a cycle that has no such row
			chains = append(chains, follow(r))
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
