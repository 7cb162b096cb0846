package text

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"linevec/golib/graph"
	"linevec/golib/par"
)

type pairs map[[2]string]float32

// plain counts the pairs of a text in the obvious way.
func plain(text string, o Options) (words []string, want pairs) {
	split := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f })
	}
	counts := map[string]int64{}
	for _, word := range split(text) {
		if counts[word]++; counts[word] == 1 {
			words = append(words, word)
		}
	}
	rare := func(word string) bool { return counts[word] < o.MinCount }
	want = pairs{}
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		kept := slices.DeleteFunc(split(line), rare)
		for i, a := range kept {
			for _, b := range kept[max(i-o.Window, 0):i] {
				if want[[2]string{a, b}]++; a != b {
					want[[2]string{b, a}]++
				}
			}
		}
	}
	return slices.DeleteFunc(words, rare), want
}

func entries(g *graph.Graph, name func(int) string) pairs {
	got := pairs{}
	for v := range g.Len() {
		targets, weights := g.Row(v)
		for i, t := range targets {
			w := float32(1)
			if weights != nil {
				w = weights[i]
			}
			got[[2]string{name(v), name(int(t))}] = w
		}
	}
	return got
}

func check(t *testing.T, text string, o Options) {
	path := filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	words, want := plain(strings.TrimPrefix(text, "\ufeff"), o)
	got, err := Read(par.WithThreads(t.Context(), 3), path, o)
	if len(words) == 0 && err != nil && strings.Contains(err.Error(), "no word") {
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := got.Graph.Check(t.Context()); err != nil || got.Graph.Len() != len(words) {
		t.Fatal(got.Graph.Len(), err)
	}
	for v, word := range words {
		if got.Words.At(v) != word {
			t.Fatalf("word %d is %q, want %q", v, got.Words.At(v), word)
		}
	}
	if !maps.Equal(entries(got.Graph, got.Words.At), want) {
		t.Fatal("the pairs differ")
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a b rare a\r\nb 7 007\u00a07\u3000a\u2026 a a\n\nalone\nalone", byte(1), byte(1))
	f.Add("the cat sat on the mat", byte(4), byte(0))
	f.Add(" \n", byte(0), byte(0))
	f.Fuzz(func(t *testing.T, text string, window, minCount byte) {
		if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			check(t, text, Options{Window: 1 + int(window), MinCount: 1 + int64(minCount%3)})
		}
	})
}

// The line spans many blocks, and its words go through the temporary file.
func TestLongLine(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for range spoolSize + 100_000 {
		text = fmt.Appendf(text, "w%d ", r.IntN(1<<r.IntN(14)))
	}
	check(t, string(text), Options{Window: 1, MinCount: 8})
}

func TestSegmentsDoNotChangeTheGraph(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var words spool
	for range 3000 {
		words.recent = append(words.recent, r.Int32N(7)-1)
	}
	count := func(segment int) pairs {
		g, err := countPairs(t.Context(), &words, []int32{0, removed, 1, 2, removed, 3}, 4, 9, segment)
		if err != nil {
			t.Fatal(err)
		}
		return entries(g, func(v int) string { return fmt.Sprint(v) })
	}
	want := count(segmentSize)
	for _, segment := range []int{1, 11, 1000} {
		if got := count(segment); len(got) != 16 || !maps.Equal(got, want) {
			t.Errorf("segments of %d give %v, want %v", segment, got, want)
		}
	}
}
