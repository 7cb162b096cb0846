package saved_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"linevec/golib/format/saved"
	"linevec/golib/graph"
	"linevec/golib/line"
)

func Example() {
	ctx, path := context.Background(), filepath.Join(os.TempDir(), fmt.Sprint("triangle", os.Getpid()))
	defer os.Remove(path)
	g, err := graph.FromEdges(ctx, 3, graph.Edges{Source: []int32{0, 1, 2}, Target: []int32{1, 2, 0}}, false)
	if err != nil {
		log.Fatal(err)
	}
	model, err := line.Fit(ctx, g, line.Defaults())
	if err != nil {
		log.Fatal(err)
	}
	if err := saved.Write(ctx, path, saved.Contents{Graph: g, Model: model}); err != nil {
		log.Fatal(err)
	}
	loaded, err := saved.Read(ctx, path, saved.Model)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Model.Len(), "vectors of", loaded.Model.Dim)
	// Output: 3 vectors of 128
}
