package saved

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"linevec/golib/format/container"
	"linevec/golib/graph"
	"linevec/golib/line"
)

// shop is a model of two users who view and buy three items, in a file.
func shop(t testing.TB) (Contents, string) {
	types := graph.Types{{Name: "user", Hi: 2}, {Name: "item", Lo: 2, Hi: 5}}
	relations := []graph.Relation{{Name: "views", Target: 1, Share: 2}, {Name: "buys", Target: 1, Directed: true}}
	g, err := graph.FromRelations(t.Context(), types, relations, []graph.Columns{
		{Source: []int32{0, 0, 1}, Target: []int32{2, 3, 4}},
		{Source: []int32{0, 1}, Target: []int32{2, 3}, Weight: []float64{2, 3}},
	})
	if err != nil {
		t.Fatal(err)
	}
	o := line.Defaults()
	o.Dim, o.Samples, o.Seed = 4, 100, 1<<64-1
	m, err := line.Fit(t.Context(), g, o)
	if err != nil {
		t.Fatal(err)
	}
	ids := []IDs{{Ints: []int64{7, -1}}, {Text: []byte("aéb c"), Ends: []int64{1, 3, 6}}}
	c, path := Contents{g, ids, m, []byte(`{"depth":"auto"}`)}, filepath.Join(t.TempDir(), "file")
	if err := Write(t.Context(), path, c); err != nil {
		t.Fatal(err)
	}
	return c, path
}

func TestRoundTrip(t *testing.T) {
	want, path := shop(t)
	if got, err := Read(t.Context(), path, Model); err != nil || !reflect.DeepEqual(*got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
	if err := Write(t.Context(), path, Contents{Graph: want.Graph}); err != nil {
		t.Fatal(err)
	}
	got, err := Read(t.Context(), path, Graph)
	if err != nil || !reflect.DeepEqual(got.Graph, want.Graph) || got.Model != nil || got.IDs[0].At(4) != "4" {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestWhatCouldNotBeReadIsNotWritten(t *testing.T) {
	for want, spoil := range map[string]func(*Contents){
		"2 ids for 5":  func(c *Contents) { c.IDs = c.IDs[:1] },
		"character":    func(c *Contents) { c.IDs[1].Ends[0] = 2 },
		"out of range": func(c *Contents) { c.Graph.Targets[0] = 9 },
		"matrices":     func(c *Contents) { c.Model.Context = nil },
	} {
		c, path := shop(t)
		spoil(&c)
		if err := Write(t.Context(), path, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// withHeader replaces text in the header, by text of its length, and mends the header's checksum.
func withHeader(image []byte, old, new string) []byte {
	image = bytes.Replace(image, []byte(old), []byte(new), 1)
	binary.LittleEndian.PutUint32(image[32:], crc32.ChecksumIEEE(image[36:][:binary.LittleEndian.Uint32(image[28:])]))
	return image
}

func trust(image []byte) error {
	file, err := container.View("file", image, Model, Version)
	if err == nil {
		_, err = Trust(file)
	}
	return err
}

func TestAFileThatDoesNotAddUpIsRefused(t *testing.T) {
	_, path := shop(t)
	image, _ := os.ReadFile(path)
	for old, new := range map[string]string{
		`"options"`: `"absent_"`, `"Dim":4`: `"Dim":6`, `"Order":3`: `"Order":0`, `"whitening"`: `"blackness"`,
		`"vertices":2`: `"vertices":3`, `"target":1`: `"target":2`, `"int_ids.0"`: `"int_ids.2"`, `"<f8"`: `"<i8"`,
	} {
		if err := trust(withHeader(image, old, new)); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("with %s: got %v", new, err)
		}
	}
}

func FuzzTrust(f *testing.F) {
	_, path := shop(f)
	image, _ := os.ReadFile(path)
	f.Add(uint16(100), []byte("-1"))
	f.Fuzz(func(t *testing.T, at uint16, patch []byte) {
		changed := bytes.Clone(image)
		copy(changed[36+int(at)%(len(image)-36):], patch)
		_ = trust(withHeader(changed, "", "")) // it must not panic
	})
}
