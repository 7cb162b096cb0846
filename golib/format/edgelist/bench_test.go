package edgelist

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		name, row       string
		vertices, edges int
	}{
		{"tiny", "%d %d\n", 34, 78},
		{"integers", "%d\t%d\n", 1e6, 1e7},
		{"strings", "n%d\tn%d\n", 1e6, 1e7},
		{"long", "some_user_%d\tsome_user_%d\n", 1e6, 1e7},
		{"weighted", "%d %d 0.25\n", 1e6, 1e7},
		{"quoted", "\"n%d\",\"n%d\"\n", 1e6, 1e7},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 2))
			var text []byte
			for range c.edges {
				text = fmt.Appendf(text, c.row, r.IntN(c.vertices), r.IntN(c.vertices))
			}
			path := write(b, "edges", string(text))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Read(b.Context(), path, Options{Directed: Yes}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
