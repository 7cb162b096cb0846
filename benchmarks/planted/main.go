// Planted streams the weighted edge list of an undirected graph with planted communities.
// Vertex v is in community v mod -communities, and no edge repeats.
package main

import (
	"bufio"
	"flag"
	"log"
	"math/bits"
	"math/rand/v2"
	"os"
	"strconv"
)

func main() {
	communities := flag.Int("communities", 100, "at least 2")
	members := flag.Int("members", 20_000, "vertices in each community")
	edges := flag.Int("edges", 250, "edges listed for each vertex: half of the mean degree")
	inside := flag.Float64("inside", 0.5, "the share of edges within a community")
	flag.Parse()
	// An edge leads forward by less than half of the ring of vertices, so its far end never lists
	// it too. A vertex's edges each draw their length from a band of their own, so they differ.
	n, band := *communities**members, (*members/2-1)/max(*edges, 1)
	if *communities < 2 || band < 1 {
		log.Fatal("there must be at least 2 communities, each with over twice -edges members")
	}
	random, out := rand.New(rand.NewPCG(0, 0)), bufio.NewWriterSize(os.Stdout, 1<<20)
	var line []byte
	for _, v := range random.Perm(n) {
		source := append(strconv.AppendInt(line[:0], int64(v), 10), '\t')
		for k := range *edges {
			length := (1 + k*band + random.IntN(band)) * *communities
			if random.Float64() >= *inside {
				length += 1 + random.IntN(*communities-1)
			}
			weight := 1 + bits.TrailingZeros8(uint8(random.Uint32())) // geometric, from 1 to 9
			line = strconv.AppendInt(source, int64((v+length)%n), 10)
			line = append(line, '\t', byte('0'+weight), '\n')
			if _, err := out.Write(line); err != nil {
				log.Fatal(err)
			}
		}
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}
