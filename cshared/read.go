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
	return linevec_read_edge_files(call, 1, &path, options, result)
}

//export linevec_read_edge_files
func linevec_read_edge_files(call *C.linevec_call, count C.int64_t, paths **C.char, options *C.linevec_read_options, result *C.linevec_result) C.linevec_status {
	return produce(call, result, func(ctx context.Context) (parts, error) {
		files, err1 := stringsArg("the path", paths, int64(count))
		o, err2 := readOptionsArg(options)
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		file, err := edgelist.ReadAll(ctx, files, o)
		if err != nil {
			return nil, err
		}
		return readParts(file.Graph, file.IDs, file.Layout), nil
	})
}

func readOptionsArg(in *C.linevec_read_options) (edgelist.Options, error) {
	if in == nil {
		return edgelist.Options{}, nil
	}
	if in.delimiter < 0 || in.delimiter > C.LINEVEC_COLONS {
		return edgelist.Options{}, fmt.Errorf("the delimiter must be an ASCII character or LINEVEC_COLONS, got code %d", in.delimiter)
	}
	column := func(c C.linevec_column) edgelist.Column {
		return edgelist.Column{Name: C.GoString(c.name), Number: int(c.number)}
	}
	return edgelist.Options{
		Format:     edgelist.Format(in.format),
		Directed:   edgelist.Choice(in.directed),
		Bipartite:  edgelist.Choice(in.bipartite),
		Header:     edgelist.Choice(in.header),
		Source:     column(in.source),
		Target:     column(in.target),
		Weight:     column(in.weight),
		Unweighted: in.unweighted != 0,
		Delimiter:  byte(in.delimiter),
		Encoding:   C.GoString(in.encoding),
	}, nil
}

// stringsArg copies a caller's n strings, none of them NULL.
func stringsArg(name string, in **C.char, n int64) ([]string, error) {
	pointers, err := view[*C.char](name, in, n)
	out := make([]string, len(pointers))
	for i, p := range pointers {
		if p == nil {
			return nil, fmt.Errorf("%s is NULL", name)
		}
		out[i] = C.GoString(p)
	}
	return out, err
}

//export linevec_choose_columns
func linevec_choose_columns(call *C.linevec_call, count C.int64_t, names **C.char, rows C.int64_t, values **C.char,
	options *C.linevec_read_options, chosen *C.int64_t) C.linevec_status {
	return run(call, func(context.Context) error {
		if count < 0 || count > 1<<20 || rows < 0 || rows > 1<<20 {
			return fmt.Errorf("the top of a table cannot have %d columns of %d rows", count, rows)
		}
		header, err1 := stringsArg("a name", names, int64(count))
		cells, err2 := stringsArg("a value", values, int64(count*rows))
		o, err3 := readOptionsArg(options)
		out, err4 := view[int]("chosen", chosen, 4)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		columns := make([][]string, count)
		for c := range columns {
			columns[c] = cells[c*int(rows):][:rows]
		}
		c, err := edgelist.ChooseColumns(header, columns, o)
		copy(out, []int{c.Source, c.Target, c.Weight, 0})
		if c.Bipartite {
			out[3] = 1
		}
		return err
	})
}

//export linevec_weight_column
func linevec_weight_column(call *C.linevec_call, count C.int64_t, names **C.char, numeric, column *C.int64_t) C.linevec_status {
	return run(call, func(context.Context) (err error) {
		header, err1 := stringsArg("a name", names, int64(count))
		flags, err2 := view[int64]("numeric", numeric, int64(count))
		out, err3 := view[int]("column", column, 1)
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		numbers := make([]bool, count)
		for i := range numbers {
			numbers[i] = flags[i] != 0
		}
		out[0], err = edgelist.WeightColumn(header, numbers)
		return err
	})
}

// batches is what the handle of linevec_batches_start holds.
type batches struct{ *edgelist.Batches }

func (batches) Close() {}

//export linevec_batches_start
func linevec_batches_start(call *C.linevec_call, directed, bipartite C.int64_t, out *C.linevec_result) C.linevec_status {
	return hold(call, out, func(context.Context) (*result, error) {
		if bipartite < C.LINEVEC_AS_FILE || bipartite > C.LINEVEC_YES {
			return nil, fmt.Errorf("bipartite must be LINEVEC_AS_FILE, LINEVEC_NO or LINEVEC_YES, got %d", bipartite)
		}
		return &result{parts: parts{}, open: batches{edgelist.NewBatches(directed != 0, edgelist.Choice(bipartite))}}, nil
	})
}

//export linevec_batches_add
func linevec_batches_add(call *C.linevec_call, handle C.linevec_result, source, target *C.linevec_ids, weight *C.double) C.linevec_status {
	return withOpen(call, handle, func(ctx context.Context, b batches) error {
		sources, err1 := idsArg(source)
		targets, err2 := idsArg(target)
		weights, err3 := optional[float64]("weight", weight, int64(sources.Len()))
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		return b.Add(ctx, sources, targets, weights)
	})
}

//export linevec_batches_finish
func linevec_batches_finish(call *C.linevec_call, handle C.linevec_result, out *C.linevec_result) C.linevec_status {
	var file *edgelist.File
	status := withOpen(call, handle, func(ctx context.Context, b batches) (err error) {
		file, err = b.Finish(ctx)
		return err
	})
	if status != C.LINEVEC_OK {
		return status
	}
	return produce(call, out, func(context.Context) (parts, error) { return readParts(file.Graph, file.IDs, file.Layout), nil })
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
