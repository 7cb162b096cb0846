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
	const block = 1 << 20
	sums := make([]Digest, 1+(len(data)+block-1)/block)
	sums[0] = *d
	err := par.Ranges(ctx, len(data), block, func(_, lo, hi int) error {
		sums[1+lo/block] = xxh3.Hash128(data[lo:hi]).Bytes()
		return nil
	})
	*d = xxh3.Hash128(mem.Bytes(sums)).Bytes()
	return err
}
