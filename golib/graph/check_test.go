package graph

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The quick pass over all rows must give the verdict of the rules applied row by row.
func TestCheckAgreesWithTheRules(t *testing.T) {
	weights := []float32{0, -1, float32(math.NaN()), float32(math.Inf(1)), math.MaxFloat32, math.SmallestNonzeroFloat32}
	rng, verdicts := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for range 5000 {
		const n = 4
		g, sound := &Graph{Offsets: []int64{0}}, true
		for range n {
			last := int32(-1)
			for range rng.IntN(3) {
				target, weight := rng.Int32N(n), float32(1)
				if rng.IntN(20) == 0 {
					target, weight = rng.Int32N(n+2)-1, weights[rng.IntN(len(weights))]
				}
				sound = sound && target > last && target < n && weight > 0 && weight <= math.MaxFloat32
				g.Targets, g.Weights, last = append(g.Targets, target), append(g.Weights, weight), target
			}
			g.Offsets = append(g.Offsets, int64(len(g.Targets)))
		}
		if err := g.Check(t.Context()); (err == nil) != sound || g.entriesAreSound(0, n) != sound {
			t.Fatalf("%+v: got %v", g, err)
		}
		verdicts[sound]++
	}
	if min(verdicts[true], verdicts[false]) < 1000 {
		t.Errorf("the cases were one-sided: %v", verdicts)
	}
}
