package word2vec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"linevec/golib/mem"
	"linevec/golib/names"
	"linevec/golib/par"
)

func textIDs(words ...string) (ids names.IDs) {
	for _, word := range words {
		ids.Text = append(ids.Text, word...)
		ids.Ends = append(ids.Ends, int64(len(ids.Text)))
	}
	return ids
}

func random(rng *rand.Rand, count, dim int) *Vectors {
	v := &Vectors{Dim: dim, Values: make([]float32, count*dim)}
	for i := range count {
		v.IDs.Ints = append(v.IDs.Ints, int64(7*i-3))
	}
	for i := range v.Values {
		v.Values[i] = float32(0.1 * rng.NormFloat64())
	}
	return v
}

func encode(t testing.TB, ctx context.Context, v *Vectors, format Format) []byte {
	t.Helper()
	document, err := v.Document(ctx, format)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := document.Write(ctx, &out, false); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func same(a, b *Vectors) bool {
	return a.Dim == b.Dim && slices.Equal(a.IDs.Ints, b.IDs.Ints) && bytes.Equal(a.IDs.Text, b.IDs.Text) &&
		slices.Equal(a.IDs.Ends, b.IDs.Ends) && bytes.Equal(mem.Bytes(a.Values), mem.Bytes(b.Values))
}

func TestRoundTripIsExactAtAnyThreadCount(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{0, 3}, {40000, 1}, {9000, 128}, {2, MaxDim}} {
		v := random(rng, shape[0], shape[1])
		for i := 0; i < len(v.Values); i += 5 {
			if wild := math.Float32frombits(rng.Uint32()); !math.IsNaN(float64(wild)) {
				v.Values[i] = wild
			}
		}
		for _, format := range []Format{Text, Binary} {
			one, many := par.WithThreads(t.Context(), 1), par.WithThreads(t.Context(), 5)
			file := encode(t, one, v, format)
			if !bytes.Equal(file, encode(t, many, v, format)) {
				t.Errorf("%v, format %d: the bytes depend on the thread count", shape, format)
			}
			if got, err := Read(many, bytes.NewReader(file), Auto); err != nil || !same(got, v) {
				t.Errorf("%v, format %d: the vectors changed, or %v", shape, format, err)
			}
		}
	}
}

// The smaller a binary file is, the more it can look like text.
func TestTinyFilesAreToldApart(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 3000 {
		v := random(rng, 1+trial%2, 1+trial%3)
		if trial < 600 {
			for i := range v.Values {
				v.Values[i] = float32(trial/6-50) / 10
			}
		}
		for _, format := range []Format{Text, Binary} {
			file := encode(t, t.Context(), v, format)
			if got, err := Read(t.Context(), bytes.NewReader(file), Auto); err != nil || !same(got, v) {
				t.Errorf("%q: got %v, %v", file, got, err)
			}
		}
	}
}

func TestOtherWritersFiles(t *testing.T) {
	want := &Vectors{textIDs("007", "é"), 2, []float32{0.5, -2, 1, 0.25}}
	first, second := string(mem.Bytes(want.Values[:2])), string(mem.Bytes(want.Values[2:]))
	utf16 := "\xff\xfe"
	for _, r := range "2 2\r\n007 0.5 -2\r\né 1 0.25\r\n" {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, file := range []string{
		"2 2\n007 0.500000 -2.000000 \né 1.000000 0.250000 \n",
		"2 2\n007 5e-1 -2.\né +1 .25",
		"\ufeff2 2\r\n007 0.5 -2\r\né 1 0.25\r\n",
		"2 2\r007 0.5 -2\ré 1 0.25\r",
		"\n2\t2 \n\n 007\t0.5\t-2\n \né  1  0.25\n\n",
		"2 2\n007 0.5 -2.0\né 1.0 0.25\n", // as long as binary
		"2 2\n007 " + first + "\né " + second + "\n",
		"2 2\n007 " + first + "é " + second,
		utf16,
	} {
		if got, err := Read(t.Context(), strings.NewReader(file), Auto); err != nil || !same(got, want) {
			t.Errorf("%q: got %v, %v", file, got, err)
		}
	}
}

func TestIDsAreIntegersOnlyIfAllArePlain(t *testing.T) {
	for other, plain := range map[string]bool{
		"-8": true, "9223372036854775807": true, "9223372036854775808": false, "07": false, "+8": false, "-0": false, "8.0": false,
	} {
		want := textIDs("7", other)
		if value, _ := strconv.ParseInt(other, 10, 64); plain {
			want = names.IDs{Ints: []int64{7, value}}
		}
		got, err := Read(t.Context(), strings.NewReader("2 1\n7 1\n"+other+" 2\n"), Auto)
		if err != nil || !reflect.DeepEqual(got.IDs, want) {
			t.Errorf("%s: got %v, %v", other, got, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	const zero = "\x00\x00\x00\x00"
	for _, c := range [][2]string{
		{"", "empty"},
		{"a 0.5 0.25\n", "starts with the number of vectors"},
		{"-1 2\n", "starts with the number of vectors"},
		{"1 0\n", "1 to 65536 values, got 0"},
		{"1 99999999999\n", "1 to 65536 values"},
		{"99999999999 2\n", "at most 2147483"},
		{"2000000000 60000\n", "truncated"},
		{"2 2\na 1 2\n", "promises 2 vectors, but there are 1"},
		{"1 2\na 1 2\nb 1 2\n", `line 3 ("b 1 2"): the header promises 1 vectors`},
		{"2 2\na 1 2\n\nb 1\n", `line 4 ("b 1"): the header promises 2 values in a row, but this one has 1`},
		{"1 2\nroute 66 1 2\n", "this one has 3"},
		{"1 2\nNew Zürich 1 2\n", `"Zürich" is not a number`},
		{"2 1\na 0,25\nb 0,75\n", `line 2 ("a 0,25"): "0,25" is not a number`},
		{"1 1\na 1e39\n", "too large"},
		{"3 1\na 1\nb 1\na 2\n", `line 4 ("a 2"): the id "a" is already that of vector 1`},
		{"1 1\n\xe9 1\n", "not UTF-8"},
		{"2 1\na " + zero + "b \x00\x00", "promises 2 vectors, but there are 1"},
		{"1 1\na " + zero + zero, "4 bytes after its last vector"},
		{"2 1\na " + zero + zero + "\nb " + zero, "vector 2, read as binary"},
		{"1 1\n" + strings.Repeat("a", 2*maxRow), "longer than the limit"},
	} {
		if _, err := Read(t.Context(), strings.NewReader(c[0]), Auto); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestCheckIDs(t *testing.T) {
	for want, ids := range map[string]names.IDs{
		"an id is empty":           textIDs("a", ""),
		`"a\tb" has white space`:   textIDs("a\tb"),
		"not UTF-8":                textIDs("a\x00"),
		"and the limit is 1048576": textIDs(strings.Repeat("a", MaxIDBytes+1)),
		`both be written as "a"`:   textIDs("a", "b", "a"),
		`both be written as "7"`:   {Ints: []int64{7, 8, 7}},
	} {
		if err := CheckIDs(t.Context(), ids); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, strings.NewReader("1 1\na 1\n"), Auto); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTextIsWhatStrconvGives(t *testing.T) {
	const stride = 307 // 1 tries every float that takes the quick path
	var got, want []byte
	for word := uint32(minExponent-1) << 23; word < (minExponent+exponents+1)<<23; word += stride {
		for _, value := range []float32{math.Float32frombits(word | word<<31), math.Float32frombits(word &^ 0xfff)} {
			got = appendText(got[:0], []float32{value})
			if want = strconv.AppendFloat(append(want[:0], ' '), float64(value), 'g', -1, 32); !bytes.Equal(got, want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("2 2\na 0.5 -1e-3\n7 inf 3 \n"))
	f.Add([]byte("2 1\na \x00\x00\x80?\nb 333?"))
	f.Fuzz(func(t *testing.T, file []byte) {
		v, err := Read(t.Context(), bytes.NewReader(file), Auto)
		if errors.As(err, new(*par.Panic)) {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		again, err := Read(t.Context(), bytes.NewReader(encode(t, t.Context(), v, Binary)), Binary)
		if err != nil || !same(v, again) {
			t.Fatalf("%v came back as %v, %v", v, again, err)
		}
	})
}

func FuzzPlainDecimal(f *testing.F) {
	// The last rounds to a float64 that is halfway between two float32s.
	for _, seed := range []string{"-0", "1.", "0.012345678", "999999999999999", "16777217", "1.00001460313797"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, size := plainDecimal([]byte(text + " ")); size > 0 {
			want, err := strconv.ParseFloat(text[:size], 32)
			if err != nil || math.Float32bits(got) != math.Float32bits(float32(want)) {
				t.Fatalf("%q: got %v, want %v, %v", text, got, want, err)
			}
		}
	})
}

func BenchmarkVectors(b *testing.B) {
	v := random(rand.New(rand.NewPCG(1, 2)), 20000, 128)
	for _, format := range []Format{Text, Binary} {
		file := encode(b, b.Context(), v, format)
		document, _ := v.Document(b.Context(), format)
		for name, work := range map[string]func() error{
			"write": func() error { return document.Write(b.Context(), io.Discard, false) },
			"read":  func() error { _, err := Read(b.Context(), bytes.NewReader(file), Auto); return err },
		} {
			b.Run(fmt.Sprint(name, "/", []string{Text: "text", Binary: "binary"}[format]), func(b *testing.B) {
				b.SetBytes(int64(len(file)))
				for b.Loop() {
					if err := work(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
