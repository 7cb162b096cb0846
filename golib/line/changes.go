package line

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// moves say where the vertices of a graph are in a union with it: each type's at the start of
// that type.
type moves struct{ from, to graph.Types }

func movesBetween(g, merged *graph.Graph) (moves, error) {
	m := moves{g.Types.Over(g.Len()), merged.Types.Over(merged.Len())}
	fits := len(m.to) >= len(m.from) && g.Directed == merged.Directed
	for i := 0; fits && i < len(m.from); i++ {
		fits = m.to[i].Len() >= m.from[i].Len()
	}
	if !fits {
		return m, errors.New("the merged graph must have the fitted graph's direction, and all of its vertices")
	}
	return m, nil
}

func (m moves) forward(v int) int {
	i := m.from.Of(v)
	return v - m.from[i].Lo + m.to[i].Lo
}

// back gives a vertex's row before the union, or −1 if it is new.
func (m moves) back(v int) int {
	if i := m.to.Of(v); i < len(m.from) && v-m.to[i].Lo < m.from[i].Len() {
		return v - m.to[i].Lo + m.from[i].Lo
	}
	return -1
}

// A change is a vertex that gained edges. An edge that it had counts by the share of its weight
// that is new.
type change struct {
	v      int32
	gained float32 // edges
	share  float32 // of all its edges, which is 1 if it had none
}

// findChanges compares a graph with a union with it.
func findChanges(ctx context.Context, g, merged *graph.Graph, moves moves) (changes []change, _ error) {
	gained, err := mem.Make[float32]("the update", merged.Len())
	if err != nil {
		return nil, err
	}
	defer mem.Release(gained)
	weight := func(weights []float32, i int) float32 {
		if weights == nil {
			return 1
		}
		return weights[i]
	}
	// Where targets gain too, one thread adds it up, so that the order is fixed.
	if merged.Directed {
		ctx = par.WithThreads(ctx, 1)
	}
	err = eachRowOf(ctx, merged, nil, func(v int, targets []int32, weights []float32) {
		var had []int32
		var hadWeights []float32
		if old := moves.back(v); old >= 0 {
			had, hadWeights = g.Row(old)
		}
		if len(had) == len(targets) && slices.Equal(hadWeights, weights) {
			return
		}
		k := 0
		for i, t := range targets {
			gain := float32(1)
			if k < len(had) && (len(had) == len(targets) || moves.forward(int(had[k])) == int(t)) {
				gain = max(1-weight(hadWeights, k)/weight(weights, i), 0)
				k++
			}
			if gained[v] += gain; merged.Directed {
				gained[t] += gain
			}
		}
	})
	for v, gain := range gained {
		if gain > 0 {
			changes = append(changes, change{v: int32(v), gained: gain})
		}
	}
	return changes, err
}

// A vertex with few neighbours lies where they do. If they moved and it did not, it would hold them
// back at the next update, so it follows them.
const (
	followerEdges = 3    // the most that a follower has
	followedShare = 0.02 // the least share of a vertex that is followed, which bounds the search
	followerGain  = 0.25 // the least that a follower is trained for, in edges
)

// withFollowers fills in the changes' shares, and adds those who follow them, in order. A follower's
// share is the mean of its neighbours', and below 1.
func (s *Shard) withFollowers(ctx context.Context, changes []change) ([]change, error) {
	g, err := s.edges(ctx, s.needsUndirected())
	if err != nil {
		return nil, err
	}
	followed, err := mem.Make[float32]("the update", s.Rows)
	if err != nil {
		return nil, err
	}
	defer mem.Release(followed)
	for i, c := range changes {
		c.share = min(c.gained/float32(s.neighbours[c.v]), 1)
		if changes[i] = c; c.share >= followedShare {
			targets, _ := g.Row(int(c.v))
			for _, t := range targets {
				if s.neighbours[t] <= followerEdges {
					followed[t] += c.share
				}
			}
		}
	}
	for _, c := range changes {
		followed[c.v] = 0
	}
	for v, sum := range followed {
		if sum > 0 {
			changes = append(changes, change{int32(v), max(sum, followerGain), sum / float32(s.neighbours[v]+1)})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.v, b.v) })
	return changes, ctx.Err()
}
