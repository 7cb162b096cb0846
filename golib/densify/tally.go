package densify

import (
	"math"
	"math/bits"
)

// item is a vertex and its weight. Among equal weights, the greater tie counts as heavier.
type item struct {
	vertex int32
	tie    uint32
	weight float64
}

// heavier is 1 or 0, found without a branch. Weights are not negative, so they order as their bits.
func (a item) heavier(b item) int {
	_, borrow := bits.Sub64(uint64(b.tie), uint64(a.tie), 0)
	_, borrow = bits.Sub64(math.Float64bits(b.weight), math.Float64bits(a.weight), borrow)
	return int(borrow)
}

// shuffle is a permutation of the 32-bit numbers that looks random.
func shuffle(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}

// keepHeaviest moves the count heaviest items to the front, in no order, and returns them.
func keepHeaviest(items []item, count int) []item {
	for lo, hi := 0, len(items); lo < count && count < hi; {
		pick := lo + int(shuffle(uint32(lo+hi))%uint32(hi-lo))
		pivot := items[pick]
		items[pick] = items[hi-1]
		at := lo
		for i := lo; i < hi-1; i++ {
			it := items[i]
			items[i], items[at] = items[at], it
			at += it.heavier(pivot)
		}
		items[hi-1], items[at] = items[at], pivot
		if at < count {
			lo = at + 1
		} else {
			hi = at
		}
	}
	return items[:min(count, len(items))]
}

func lightest(items []item) float64 {
	least := math.Inf(1)
	for _, it := range items {
		least = min(least, it.weight)
	}
	return least
}

// tally adds up weights by vertex. Its costs follow the vertices that it holds, not the graph's.
type tally struct {
	slots []int32 // a hash table of positions in cells, each plus 1
	cells []cell
}

type cell struct {
	vertex  int32 // -1 once dropped
	slot    uint32
	sum     float64
	promise float64 // what the heads of unread rows will add to sum
}

func (t *tally) len() int { return len(t.cells) }

// reserve makes room for extra more vertices.
func (t *tally) reserve(extra int) {
	need := len(t.cells) + extra
	if 2*need <= len(t.slots) {
		return
	}
	t.slots = make([]int32, 1<<min(bits.Len(uint(4*need)), 32))
	for i := range t.cells {
		slot := t.probe(t.cells[i].vertex)
		t.slots[slot], t.cells[i].slot = int32(i+1), slot
	}
}

// probe returns the slot that holds v, or the free one that would.
func (t *tally) probe(v int32) uint32 {
	mask := uint32(len(t.slots) - 1)
	slot := uint32(uint64(v)*0x9e3779b97f4a7c15>>32) & mask
	for t.slots[slot] != 0 && t.cells[t.slots[slot]-1].vertex != v {
		slot = (slot + 1) & mask
	}
	return slot
}

func (t *tally) cell(v int32) *cell {
	t.reserve(1)
	slot := t.probe(v)
	if t.slots[slot] == 0 {
		t.cells = append(t.cells, cell{vertex: v, slot: slot})
		t.slots[slot] = int32(len(t.cells))
	}
	return &t.cells[t.slots[slot]-1]
}

func (t *tally) add(v int32, weight float64) { t.cell(v).sum += weight }

func (t *tally) addRow(targets []int32, weights []float32, scale float64) {
	t.reserve(len(targets))
	for i, v := range targets {
		weight, slot := scale*weightAt(weights, i), t.probe(v)
		if at := t.slots[slot]; at != 0 {
			t.cells[at-1].sum += weight
		} else {
			t.cells = append(t.cells, cell{vertex: v, slot: slot, sum: weight})
			t.slots[slot] = int32(len(t.cells))
		}
	}
}

// drop takes v out. Nothing may be added from then until drain.
func (t *tally) drop(v int32) {
	if len(t.cells) > 0 && v >= 0 {
		if at := t.slots[t.probe(v)]; at != 0 {
			t.cells[at-1].vertex = -1
		}
	}
}

// shortlist keeps the count most promising vertices, and up to extra others that might overtake
// them by gaining slack.
func (t *tally) shortlist(count, extra int, slack float64, seed uint32, scratch *[]item) {
	items := (*scratch)[:0]
	for i, c := range t.cells {
		if c.vertex >= 0 {
			items = append(items, item{int32(i), shuffle(uint32(c.vertex) ^ seed), c.sum + c.promise})
		}
	}
	best := keepHeaviest(items, count)
	bar, others := lightest(best), items[len(best):len(best)]
	for _, it := range items[len(best):] {
		if it.weight+slack > bar {
			others = append(others, it)
		} else {
			t.cells[it.vertex].vertex = -1
		}
	}
	for _, it := range others[len(keepHeaviest(others, extra)):] {
		t.cells[it.vertex].vertex = -1
	}
	*scratch = items
}

// drain appends the sums to out, in the order that their vertices came, and empties t.
func (t *tally) drain(out []item) []item {
	for _, c := range t.cells {
		if t.slots[c.slot] = 0; c.vertex >= 0 {
			out = append(out, item{vertex: c.vertex, weight: c.sum})
		}
	}
	t.cells = t.cells[:0]
	return out
}
