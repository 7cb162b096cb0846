// Native times each feature through the Go packages, and prints a line "name<tab>seconds" for it.
// The work is the same as in workload.py.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"time"

	"linevec/golib/densify"
	"linevec/golib/format/edgelist"
	"linevec/golib/format/text"
	"linevec/golib/format/word2vec"
	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/line"
	"linevec/golib/par"
	"linevec/golib/search"
)

var (
	integers  = flag.String("integers", "", "an edge list with integer ids")
	names     = flag.String("names", "", "the same with string ids")
	corpus    = flag.String("corpus", "", "a text")
	scratch   = flag.String("scratch", "", "a file to write, and then remove")
	samples   = flag.Int64("samples", 0, "for each order")
	queries   = flag.Int("queries", 0, "vertices to search from")
	neighbors = flag.Int("neighbors", 0, "to densify to")
	threads   = flag.Int("threads", 0, "")
)

func main() {
	flag.Parse()
	ctx := par.WithThreads(context.Background(), *threads)

	var file *edgelist.File
	clock("read, string ids", func() { must(edgelist.Read(ctx, *names, edgelist.Options{})) })
	clock("read, integer ids", func() { file = must(edgelist.Read(ctx, *integers, edgelist.Options{})) })
	clock("from_text", func() { must(text.Read(ctx, *corpus, text.Options{Window: 5, MinCount: 5})) })
	g, n := file.Graph, len(file.IDs.Ints)
	clock("densify", func() { must(densify.Densify(ctx, g, *neighbors)) })

	var edges graph.Edges
	for v := range n {
		for _, target := range g.Targets[g.Offsets[v]:g.Offsets[v+1]] {
			if int32(v) < target {
				edges.Source, edges.Target = append(edges.Source, int32(v)), append(edges.Target, target)
			}
		}
	}
	random := rand.New(rand.NewPCG(0, 0))
	random.Shuffle(len(edges.Source), func(i, j int) {
		edges.Source[i], edges.Source[j] = edges.Source[j], edges.Source[i]
		edges.Target[i], edges.Target[j] = edges.Target[j], edges.Target[i]
	})
	clock("from_edges, integer ids", func() { must(graph.FromEdges(ctx, n, edges, false)) })

	var model *line.Model
	options := line.Defaults()
	options.Samples = *samples
	clock("fit", func() { model = must(line.Fit(ctx, g, options)) })

	source, target := edges.Source[:n], edges.Target[:n]
	scorer := must(model.Scorer(g, 0, false))
	clock("score_edges", func() { check(scorer.Score(ctx, source, target, make([]float32, n))) })
	asked := source[:*queries]
	best := search.Results{K: 10, Rows: make([]int32, 10*len(asked)), Scores: make([]float32, 10*len(asked))}
	rows := search.Vectors{Data: model.Embedding, Dim: model.Dim, Unit: true}
	clock("most_similar", func() { check(rows.Similar(ctx, must(kernel.Pick("")), asked, best)) })
	clock("recommend", func() { check(scorer.Recommend(ctx, asked, line.Exclusions{}, best)) })

	added := n / 100
	links := line.Links{New: make([]int32, 10*added), Known: target[:10*added]}
	for i := range links.New {
		links.New[i] = int32(i / 10)
	}
	clock("embed_new", func() { check(model.Extend(ctx, g, links, make([]float32, added*model.Dim))) })

	vectors := word2vec.Vectors{IDs: file.IDs, Dim: model.Dim, Values: model.Embedding}
	for name, format := range map[string]word2vec.Format{"text": word2vec.Text, "binary": word2vec.Binary} {
		clock("save_vectors, "+name, func() {
			check(must(vectors.Document(ctx, format)).Save(ctx, *scratch, false))
		})
		clock("read_vectors, "+name, func() { must(word2vec.ReadFile(ctx, *scratch, format)) })
		check(os.Remove(*scratch))
	}
}

func clock(name string, work func()) {
	runtime.GC()
	start := time.Now()
	work()
	fmt.Printf("%s\t%g\n", name, time.Since(start).Seconds())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
