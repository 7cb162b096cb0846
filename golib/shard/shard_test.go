package shard

import (
	"math"
	"slices"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/line"
	"linevec/golib/par"
)

func TestGroupIsStable(t *testing.T) {
	order, bounds := make([]int64, 5), make([]int64, 5)
	if err := Group(t.Context(), []int32{31, 5, 30, 0, 12}, 10, order, bounds); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(order, []int64{1, 3, 4, 0, 2}) || !slices.Equal(bounds, []int64{0, 2, 3, 3, 5}) {
		t.Errorf("order %v, bounds %v", order, bounds)
	}
	for _, key := range []int32{-1, 40} {
		if Group(t.Context(), []int32{key}, 10, order, bounds) == nil {
			t.Errorf("key %d was accepted", key)
		}
	}
}

func TestStepFollowsWeightsAndSkipsDeadEnds(t *testing.T) {
	rows := &graph.Graph{Offsets: []int64{0, 2, 2}, Targets: []int32{700, 900}, Weights: []float32{1, 3}}
	at, walked := make([]int32, 80_000), [2][]int32{}
	for i := range at {
		at[i] = int32(i % 2)
	}
	for i := range walked {
		walked[i] = slices.Repeat([]int32{-1}, len(at))
		if err := Step(par.WithThreads(t.Context(), 1+2*i), rows, 7, at, walked[i]); err != nil {
			t.Fatal(err)
		}
	}
	counts := map[[2]int32]int{}
	for i, v := range walked[0] {
		counts[[2]int32{at[i], v}]++
	}
	if len(counts) != 3 || counts[[2]int32{1, -1}] != 40_000 || math.Abs(float64(counts[[2]int32{0, 900}]-30_000)) > 400 {
		t.Errorf("steps %v", counts)
	}
	if !slices.Equal(walked[0], walked[1]) {
		t.Error("the steps depend on the thread count")
	}
	if Step(t.Context(), rows, 7, []int32{2}, []int32{0}) == nil {
		t.Error("a walk outside the shard was accepted")
	}
}

func TestVisitMovesOnlyTheRowsOfItsBlockAndOrder(t *testing.T) {
	o := line.Defaults()
	o.Dim = 2
	o, _ = o.Resolve(line.Shape{Vertices: 4, Entries: 4, Fanout: 1})
	start := func() *line.Model {
		return &line.Model{Options: o, Vertex: []float32{.1, .2, .3, .4}, Context: []float32{.5, .6}, Degree: []float32{1, 1}}
	}
	moved := func(m *line.Model) (marks string) {
		was := start()
		for i, x := range slices.Concat(was.Vertex, was.Context) {
			marks += map[bool]string{true: ".", false: "x"}[x == slices.Concat(m.Vertex, m.Context)[i]]
		}
		return marks
	}
	block := &graph.Graph{Offsets: []int64{0, 0, 2}, Targets: []int32{0, 0}}
	for order, want := range map[line.Order]string{line.First: "..x... x.x...", line.Second: "...x.. ....xx"} {
		v := Visit{Block: block, From: start(), To: start(), Density: []float64{9, 500}}
		samples, loss, err := v.Train(t.Context(), order)
		if got := moved(v.From) + " " + moved(v.To); err != nil || samples != 1000 || !(loss > 0) || got != want {
			t.Errorf("order %d: moved %q, want %q; %d samples, loss %g, error %v", order, got, want, samples, loss, err)
		}
	}
}
