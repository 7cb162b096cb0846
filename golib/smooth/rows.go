package smooth

import "math"

// Length is a row's Euclidean length.
func Length(row []float32) float32 {
	var sums [4]float32
	for ; len(row) >= 4; row = row[4:] {
		sums[0] += row[0] * row[0]
		sums[1] += row[1] * row[1]
		sums[2] += row[2] * row[2]
		sums[3] += row[3] * row[3]
	}
	for _, x := range row {
		sums[0] += x * x
	}
	return float32(math.Sqrt(float64(sums[0] + sums[1] + sums[2] + sums[3])))
}

// Resize sets out to row at the given length. A row of zeros stays so.
func Resize(out, row []float32, to float32) {
	by := float32(0)
	if now := Length(row); now > 0 {
		by = to / now
	}
	scale(out, row, by)
}

// Centre sets out to the direction of u's unit vector from the centre. Zeros stay zeros.
func Centre(out, u, centre []float32) {
	size := Length(u)
	if size == 0 {
		clear(out)
		return
	}
	for i, x := range centre {
		out[i] = u[i]*(1/size) - x
	}
	Resize(out, out, 1)
}

func scale(out, row []float32, by float32) {
	for i, x := range row[:len(out)] {
		out[i] = x * by
	}
}
