package emit

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/names"
	"linevec/golib/par"
)

// counting has one block for each item.
func counting(items int) Document {
	return Document{Header: "head\n", Items: items, ItemSize: blockSize, Append: func(buf []byte, lo, hi int) []byte {
		for i := lo; i < hi; i++ {
			buf = fmt.Appendln(buf, i)
		}
		return buf
	}}
}

func TestBlocksArriveInOrder(t *testing.T) {
	for items := range 50 {
		d := counting(items)
		want := string(d.Append([]byte(d.Header), 0, items))
		ctx := par.WithThreads(t.Context(), 1+items%3)
		var plain, packed bytes.Buffer
		if err := errors.Join(d.Write(ctx, &plain, false), d.Write(ctx, &packed, true)); err != nil {
			t.Fatal(err)
		}
		unpacker, err := gzip.NewReader(&packed)
		if err != nil {
			t.Fatal(err)
		}
		if unpacked, err := io.ReadAll(unpacker); err != nil || string(unpacked) != want || plain.String() != want {
			t.Errorf("%d items: got %q and %q, %v", items, &plain, unpacked, err)
		}
	}
}

func TestAWriteErrorIsReturned(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := counting(100).Write(t.Context(), writer, false); err != io.ErrClosedPipe {
		t.Errorf("got %v", err)
	}
}

func TestEdgesCutAnywhere(t *testing.T) {
	g := &graph.Graph{Offsets: []int64{0, 0, 2, 2, 3}, Targets: []int32{0, 3, 1}, Weights: []float32{1, 2.5, 1e-8}, Directed: true}
	d := Edges(g, names.IDs{Text: []byte("abbcd"), Ends: []int64{1, 3, 4, 5}})
	lines := []string{"bb\ta\t1.000000\n", "bb\td\t2.500000\n", "d\tbb\t1e-08\n"}
	for hi := range d.Items + 1 {
		for lo := range hi + 1 {
			if got := string(d.Append(nil, lo, hi)); got != strings.Join(lines[lo:hi], "") {
				t.Errorf("%d to %d: got %q", lo, hi, got)
			}
		}
	}
}

func TestWeightsAreWrittenAsByPrintf(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		weight := float32(math.Pow(10, 14*rng.Float64()-2.9))
		if got, want := string(appendWeight(nil, weight)), fmt.Sprintf("%.6f", weight); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
