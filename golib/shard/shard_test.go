package shard

import (
	"math"
	"slices"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/line"
	"linevec/golib/mem"
	"linevec/golib/sample"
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

// Vertex 0 leads to 2 and to 3, and 2 leads to 1. The other two are dead ends.
func TestAWalkAtADeadEndGoesOnFromItsStart(t *testing.T) {
	o := line.Paper(line.Second)
	o.Samples, o.Depth[1] = 1e6, 3
	o, _ = o.Resolve(line.Shape{Vertices: 4, Entries: 3, Fanout: 1})
	edges := []*graph.Graph{{Offsets: []int64{0, 2, 2}, Targets: []int32{2, 3}}, {Offsets: []int64{0, 1, 1}, Targets: []int32{1}}}
	var shards []Shard
	for index := range edges {
		s, _ := New(o, line.Cut{Shards: 2, Rows: 2, Directed: true}, index)
		census := make([]float64, s.Arrays()["census"].Shape[0])
		census[0] = 1000 // vertices, which set the number of walks
		for name, values := range map[string][]float64{"census": census, "mass": {1, 1}, "source2": {float64(1 - index), 0}} {
			if err := s.Arrays()[name].Bind(mem.Bytes(values)); err != nil {
				t.Fatal(err)
			}
		}
		shards = append(shards, s)
	}
	walks, visits := shards[0].Starting(Hop{Index: 1}), make([]float64, 4)
	here := make([][]int32, 2)
	for number := range 3 {
		hop, next := Hop{1, 0, number}, make([][]int32, 2)
		for k, s := range shards {
			n, width, bounds := s.Starting(hop), s.Width(hop), make([]int64, 3)
			if number > 0 {
				n = len(here[k]) / (width + 1)
			}
			out := make([]int32, n*width)
			if err := s.Walk(t.Context(), hop, edges[k], nil, here[k], out, bounds); err != nil {
				t.Fatal(err)
			}
			for to := range next {
				next[to] = append(next[to], out[int(bounds[to])*width:int(bounds[to+1])*width]...)
			}
			for walk := range slices.Chunk(out, width) {
				visits[walk[1]] += 1 / float64(walks)
			}
		}
		here = next
	}
	for v, want := range []float64{0, 3. / 4, 9. / 8, 9. / 8} {
		if math.Abs(visits[v]-want) > 0.02 {
			t.Errorf("%d walks made %g visits each", walks, visits)
		}
	}
}

func TestJoinKeepsEachRowsEdgesAndWeights(t *testing.T) {
	blocks := []*graph.Graph{
		{Offsets: []int64{0, 1, 2}, Targets: []int32{1, 0}, Weights: []float32{1, 2}},
		{Offsets: []int64{0, 2, 2}, Targets: []int32{0, 1}, Weights: []float32{3, 4}},
	}
	out := &graph.Graph{Offsets: make([]int64, 3), Targets: make([]int32, 4)}
	tables, want := make(sample.Alias, 4), make(sample.Alias, 3)
	sample.Fill(want, []float32{1, 3, 4}, nil)
	err := Join(t.Context(), blocks, out, tables)
	if err != nil || !slices.Equal(out.Targets, []int32{1, 2, 3, 0}) || !slices.Equal(tables[:3], want) {
		t.Errorf("joined %+v with the tables %v, %v", out, tables, err)
	}
}
