package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"

	"linevec/golib/format/edgelist"
	"linevec/golib/format/text"
	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/names"
)

var errNoPath = errors.New("the path is NULL")

//export linevec_read_edges
func linevec_read_edges(call *C.linevec_call, path *C.char, options *C.linevec_read_options, result *C.linevec_result) C.linevec_status {
	return produce(call, result, func(ctx context.Context) (parts, error) {
		if path == nil {
			return nil, errNoPath
		}
		if options == nil {
			options = new(C.linevec_read_options)
		}
		if options.delimiter < 0 || options.delimiter > 127 {
			return nil, fmt.Errorf("the delimiter must be an ASCII character, got code %d", options.delimiter)
		}
		column := func(c C.linevec_column) edgelist.Column {
			return edgelist.Column{Name: C.GoString(c.name), Number: int(c.number)}
		}
		file, err := edgelist.Read(ctx, C.GoString(path), edgelist.Options{
			Format:     edgelist.Format(options.format),
			Directed:   edgelist.Choice(options.directed),
			Bipartite:  edgelist.Choice(options.bipartite),
			Header:     edgelist.Choice(options.header),
			Source:     column(options.source),
			Target:     column(options.target),
			Weight:     column(options.weight),
			Unweighted: options.unweighted != 0,
			Delimiter:  byte(options.delimiter),
		})
		if err != nil {
			return nil, err
		}
		return readParts(file.Graph, file.IDs, file.Layout), nil
	})
}

//export linevec_weight_column
func linevec_weight_column(call *C.linevec_call, count C.int64_t, names **C.char, numeric, column *C.int64_t) C.linevec_status {
	return run(call, func(context.Context) (err error) {
		given, err1 := view[*C.char]("names", names, int64(count))
		flags, err2 := view[int64]("numeric", numeric, int64(count))
		out, err3 := view[int]("column", column, 1)
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		header, numbers := make([]string, count), make([]bool, count)
		for i := range header {
			header[i], numbers[i] = C.GoString(given[i]), flags[i] != 0
		}
		out[0], err = edgelist.WeightColumn(header, numbers)
		return err
	})
}

//export linevec_read_text
func linevec_read_text(call *C.linevec_call, path *C.char, window, minCount, separated C.int64_t, result *C.linevec_result) C.linevec_status {
	return produce(call, result, func(ctx context.Context) (parts, error) {
		if path == nil {
			return nil, errNoPath
		}
		network, err := text.Read(ctx, C.GoString(path), text.Options{Window: int(window), MinCount: int64(minCount), Separated: separated != 0})
		if err != nil {
			return nil, err
		}
		return readParts(network.Graph, network.Words, network.Layout), nil
	})
}

func readParts(g *graph.Graph, ids names.IDs, layout string) parts {
	p := graphParts(g)
	p[C.LINEVEC_INT_IDS] = mem.Bytes(ids.Ints)
	p[C.LINEVEC_ID_TEXT] = ids.Text
	p[C.LINEVEC_ID_ENDS] = mem.Bytes(ids.Ends)
	p[C.LINEVEC_LAYOUT] = []byte(layout)
	return p
}
