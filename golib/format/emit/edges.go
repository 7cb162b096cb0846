package emit

import (
	"math"
	"slices"
	"strconv"

	"linevec/golib/graph"
	"linevec/golib/names"
)

// AppendID adds the id of a row to buf.
func AppendID(buf []byte, ids names.IDs, row int) []byte {
	if ids.Ints != nil {
		return strconv.AppendInt(buf, ids.Ints[row], 10)
	}
	var start int64
	if row > 0 {
		start = ids.Ends[row-1]
	}
	return append(buf, ids.Text[start:ids.Ends[row]]...)
}

// Edges lists every entry of g as source, target and weight, split by tabs.
func Edges(g *graph.Graph, ids names.IDs) Document {
	return Document{
		Items:    len(g.Targets),
		ItemSize: 26 + 2*len(ids.Text)/max(1, len(ids.Ends)),
		Append: func(buf []byte, lo, hi int) []byte {
			next, _ := slices.BinarySearch(g.Offsets, int64(lo)+1)
			var source []byte
			for v, e := next-1, lo; e < hi; v++ {
				source = append(AppendID(source[:0], ids, v), '\t')
				for ; e < min(hi, int(g.Offsets[v+1])); e++ {
					weight := float32(1)
					if g.Weights != nil {
						weight = g.Weights[e]
					}
					buf = append(AppendID(append(buf, source...), ids, int(g.Targets[e])), '\t')
					buf = append(appendWeight(buf, weight), '\n')
				}
			}
			return buf
		},
	}
}

// appendWeight gives six decimals, as the reference does, unless they would lose a small weight.
func appendWeight(buf []byte, weight float32) []byte {
	if weight < 1e-3 || weight > 1e12 {
		return strconv.AppendFloat(buf, float64(weight), 'g', -1, 32)
	}
	millionths := uint64(math.RoundToEven(float64(weight) * 1e6))
	buf = strconv.AppendUint(buf, millionths/1e6, 10)
	buf = strconv.AppendUint(buf, 1e6+millionths%1e6, 10)
	buf[len(buf)-7] = '.' // over the 1 that held the leading zeros
	return buf
}
