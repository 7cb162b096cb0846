package graph

import (
	"context"

	"github.com/zeebo/xxh3"

	"linevec/golib/mem"
	"linevec/golib/par"
)

// Digest is a running hash of a graph's arrays. Saved graphs hold one, so it must not change.
type Digest [16]byte

// Add replaces d by the XXH3-128 of d followed by the XXH3-128 of each mebibyte of data.
func (d *Digest) Add(ctx context.Context, data []byte) error {
	return d.AddFilled(ctx, data, func(int, int) error { return nil })
}

// AddFilled is Add for data that is not there yet. Several goroutines call fill for a part of it,
// and hash that part while it is still in the cache.
func (d *Digest) AddFilled(ctx context.Context, data []byte, fill func(lo, hi int) error) error {
	const block = 1 << 20
	sums := make([]Digest, 1+(len(data)+block-1)/block)
	sums[0] = *d
	err := par.Ranges(ctx, len(data), block, func(_, lo, hi int) error {
		if err := fill(lo, hi); err != nil {
			return err
		}
		sums[1+lo/block] = xxh3.Hash128(data[lo:hi]).Bytes()
		return nil
	})
	*d = xxh3.Hash128(mem.Bytes(sums)).Bytes()
	return err
}
