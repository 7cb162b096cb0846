// Package npz writes NumPy's .npz format: a zip file, not compressed, of arrays in its .npy format.
package npz

import (
	"archive/zip"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"linevec/golib/format/container"
	"linevec/golib/format/outfile"
)

// Write saves arrays of any of NumPy's plain types. The file appears whole or not at all.
func Write(ctx context.Context, path string, arrays ...container.Array) error {
	return outfile.Write(ctx, path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, a := range arrays {
			if err := add(ctx, archive, a); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

// add gives the size and the checksum before the data, for readers that do not look at the end.
func add(ctx context.Context, archive *zip.Writer, a container.Array) error {
	head := header(a)
	sum, err := Checksum(ctx, crc32.ChecksumIEEE(head), a.Data)
	if err != nil {
		return err
	}
	size := uint64(len(head) + len(a.Data))
	member, err := archive.CreateRaw(&zip.FileHeader{Name: a.Name + ".npy", CRC32: sum, CompressedSize64: size, UncompressedSize64: size})
	for _, part := range [][]byte{head, a.Data} {
		if err == nil {
			_, err = member.Write(part)
		}
	}
	return err
}

// Checksum folds data into a zip file's CRC-32.
func Checksum(ctx context.Context, sum uint32, data []byte) (uint32, error) {
	for part := range slices.Chunk(data, 16<<20) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return sum, nil
}

// header is that of version 1.0, which spaces pad to a multiple of 64 bytes.
func header(a container.Array) []byte {
	const magic = "\x93NUMPY\x01\x00"
	var shape strings.Builder
	for _, n := range a.Shape {
		fmt.Fprintf(&shape, "%d,", n)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s)}", a.Type, &shape)
	text += strings.Repeat(" ", -(len(magic)+2+len(text)+1)&63) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}
