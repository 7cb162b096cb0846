package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"linevec/golib/format/container"
	"linevec/golib/format/emit"
	"linevec/golib/format/npz"
	"linevec/golib/format/word2vec"
	"linevec/golib/mem"
	"linevec/golib/names"
)

//export linevec_read_vectors
func linevec_read_vectors(call *C.linevec_call, path *C.char, format C.int64_t, dim *C.int64_t, out *C.linevec_result) C.linevec_status {
	return produce(call, out, func(ctx context.Context) (parts, error) {
		if path == nil || dim == nil {
			return nil, errors.New("the path or the dim pointer is NULL")
		}
		v, err := word2vec.ReadFile(ctx, C.GoString(path), word2vec.Format(format))
		if err != nil {
			return nil, err
		}
		*dim = C.int64_t(v.Dim)
		return parts{
			C.LINEVEC_VECTORS: mem.Bytes(v.Values),
			C.LINEVEC_INT_IDS: mem.Bytes(v.IDs.Ints),
			C.LINEVEC_ID_TEXT: v.IDs.Text,
			C.LINEVEC_ID_ENDS: mem.Bytes(v.IDs.Ends),
		}, nil
	})
}

//export linevec_check_ids
func linevec_check_ids(call *C.linevec_call, in *C.linevec_ids) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		ids, err := idsArg(in)
		if err != nil {
			return err
		}
		return word2vec.CheckIDs(ctx, ids)
	})
}

//export linevec_write_vectors
func linevec_write_vectors(call *C.linevec_call, path *C.char, in *C.linevec_ids, vectors *C.float, dim, format, gzip C.int64_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		ids, err := idsArg(in)
		if err != nil {
			return err
		}
		values, err := view[float32]("vectors", vectors, int64(in.count*min(max(dim, 0), word2vec.MaxDim)))
		if err != nil {
			return err
		}
		v := word2vec.Vectors{IDs: ids, Dim: int(dim), Values: values}
		document, err := v.Document(ctx, word2vec.Format(format))
		if err != nil {
			return err
		}
		return document.Save(ctx, C.GoString(path), gzip != 0)
	})
}

//export linevec_write_edges
func linevec_write_edges(call *C.linevec_call, path *C.char, in *C.linevec_ids, graph *C.linevec_graph, gzip C.int64_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		ids, err1 := idsArg(in)
		g, err2 := graphArg(ctx, graph)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		if in.count != graph.vertices {
			return fmt.Errorf("there are %d ids for %d vertices", in.count, graph.vertices)
		}
		if err := word2vec.CheckIDs(ctx, ids); err != nil {
			return err
		}
		return emit.Edges(g, ids).Save(ctx, C.GoString(path), gzip != 0)
	})
}

//export linevec_write_npz
func linevec_write_npz(call *C.linevec_call, path *C.char, count C.int64_t, in *C.linevec_npz_array) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		list, err := view[C.linevec_npz_array]("arrays", in, int64(count))
		if err != nil {
			return err
		}
		arrays := make([]container.Array, len(list))
		for i, a := range list {
			shape, err1 := view[int]("shape", &a.shape, min(int64(a.dimensions), 2))
			data, err2 := view[byte]("data", (*byte)(a.data), int64(a.bytes))
			if err := errors.Join(err1, err2); err != nil {
				return err
			}
			arrays[i] = container.Array{Name: C.GoString(a.name), Type: C.GoString(a.dtype), Shape: shape, Data: data}
		}
		return npz.Write(ctx, C.GoString(path), arrays...)
	})
}

//export linevec_crc32
func linevec_crc32(call *C.linevec_call, data unsafe.Pointer, bytes C.int64_t, checksum *C.int64_t) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		in, err1 := view[byte]("data", (*byte)(data), int64(bytes))
		state, err2 := view[int64]("checksum", checksum, 1)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		sum, err := npz.Checksum(ctx, uint32(state[0]), in)
		state[0] = int64(sum)
		return err
	})
}

// idsArg views a caller's ids, and checks that their ends are in order.
func idsArg(in *C.linevec_ids) (ids names.IDs, err error) {
	if in == nil {
		return ids, errors.New("the ids are NULL")
	}
	if in.ints != nil || in.count == 0 {
		ids.Ints, err = view[int64]("ints", in.ints, int64(in.count))
		return ids, err
	}
	if ids.Ends, err = view[int64]("ends", in.ends, int64(in.count)); err != nil {
		return ids, err
	}
	if ids.Ends[0] < 0 || !slices.IsSorted(ids.Ends) {
		return ids, errors.New("the ends of the ids must not be negative or fall")
	}
	ids.Text, err = view[byte]("text", in.text, ids.Ends[in.count-1])
	return ids, err
}
