package graph

import (
	"maps"
	"math/rand/v2"
	"testing"
)

type cell struct{ row, column int }

// cells lists the entries that row gives for each of n vertices.
func cells(n int, row func(v int) ([]int32, []float32)) map[cell]float64 {
	found := map[cell]float64{}
	for v := range n {
		targets, weights := row(v)
		for i, t := range targets {
			found[cell{v, int(t)}] = weightAt(weights, i)
		}
	}
	return found
}

func typesOf(sizes ...int) (types Types) {
	lo := 0
	for i, size := range sizes {
		types, lo = append(types, Type{Name: string(rune('a' + i)), Lo: lo, Hi: lo + size}), lo+size
	}
	return types
}

// Each relation is built in two halves, the second with more vertices of every type, and must
// come out of their union with exactly its own edges, whatever the others join.
func TestRelationsKeepTheirEdges(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		small, large := typesOf(3, 5, 4), typesOf(3+rng.IntN(3), 5+rng.IntN(2), 6)
		relations := make([]Relation, 1+rng.IntN(5))
		want, total := make([]map[cell]float64, len(relations)), map[cell]float64{}
		for i := range relations {
			relations[i], want[i] = Relation{Source: rng.IntN(3), Target: rng.IntN(3), Directed: rng.IntN(3) == 0}, map[cell]float64{}
		}
		var halves []*Graph
		for _, types := range []Types{small, large} {
			tables := make([]Columns, len(relations))
			for i, r := range relations {
				c, weighted := &tables[i], rng.IntN(3) == 0
				for range rng.IntN(8) {
					a, b, w := rng.IntN(types[r.Source].Len()), rng.IntN(types[r.Target].Len()), 1.0
					c.Source, c.Target = append(c.Source, int32(types[r.Source].Lo+a)), append(c.Target, int32(types[r.Target].Lo+b))
					if weighted {
						w = float64(1 + rng.IntN(4))
						c.Weight = append(c.Weight, w)
					}
					a, b = large[r.Source].Lo+a, large[r.Target].Lo+b
					for _, m := range []map[cell]float64{want[i], total} {
						if m[cell{a, b}] += w; !r.Directed && a != b {
							m[cell{b, a}] += w
						}
					}
				}
			}
			half, err := FromRelations(t.Context(), types, relations, tables)
			if err != nil {
				t.Fatal(err)
			}
			halves = append(halves, half)
		}
		g, err := halves[0].Union(t.Context(), halves[1])
		if err != nil || g.Check(t.Context()) != nil || !maps.Equal(cells(g.Len(), g.Row), total) {
			t.Fatalf("seed %d: the union is not the sum of the relations: %v", seed, err)
		}
		for i, r := range g.Relations {
			if got := cells(g.Len(), func(v int) ([]int32, []float32) { return g.Between(r, v) }); !maps.Equal(got, want[i]) {
				t.Errorf("seed %d: relation %d has %v, want %v", seed, i, got, want[i])
			}
		}
	}
}

func TestBadRelations(t *testing.T) {
	edge := []Columns{{Source: []int32{0}, Target: []int32{2}}}
	for name, r := range map[string]Relation{
		"an unknown type":        {Target: 2},
		"an end of another type": {Source: 1, Target: 0},
		"a negative share":       {Target: 1, Share: -1},
	} {
		if _, err := FromRelations(t.Context(), typesOf(2, 2), []Relation{r}, edge); err == nil {
			t.Error("accepted", name)
		}
	}
}
