// Package word2vec reads and writes vectors in the text and binary formats of word2vec, which
// gensim and the reference implementation of LINE share.
//
// Both formats start with the line "<count> <dim>". A row is an id, a space, and then dim
// decimal numbers split by spaces, or dim little-endian 32-bit floats.
package word2vec

import (
	"fmt"

	"linevec/golib/graph"
	"linevec/golib/names"
)

// The limits of both reading and writing.
const (
	MaxDim     = 1 << 16
	MaxIDBytes = 1 << 20
)

// Format is the way in which a file holds its numbers.
type Format int

const (
	Auto Format = iota // for reading: decided by the file's first rows
	Text
	Binary
)

// Vectors holds a row of Dim values for each id.
type Vectors struct {
	IDs    names.IDs
	Dim    int
	Values []float32
}

func checkShape(count, dim uint64) error {
	if dim < 1 || dim > MaxDim {
		return fmt.Errorf("a vector has 1 to %d values, got %d", MaxDim, dim)
	}
	if count > graph.MaxVertices {
		return fmt.Errorf("a file has at most %d vectors, got %d", graph.MaxVertices, count)
	}
	return nil
}
