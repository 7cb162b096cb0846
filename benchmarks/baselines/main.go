// Baselines trains the two methods that the paper sets beside LINE, in plain Go.
//
// Standard input has a little-endian int32, int32 and float32 for each entry: source, target and
// weight. Standard output receives the vectors as float32 rows.
package main

import (
	"encoding/binary"
	"flag"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
)

var (
	order    = flag.Int("order", 0, "1 or 2 for LINE-SGD, or 0 for graph factorisation")
	vertices = flag.Int("vertices", 0, "one more than the greatest vertex")
	dim      = flag.Int("dim", 128, "the width of a vector")
	samples  = flag.Int("samples", 0, "steps, each on an entry drawn uniformly")
	rate     = flag.Float64("rate", 0.025, "the starting rate, which falls linearly")
	seed     = flag.Uint64("seed", 0, "")
)

const (
	negatives = 5
	decay     = 0.01 // λ of graph factorisation
)

type entry struct {
	Source, Target int32
	Weight         float32
}

func main() {
	flag.Parse()
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	entries := make([]entry, len(input)/binary.Size(entry{}))
	if _, err := binary.Decode(input, binary.LittleEndian, entries); err != nil {
		log.Fatal(err)
	}
	if err := binary.Write(os.Stdout, binary.LittleEndian, train(entries)); err != nil {
		log.Fatal(err)
	}
}

func train(entries []entry) []float32 {
	random := rand.New(rand.NewPCG(*seed, 0))
	vertex := make([]float32, *vertices**dim)
	for i := range vertex {
		vertex[i] = (random.Float32() - 0.5) / float32(*dim)
	}
	context := vertex
	if *order == 2 {
		context = make([]float32, len(vertex))
	}
	noise, step := noiseTable(entries), make([]float32, *dim)
	for t := range *samples {
		rho := float32(*rate * max(1-float64(t)/float64(*samples), 1e-4))
		e := entries[random.IntN(len(entries))]
		u, c := row(vertex, e.Source), row(context, e.Target)
		if *order == 0 { // descend (w − u·c)²/2 + λ|u|²/2, as in Ahmed et al. (2013)
			add(u, rho*(e.Weight-dot(u, c)), c)
			add(u, -rho*decay, u)
			continue
		}
		clear(step)
		label := float32(1)
		for range 1 + negatives { // the weight multiplies the gradient
			g := rho * e.Weight * (label - float32(1/(1+math.Exp(-float64(dot(u, c))))))
			add(step, g, c)
			add(c, g, u)
			label, c = 0, row(context, noise[random.IntN(len(noise))])
		}
		add(u, 1, step)
	}
	return vertex
}

// noiseTable lists vertices about in proportion to degree^0.75.
func noiseTable(entries []entry) (table []int32) {
	degree, total := make([]float64, *vertices), 0.0
	for _, e := range entries {
		degree[e.Source] += float64(e.Weight)
	}
	for _, d := range degree {
		total += math.Pow(d, 0.75)
	}
	for v, d := range degree {
		copies := math.Ceil(math.Pow(d, 0.75) / total * 50 * float64(*vertices))
		table = append(table, slices.Repeat([]int32{int32(v)}, int(copies))...)
	}
	return table
}

func row(matrix []float32, v int32) []float32 { return matrix[int(v)**dim:][:*dim] }

func dot(x, y []float32) (sum float32) {
	for i, value := range y[:len(x)] {
		sum += x[i] * value
	}
	return sum
}

// add sets y to y + a·x.
func add(y []float32, a float32, x []float32) {
	for i, value := range x[:len(y)] {
		y[i] += a * value
	}
}
