// Package container is the file that holds a graph, a model or a checkpoint: a JSON header, named
// arrays of numbers as they lie in memory, and checksums of both. It is specified in
// docs/reference/files.md.
package container

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"unsafe"

	"linevec/golib/format/outfile"
	"linevec/golib/graph"
	"linevec/golib/mem"
)

const (
	magic     = "\x89LINEVEC"
	maxHeader = 1 << 24
	alignment = 64 // of each array's place in the file
)

// Lenient lets JSON have half of a surrogate pair, as Python writes a path that is not UTF-8.
var Lenient = jsontext.AllowInvalidUTF8(true)

// prefix opens the file.
type prefix struct {
	Magic      [8]byte
	Kind       [16]byte
	Version    uint32
	HeaderSize uint32
	HeaderCRC  uint32
}

// Header follows the prefix, as JSON.
type Header struct {
	Meta     jsontext.Value `json:"meta"` // whatever the kind of file needs beside its arrays
	Arrays   []Array        `json:"arrays"`
	Checksum string         `json:"checksum"` // of the arrays
}

// Array is a named array in row-major order.
type Array struct {
	Name  string `json:"name"`
	Type  string `json:"dtype"` // as NumPy writes it
	Shape []int  `json:"shape"`
	Data  []byte `json:"-"`
}

// Number is what an array may hold.
type Number interface {
	uint8 | int32 | int64 | float32 | float64
}

var itemSizes = map[string]int{"|u1": 1, "<i4": 4, "<i8": 8, "<f4": 4, "<f8": 8}

func typeOf[T Number]() string {
	switch any(T(0)).(type) {
	case uint8:
		return "|u1"
	case int32:
		return "<i4"
	case int64:
		return "<i8"
	case float32:
		return "<f4"
	}
	return "<f8"
}

// Of views values as an array, which is flat unless a shape is given.
func Of[T Number](name string, values []T, shape ...int) Array {
	if shape == nil {
		shape = []int{len(values)}
	}
	return Array{name, typeOf[T](), shape, mem.Bytes(values)}
}

// Values undoes Of. The array must have the shape, or be flat if none is given.
func Values[T Number](a Array, shape ...int) ([]T, error) {
	if shape == nil && len(a.Shape) == 1 {
		shape = a.Shape
	}
	if a.Type != typeOf[T]() || shape == nil || !slices.Equal(a.Shape, shape) {
		return nil, fmt.Errorf("the array %s cannot have the type %s and the shape %v", a.Name, a.Type, a.Shape)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(a.Data))), len(a.Data)/itemSizes[a.Type]), nil
}

// Size is the number of bytes that the array's type and shape call for.
func (a Array) Size() int {
	size := itemSizes[a.Type]
	for _, n := range a.Shape {
		size *= n
	}
	return size
}

// Write saves meta, as JSON, and the arrays. The file appears whole or not at all.
func Write(ctx context.Context, path, kind string, version int, meta any, arrays ...Array) (err error) {
	header := Header{Arrays: arrays}
	for _, a := range arrays {
		if len(a.Data) != a.Size() {
			return fmt.Errorf("the array %s has %d bytes, but its shape is %v", a.Name, len(a.Data), a.Shape)
		}
	}
	if header.Meta, err = json.Marshal(meta, Lenient, json.Deterministic(true)); err != nil {
		return err
	}
	if header.Checksum, err = checksum(ctx, arrays, nil); err != nil {
		return err
	}
	text, err := json.Marshal(header, Lenient)
	if err != nil {
		return err
	}
	if len(text) > maxHeader {
		return fmt.Errorf("a file's header has at most %d bytes, got %d", maxHeader, len(text))
	}
	start := prefix{Version: uint32(version), HeaderSize: uint32(len(text)), HeaderCRC: crc32.ChecksumIEEE(text)}
	copy(start.Magic[:], magic)
	copy(start.Kind[:], kind)
	head, _ := binary.Append(nil, binary.LittleEndian, start)

	parts, position := [][]byte{head, text}, len(head)+len(text)
	for _, a := range arrays {
		gap := padding(position)
		parts, position = append(parts, make([]byte, gap), a.Data), position+gap+len(a.Data)
	}
	return outfile.Write(ctx, path, func(w io.Writer) error {
		for _, part := range parts {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
}

func padding(position int) int { return -position & (alignment - 1) }

// checksum hashes each array's name and data, in order of name. Unless fill is nil, it is called
// for each block of an array just before that block is hashed.
func checksum(ctx context.Context, arrays []Array, fill func(array, lo, hi int) error) (string, error) {
	order := make([]int, len(arrays))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return strings.Compare(arrays[i].Name, arrays[j].Name) })
	var sum graph.Digest
	for _, i := range order {
		if err := sum.Add(ctx, []byte(arrays[i].Name)); err != nil {
			return "", err
		}
		err := sum.AddFilled(ctx, arrays[i].Data, func(lo, hi int) error {
			if fill == nil {
				return nil
			}
			return fill(i, lo, hi)
		})
		if err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(sum[:]), nil
}
