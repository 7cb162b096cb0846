package sample

import (
	"math"
	"math/rand/v2"
	"testing"

	"linevec/golib/graph"
)

// chances reads each item's exact probability off the table.
func chances(a Alias) []float64 {
	p, mask := make([]float64, len(a)), aliasMask(len(a))
	for k, slot := range a {
		own := float64(slot&^mask) / (1 << 32)
		p[k] += own / float64(len(a))
		p[slot&mask] += (1 - own) / float64(len(a))
	}
	return p
}

func TestTablesAreExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		weights, total := make([]float64, 1+rng.IntN(1<<(trial%14))), 0.0
		for i := range weights {
			if i == len(weights)/2 || rng.IntN(4) > 0 {
				weights[i] = math.Pow(10, []float64{0, 1, 30}[trial%3]*(2*rng.Float64()-1))
			}
			total += weights[i]
		}
		a := make(Alias, len(weights))
		Fill(a, weights, nil)
		for i, p := range chances(a) {
			if math.Abs(p-weights[i]/total) > 1.0/(1<<31) || weights[i] == 0 && p != 0 {
				t.Fatalf("item %d of %d has probability %g, want %g", i, len(a), p, weights[i]/total)
			}
		}
	}
}

func checkCounts(t *testing.T, counts map[int32]float64, first int32, weights []float32, draws float64) {
	t.Helper()
	total := 0.0
	for _, w := range weights {
		total += float64(w)
	}
	for i, w := range weights {
		if got, want := counts[first+int32(i)], draws*float64(w)/total; math.Abs(got-want) > 4*math.Sqrt(want) {
			t.Errorf("item %d was drawn %g times, want %g", i, got, want)
		}
	}
}

func TestDrawsFollowWeights(t *testing.T) {
	weights := []float32{5, 0, 1, 0.01, 20, 3, 3}
	a, out := make(Alias, len(weights)), make([]int32, 200_000)
	Fill(a, weights, nil)
	a.Draw(NewRand(1), 10, out)
	counts := map[int32]float64{}
	for _, item := range out {
		counts[item]++
	}
	checkCounts(t, counts, 10, weights, float64(len(out)))
}

func TestStepsFollowWeights(t *testing.T) {
	for _, weights := range [][]float32{{1, 7, 0.5, 2, 2}, {3, 3, 3, 3, 3}} {
		g := &graph.Graph{Offsets: []int64{0, 5, 5, 5, 5, 5, 5}, Targets: []int32{1, 2, 3, 4, 5}, Weights: weights}
		w, err := NewWalker(t.Context(), g, nil)
		if err != nil {
			t.Fatal(err)
		}
		// Every step after the first starts at a dead end, and so from home again.
		var home, at [Block]int32
		counts, r := map[int32]float64{}, NewRand(2)
		for range 500 {
			r = w.Step(r, home[:], at[:], at[:])
			for _, v := range at {
				counts[v]++
			}
		}
		checkCounts(t, counts, 1, weights, 500*Block)
	}
}

func TestDegreesCountBothDirections(t *testing.T) {
	g := &graph.Graph{Offsets: []int64{0, 2, 3, 3}, Targets: []int32{1, 2, 2}, Weights: []float32{3, 1, 4}, Directed: true}
	out, total, err := Degrees(t.Context(), g)
	if err != nil || [3]float64(out) != [3]float64{4, 4, 0} || [3]float64(total) != [3]float64{4, 7, 5} {
		t.Errorf("got %v, %v, %v", out, total, err)
	}
	if got := Noise(16); got != 8 {
		t.Errorf("Noise(16) = %g", got)
	}
}
