package densify

import (
	"context"
	"maps"
	"math"
	"slices"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// searchCost is about how many entries can be added up in the time of one search of a long row.
const searchCost = 8

// network is a graph made ready for walking.
type network struct {
	*graph.Graph
	strength []float64      // d_k
	headSize int            // how many of a long row's heaviest entries can matter
	heads    map[int32]head // of the long rows of a weighted graph
	hub      int            // a row with more entries is not read in full
}

// head holds a row's heaviest entries, as positions in it: the first `sure`, then all that tie for
// the remaining places.
type head struct {
	positions []int32
	sure      int
}

func newNetwork(ctx context.Context, g *graph.Graph, headSize, hub int) (*network, error) {
	strength, err := mem.Make[float64]("the degrees", g.Len())
	if err != nil {
		return nil, err
	}
	net := &network{g, strength, headSize, map[int32]head{}, hub}
	found := make([]map[int32]head, par.Threads(ctx))
	err = par.Ranges(ctx, g.Len(), 256, func(worker, lo, hi int) error {
		for v := lo; v < hi; v++ {
			targets, weights := g.Row(v)
			if weights == nil {
				strength[v] = float64(len(targets))
				continue
			}
			for _, w := range weights {
				strength[v] += float64(w)
			}
			if len(targets) > min(hub, searchCost*headSize) {
				if found[worker] == nil {
					found[worker] = map[int32]head{}
				}
				found[worker][int32(v)] = newHead(weights, headSize)
			}
		}
		return nil
	})
	for _, heads := range found {
		maps.Copy(net.heads, heads)
	}
	return net, err
}

func newHead(weights []float32, size int) head {
	// Keep the best so far in a buffer that is pruned whenever it fills.
	best, least := make([]item, 0, 2*size), 0.0
	prune := func() {
		best = keepHeaviest(best, size)
		least = lightest(best)
	}
	for i, w := range weights {
		if float64(w) > least {
			if best = append(best, item{tie: shuffle(uint32(i)), weight: float64(w)}); len(best) == cap(best) {
				prune()
			}
		}
	}
	prune()
	var sure, tied []int32
	for i, w := range weights {
		if float64(w) > least {
			sure = append(sure, int32(i))
		} else if float64(w) == least {
			tied = append(tied, int32(i))
		}
	}
	return head{slices.Concat(sure, tied), len(sure)}
}

func (net *network) degree(v int32) int { return int(net.Offsets[v+1] - net.Offsets[v]) }

func weightAt(weights []float32, i int) float64 {
	if weights == nil {
		return 1
	}
	return float64(weights[i])
}

// walker is one thread's state. The slices that it returns last until the same method's next call.
type walker struct {
	*network
	ctx                 context.Context
	seed                uint32 // breaks ties, differently for each vertex, so that no winner becomes a hub
	sums, level         tally
	from, unread, found []item
}

// start begins the walks from v, and returns its edges.
func (w *walker) start(v int32) []item {
	w.seed = shuffle(uint32(v) + 1)
	targets, weights := w.Row(int(v))
	w.from = w.from[:0]
	for i, t := range targets {
		w.from = append(w.from, item{vertex: t, weight: weightAt(weights, i)})
	}
	return w.from
}

// spread adds one term of eq. 9, with k and w_ik given, for every j.
func (w *walker) spread(to *tally, k item) error {
	targets, weights := w.Row(int(k.vertex))
	to.addRow(targets, weights, k.weight/w.strength[k.vertex])
	return w.ctx.Err()
}

// advance replaces from by the weights that one more step leads to.
func (w *walker) advance(from []item) ([]item, error) {
	for _, k := range from {
		if err := w.spread(&w.level, k); err != nil {
			return nil, err
		}
	}
	w.from = w.level.drain(from[:0])
	return w.from, nil
}

// heaviest takes one step, adds it to w.sums, and returns the count heaviest vertices apart from
// self and known. It empties w.sums.
//
// A long row is not read in full. It only nominates its head, and is then searched for each
// candidate. With one such row nothing is lost: a vertex that no other row has, and that is outside
// the head, cannot outweigh those in it.
func (w *walker) heaviest(from []item, count int, self int32, known []int32) ([]item, error) {
	longest := 0
	for i, k := range from {
		if w.degree(k.vertex) > w.degree(from[longest].vertex) {
			longest = i
		}
	}
	w.unread = w.unread[:0]
	for i, k := range from {
		if i == longest {
			continue
		}
		if w.degree(k.vertex) > w.hub {
			w.unread = append(w.unread, k)
		} else if err := w.spread(&w.sums, k); err != nil {
			return nil, err
		}
	}
	if len(from) > 0 {
		k := from[longest]
		if w.degree(k.vertex) > searchCost*(w.sums.len()+w.headSize) || len(w.unread) > 0 {
			w.unread = append(w.unread, k)
		} else if err := w.spread(&w.sums, k); err != nil {
			return nil, err
		}
	}
	slack := 0.0
	for _, k := range w.unread {
		slack += w.nominate(k)
	}

	w.sums.drop(self)
	for _, v := range known {
		w.sums.drop(v)
	}
	if len(w.unread) == 1 {
		w.sums.shortlist(count, math.MaxInt, slack, w.seed, &w.found)
	} else if len(w.unread) > 1 {
		w.sums.shortlist(count, 4*w.headSize, slack, w.seed, &w.found)
	}
	found := w.sums.drain(w.found[:0])
	for _, k := range w.unread {
		targets, weights := w.Row(int(k.vertex))
		share := k.weight / w.strength[k.vertex]
		for i := range found {
			if at := search(targets, found[i].vertex); targets[at] == found[i].vertex {
				found[i].weight += share * weightAt(weights, at)
			}
		}
	}
	for i := range found {
		found[i].tie = shuffle(uint32(found[i].vertex) ^ w.seed)
	}
	w.found = found
	return keepHeaviest(found, count), w.ctx.Err()
}

// nominate makes candidates of the head of k's row, and returns the most that it adds to any other.
func (w *walker) nominate(k item) (least float64) {
	targets, weights := w.Row(int(k.vertex))
	share := k.weight / w.strength[k.vertex]
	h, tied := w.heads[k.vertex], len(targets)
	if weights != nil {
		tied = len(h.positions) - h.sure
	}
	turn := int(shuffle(w.seed^uint32(k.vertex)) % uint32(tied))
	for i := range min(w.headSize, h.sure+tied) {
		at := i
		if i >= h.sure {
			at = h.sure + (i+turn)%tied
		}
		if weights != nil {
			at = int(h.positions[at])
		}
		least = share * weightAt(weights, at)
		w.sums.cell(targets[at]).promise += least
	}
	return least
}

// search returns where v is in a row, if it is there. Unlike slices.BinarySearch it has no branch
// to mispredict.
func search(targets []int32, v int32) int {
	at := 0
	for n := len(targets); n > 1; n -= n / 2 {
		at += n / 2 &^ ((int(v) - int(targets[at+n/2])) >> 63)
	}
	return at
}
