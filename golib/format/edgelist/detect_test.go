package edgelist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"linevec/golib/format/stream"
)

func detectText(text string, o Options) (*layout, []byte, error) {
	block := slices.Grow([]byte(text), stream.Slack)
	h, _ := newHead(block, o.Format == Reference)
	l := newLayout(o)
	start, err := l.detect(h, "edges", o)
	return l, block[start:], explain(err, fieldsOf(h.rows), "edges", o)
}

// Tables of the words that the rules look for reach corners that random bytes seldom do.
func TestAnyTableGetsALayoutOrAnError(t *testing.T) {
	words := strings.Split(`0 1 2 3 3 -1 2.5 1e+05 1500000000 a b NA  "a" # % ##a sym id user_id item_id source target weight sign type date {}`, " ")
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text strings.Builder
		delimiter, width, reach := []string{" ", ",", "\t", "::"}[r.IntN(4)], 1+r.IntN(5), len(words)
		for range 1 + r.IntN(8) {
			fields := make([]string, width+r.IntN(9)/8-r.IntN(9)/8)
			for c := range fields {
				fields[c] = words[r.IntN(reach)]
			}
			fmt.Fprintln(&text, strings.Join(fields, delimiter))
			reach = []int{5, 5, 12, len(words)}[r.IntN(4)]
		}
		seldom := func(n int) int { return r.IntN(n) * (r.IntN(4) / 3) }
		o := Options{Format: Format(seldom(5)), Header: Choice(seldom(3)), Source: Column{Number: seldom(4)}, Target: Column{Number: seldom(4)}, Weight: Column{Number: seldom(4)}}
		l, rows, err := detectText(text.String(), o)
		if err != nil {
			continue
		}
		p := newParser(l)
		p.parse(rows)
		if l.source == l.target || l.weight == l.source || l.weight == l.target || p.err == nil && len(p.weights) > 0 && len(p.weights) != p.sources.Len() {
			t.Fatalf("%q with %+v gave %+v", text.String(), o, l)
		}
	}
}

// The doubts about columns must spare lists of two ids and a weight, in whatever order they are.
func TestOrdinaryListsAreSeldomDoubted(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const lists = 400
	doubted := 0
	for range lists {
		n, heaviest := []int{6, 12, 40, 300}[r.IntN(4)], []int{3, 10, 100, 5000}[r.IntN(4)]
		rows, first := make([][3]int, n), []int{0, 1, 1000}[r.IntN(3)]
		for i := range rows {
			rows[i] = [3]int{first + r.IntN(4+n/3), first + r.IntN(4+n/3), 1 + r.IntN(1+r.IntN(heaviest))}
		}
		if by := r.IntN(3); by < 2 {
			slices.SortFunc(rows, func(a, b [3]int) int { return a[by] - b[by] })
		}
		var text strings.Builder
		for _, row := range rows {
			fmt.Fprintln(&text, row[0], row[1], row[2])
		}
		if l, _, err := detectText(text.String(), none); err != nil {
			doubted++
			t.Log(n, err)
		} else if l.source != 0 || l.target != 1 || l.weight != 2 || l.format != EdgeList {
			t.Errorf("%q gave %+v", text.String(), l)
		}
	}
	if doubted > lists/100 {
		t.Errorf("%d of %d lists were doubted", doubted, lists)
	}
}
