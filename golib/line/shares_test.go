package line

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"linevec/golib/graph"
)

// planted joins n vertices from row 0 to n from row first, within groups by their remainder.
func planted(seed uint64, n, first, groups, edges int) (c graph.Columns) {
	r := rand.New(rand.NewPCG(seed, 0))
	for range edges {
		v := r.IntN(n)
		c.Source, c.Target = append(c.Source, int32(v)), append(c.Target, int32(first+r.IntN(n/groups)*groups+v%groups))
	}
	return c
}

var usersAndItems = graph.Types{{Name: "user", Hi: 300}, {Name: "item", Lo: 300, Hi: 600}}

func TestEachRelationWeighsItsShare(t *testing.T) {
	heavy := planted(1, 300, 300, 6, 3000)
	for i := range heavy.Source {
		heavy.Weight = append(heavy.Weight, 1e6*float64(1+i%7))
	}
	relations := []graph.Relation{{Target: 1, Share: 1}, {Share: 3, Directed: true}}
	g, err := graph.FromRelations(t.Context(), usersAndItems, relations, []graph.Columns{heavy, planted(2, 300, 0, 6, 40)})
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range []Options{Defaults(), Paper(Both)} {
		mixed, err := o.mixed(t.Context(), g)
		if err != nil {
			t.Fatal(err)
		}
		first, _ := mixed.SizeOf(t.Context(), relations[0])
		second, _ := mixed.SizeOf(t.Context(), relations[1])
		if ratio := second.Weight / first.Weight; math.Abs(ratio-1.5) > 1e-3 {
			t.Errorf("with Balance %v the relations weigh 1 to %g, want 2 ends of 1 to 1 of 3", o.Balance, ratio)
		}
	}
}

func TestOnlyNoiseLosesItsShare(t *testing.T) {
	types := append(slices.Clone(usersAndItems), graph.Type{Name: "name", Lo: 600, Hi: 900, Kind: graph.Categories})
	var names graph.Columns
	for v := range int32(300) {
		names.Source, names.Target = append(names.Source, v), append(names.Target, 600+v)
	}
	relations := []graph.Relation{{Target: 1}, {}, {}, {Share: 0.5}, {Target: 2}}
	tables := []graph.Columns{
		planted(1, 300, 300, 6, 4000), planted(2, 300, 0, 6, 1000), planted(3, 300, 0, 1, 3000), planted(4, 300, 0, 1, 1000), names,
	}
	g, err := graph.FromRelations(t.Context(), types, relations, tables)
	if err != nil {
		t.Fatal(err)
	}
	if shares, err := Defaults().Shares(t.Context(), g); !slices.Equal(shares, []float64{1, 1, leastCredit, 0.5, leastCredit}) {
		t.Error("got the shares", shares, err)
	}
}

func TestSharesOfAttributes(t *testing.T) {
	types := graph.Types{{Hi: 1000}, {Hi: 2, Kind: graph.Bins}, {Hi: 200, Kind: graph.Categories}, {Hi: 900, Kind: graph.Categories}}
	relations := []graph.Relation{{}, {Target: 1}, {Target: 2}, {Target: 3}}
	got := graph.Shares(types, relations, []float64{1, 1, 0.9, 1})
	if !slices.EqualFunc(got, []float64{1, 0.05, 0.45, 0.5}, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Error("got the shares", got)
	}
}

func TestLinksCountByTheirRelations(t *testing.T) {
	links := Links{New: []int32{0, 0, 0, 0, 1}, Weight: []float64{1000, 3000, 0, 1, 5}}
	if err := links.Mix([]int32{0, 0, 0, 1, 0}, []float64{1, 10}); !slices.Equal(links.Weight, []float64{0.5, 1.5, 0, 10, 1}) {
		t.Error("got the weights", links.Weight, err)
	}
}
