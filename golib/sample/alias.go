package sample

import "math/bits"

// Alias is an alias table at 4 bytes an item. A slot's low bits name its alias and the rest are
// its threshold, so probabilities are exact to 2⁻³¹ at any length.
type Alias []uint32

func aliasMask(n int) uint32 { return 1<<(bits.Len32(uint32(n-1))&31) - 1 }

// Draw fills out with draws from the items, which are numbered from first.
func (a Alias) Draw(r Rand, first int32, out []int32) Rand {
	mask := aliasMask(len(a))
	for i := range out {
		var x uint64
		r, x = r.Next()
		k, coin := bits.Mul64(x, uint64(len(a)))
		out[i] = first + int32(resolve(a[k], mask, uint32(k), uint32(coin>>32)))
	}
	return r
}

// resolve picks slot k's own item or its alias, without a branch.
func resolve(slot, mask, k, coin uint32) uint32 {
	if coin|mask >= slot&^mask {
		k = slot & mask
	}
	return k
}

// Fill makes a the table for the weights, which are as many, and not all zero. A zero weight is
// never drawn. It returns the scratch, for reuse.
func Fill[W float32 | float64](a Alias, weights []W, scratch []int64) []int64 {
	n, total := len(a), 0.0
	for _, w := range weights {
		total += float64(w)
	}
	// Share out whole units by rounding the running sum, so that no error accumulates.
	shift := bits.Len32(aliasMask(n))
	full := int64(1) << (32 - shift)
	units, sum, given := scratch[:0], 0.0, int64(0)
	for _, w := range weights {
		sum += float64(w)
		upTo := int64(sum / total * float64(full*int64(n)))
		units = append(units, upTo-given)
		given = upTo
	}

	for k := range a {
		a[k] = uint32(k)
	}
	rich := 0
	for k := range units {
		// A donor that falls short behind the sweep is topped up at once.
		for poor := k; poor <= k && units[poor] < full; poor = rich {
			for units[rich] <= full {
				rich++
			}
			a[poor] = uint32(units[poor]<<shift) | uint32(rich)
			units[rich] -= full - units[poor]
			units[poor] = full
		}
	}
	return units
}
