package word2vec

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"linevec/golib/format/emit"
)

// Document checks v and returns it ready to write, as Text or Binary. Text has the fewest
// digits that read back as the same floats.
func (v *Vectors) Document(ctx context.Context, format Format) (emit.Document, error) {
	count := len(v.IDs.Ints) + len(v.IDs.Ends)
	if format != Text && format != Binary {
		return emit.Document{}, fmt.Errorf("vectors are written as text or binary, got format %d", format)
	}
	if err := checkShape(uint64(count), uint64(v.Dim)); err != nil {
		return emit.Document{}, err
	}
	if len(v.Values) != count*v.Dim {
		return emit.Document{}, fmt.Errorf("%d ids need %d values, got %d", count, count*v.Dim, len(v.Values))
	}
	if err := CheckIDs(ctx, v.IDs); err != nil {
		return emit.Document{}, err
	}
	appendValues, valueSize := appendText, 12
	if format == Binary {
		appendValues, valueSize = appendBinary, 4
	}
	return emit.Document{
		Header:   fmt.Sprintf("%d %d\n", count, v.Dim),
		Items:    count,
		ItemSize: 8 + len(v.IDs.Text)/max(1, count) + valueSize*v.Dim,
		Append: func(buf []byte, lo, hi int) []byte {
			for row := lo; row < hi; row++ {
				buf = appendValues(emit.AppendID(buf, v.IDs, row), v.Values[row*v.Dim:][:v.Dim])
				buf = append(buf, '\n')
			}
			return buf
		},
	}, nil
}

func appendBinary(buf []byte, values []float32) []byte {
	buf = append(buf, ' ')
	for _, value := range values {
		buf = binary.LittleEndian.AppendUint32(buf, math.Float32bits(value))
	}
	return buf
}
