package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

// parts is an output of unforeseen size, keyed by the part numbers of linevec.h. Taking a part
// destroys it, so none may share memory with another or with the caller.
type parts map[C.int64_t][]byte

func graphParts(g *graph.Graph) parts {
	shape := make([]int64, 2)
	if g.Directed {
		shape[0] = 1
	}
	if len(g.Types) == 2 && g.Relations == nil {
		shape[1] = int64(g.Types[0].Len())
	}
	p := parts{C.LINEVEC_SHAPE: mem.Bytes(shape)}
	add := func(first C.int64_t, g *graph.Graph) {
		p[first+C.LINEVEC_OFFSETS] = mem.Bytes(g.Offsets)
		p[first+C.LINEVEC_TARGETS] = mem.Bytes(g.Targets)
		p[first+C.LINEVEC_WEIGHTS] = mem.Bytes(g.Weights)
	}
	add(0, g)
	for i, r := range g.Relations {
		if r.Edges != nil {
			add(C.int64_t(i+1)*C.LINEVEC_RELATION_PARTS, r.Edges)
		}
	}
	return p
}

// result is what a handle stands for.
type result struct {
	sync.Mutex
	parts parts                // nil once freed
	open  interface{ Close() } // the file that is being read or written, if any
}

var (
	results    sync.Map // from a live handle to its *result
	lastHandle atomic.Int64
)

// produce is run for an export that returns a handle to parts.
func produce(call *C.linevec_call, out *C.linevec_result, f func(ctx context.Context) (parts, error)) C.linevec_status {
	return hold(call, out, func(ctx context.Context) (*result, error) {
		p, err := f(ctx)
		return &result{parts: p}, err
	})
}

// hold is run for an export that returns a handle.
func hold(call *C.linevec_call, out *C.linevec_result, f func(ctx context.Context) (*result, error)) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		if out == nil {
			return errors.New("the result pointer is NULL")
		}
		*out = 0
		r, err := f(ctx)
		if err != nil {
			return err
		}
		*out = C.linevec_result(lastHandle.Add(1))
		results.Store(*out, r)
		return nil
	})
}

// withOpen is run for an export that takes the handle of an open file.
func withOpen[T any](call *C.linevec_call, handle C.linevec_result, f func(context.Context, T) error) C.linevec_status {
	return withResult(call, handle, func(ctx context.Context, r *result) error {
		if file, ok := r.open.(T); ok {
			return f(ctx, file)
		}
		return fmt.Errorf("the handle %d is from another kind of call", handle)
	})
}

// withResult is run for an export that takes a handle.
func withResult(call *C.linevec_call, handle C.linevec_result, f func(context.Context, *result) error) C.linevec_status {
	return run(call, func(ctx context.Context) error {
		value, _ := results.Load(handle)
		if r, ok := value.(*result); ok {
			r.Lock()
			defer r.Unlock()
			if r.parts != nil {
				return f(ctx, r)
			}
		}
		return fmt.Errorf("%d is not a live result handle", handle)
	})
}

//export linevec_result_size
func linevec_result_size(call *C.linevec_call, handle C.linevec_result, part C.int64_t, bytes *C.int64_t) C.linevec_status {
	return withResult(call, handle, func(_ context.Context, r *result) error {
		if bytes == nil {
			return errors.New("the size pointer is NULL")
		}
		*bytes = C.int64_t(len(r.parts[part]))
		return nil
	})
}

//export linevec_result_take
func linevec_result_take(call *C.linevec_call, handle C.linevec_result, part C.int64_t, out unsafe.Pointer, bytes C.int64_t) C.linevec_status {
	return withResult(call, handle, func(ctx context.Context, r *result) error {
		from := r.parts[part]
		if int(bytes) != len(from) {
			return fmt.Errorf("part %d has %d bytes, but the buffer has %d", part, len(from), bytes)
		}
		to, err := view[byte]("the buffer", (*byte)(out), int64(bytes))
		if err != nil {
			return err
		}
		delete(r.parts, part)
		return par.Ranges(ctx, len(from), 8<<20, func(_, lo, hi int) error {
			copy(to[lo:hi], from[lo:hi])
			mem.Release(from[lo:hi])
			return nil
		})
	})
}

//export linevec_result_free
func linevec_result_free(call *C.linevec_call, handle C.linevec_result) C.linevec_status {
	return withResult(call, handle, func(_ context.Context, r *result) error {
		for _, part := range r.parts {
			mem.Release(part)
		}
		if r.open != nil {
			r.open.Close()
		}
		r.parts = nil
		results.Delete(handle)
		return nil
	})
}

//export linevec_result_count
func linevec_result_count() (count C.int64_t) {
	for range results.Range {
		count++
	}
	return count
}
