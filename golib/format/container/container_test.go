package container

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var sample = []Array{
	Of("odd", []uint8{1, 2, 3}), Of("matrix", []float32{1, 2, 3, 4, 5, 6}, 3, 2),
	Of("empty", []int32{}, 0, 4), Of("last", []int64{-7}),
}

func saved(t testing.TB, arrays ...Array) (path string, image []byte) {
	path = filepath.Join(t.TempDir(), "file")
	if err := Write(t.Context(), path, "model", 2, map[string]string{"name": "é"}, arrays...); err != nil {
		t.Fatal(err)
	}
	image, _ = os.ReadFile(path)
	return path, image
}

// byHand is a file as docs/reference/files.md lays it out.
func byHand(version uint32, header string, data []byte) []byte {
	image := []byte("\x89LINEVECmodel\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	image, _ = binary.Append(image, binary.LittleEndian, []uint32{version, uint32(len(header)), crc32.ChecksumIEEE([]byte(header))})
	image = append(image, header...)
	return slices.Concat(image, make([]byte, -len(image)&63), data)
}

func load(t testing.TB, image []byte) error {
	f, err := View("file", image, "model", 2)
	if err != nil {
		return err
	}
	return f.Read(t.Context())
}

func TestRoundTrip(t *testing.T) {
	arrays := append(sample, Of("long", bytes.Repeat([]byte("several blocks"), 200_000)))
	path, image := saved(t, arrays...)
	opened, err1 := Open(path, "model", 2)
	viewed, err2 := View(path, image, "model", 3)
	if err1 != nil || err2 != nil || Kind(path) != "model" {
		t.Fatal(err1, err2, Kind(path))
	}
	defer opened.Close()
	mine := make([]float32, 6)
	opened.Find("matrix").Data = Of("", mine).Data
	for _, f := range []*File{opened, viewed} {
		if err := f.Read(t.Context()); err != nil || !reflect.DeepEqual(f.Arrays, arrays) || string(f.Meta) != `{"name":"é"}` {
			t.Errorf("the file came back changed, or %v", err)
		}
	}
	if got, err := Values[float32](*opened.Find("matrix"), 3, 2); err != nil || &got[0] != &mine[0] {
		t.Errorf("the caller's buffer was not used, or %v", err)
	}
	if _, err := Values[float32](*opened.Find("matrix")); err == nil {
		t.Error("a matrix passed for a flat array")
	}
}

func TestEveryFlippedBitAndEveryCutIsRefused(t *testing.T) {
	_, image := saved(t, sample...)
	for bit := range 8 * len(image) {
		image[bit/8] ^= 1 << (bit % 8)
		if load(t, image) == nil {
			t.Fatalf("bit %d of byte %d was flipped unnoticed", bit%8, bit/8)
		}
		image[bit/8] ^= 1 << (bit % 8)
	}
	for size := range image {
		if err := load(t, image[:size]); err == nil || !strings.Contains(err.Error(), "is truncated") {
			t.Fatalf("%d bytes: got %v", size, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	array := func(dtype, shape string) []byte {
		return byHand(2, fmt.Sprintf(`{"meta":{},"arrays":[{"name":"a","dtype":%q,"shape":%s}]}`, dtype, shape), make([]byte, 8))
	}
	for _, c := range []struct {
		image []byte
		want  string
	}{
		{[]byte("a b\n"), "not a model saved by linevec"},
		{bytes.Replace(byHand(2, "{}", nil), []byte("model"), []byte("graph"), 1), "holds a linevec graph, not a model"},
		{byHand(3, "{}", nil), "newer linevec: it is a version 3"},
		{array("<i4", "[2]"), "fail their checksum"},
		{array("<i4", "[1]"), "should have"},
		{array("<f4", "[1000000,1000000]"), "truncated"},
		{array("<f4", "[4611686018427387904,4]"), "impossible"},
		{array("<f4", "[-1]"), "impossible"},
		{array("|O", "[1]"), "impossible"},
		{array("<f4", "[1.5]"), "malformed"},
	} {
		if err := load(t, c.image); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// FuzzHeader gives each header a right checksum, so that it reaches the parser.
func FuzzHeader(f *testing.F) {
	f.Add(`{"meta":{"fingerprint":"00"},"arrays":[{"name":"a","dtype":"<i4","shape":[1,2]}]}`, make([]byte, 8), true)
	f.Fuzz(func(t *testing.T, header string, data []byte, old bool) {
		_ = load(t, byHand(map[bool]uint32{true: 1, false: 2}[old], header, data)) // it must not panic
	})
}
