package line_test

import (
	"context"
	"fmt"
	"log"

	"linevec/golib/graph"
	"linevec/golib/line"
)

// Two triangles, 0-1-2 and 3-4-5, joined by the edge 2-3.
func ExampleFit() {
	ctx := context.Background()
	edges := graph.Edges{Source: []int32{0, 0, 1, 2, 3, 3, 4}, Target: []int32{1, 2, 2, 3, 4, 5, 5}}
	g, err := graph.FromEdges(ctx, 6, edges, false)
	if err != nil {
		log.Fatal(err)
	}
	options := line.Defaults()
	options.Dim = 16
	model, err := line.Fit(ctx, g, options)
	if err != nil {
		log.Fatal(err)
	}

	cosine := func(a, b int) (sum float32) {
		for i := range model.Dim {
			sum += model.Embedding[a*model.Dim+i] * model.Embedding[b*model.Dim+i]
		}
		return sum
	}
	fmt.Println("0 is nearer to 1 than to 5:", cosine(0, 1) > cosine(0, 5))
	// Output: 0 is nearer to 1 than to 5: true
}
