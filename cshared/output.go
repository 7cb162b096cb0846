package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"unsafe"

	"linevec/golib/format/outfile"
)

// output is what the handle of linevec_output_open holds.
type output struct{ *outfile.File }

func (o output) Close() { o.Discard() }

//export linevec_output_check
func linevec_output_check(call *C.linevec_call, path *C.char) C.linevec_status {
	return run(call, func(context.Context) error {
		if path == nil {
			return errors.New("the path is NULL")
		}
		return outfile.Check(C.GoString(path))
	})
}

//export linevec_output_open
func linevec_output_open(call *C.linevec_call, path *C.char, out *C.linevec_result) C.linevec_status {
	return hold(call, out, func(ctx context.Context) (*result, error) {
		file, err := outfile.Create(ctx, C.GoString(path))
		return &result{parts: parts{}, open: output{file}}, err
	})
}

//export linevec_output_write
func linevec_output_write(call *C.linevec_call, handle C.linevec_result, data unsafe.Pointer, bytes C.int64_t) C.linevec_status {
	return withOpen(call, handle, func(ctx context.Context, o output) error {
		in, err := view[byte]("data", (*byte)(data), int64(bytes))
		if err != nil {
			return err
		}
		return o.Append(ctx, in)
	})
}

//export linevec_output_commit
func linevec_output_commit(call *C.linevec_call, handle C.linevec_result) C.linevec_status {
	return withOpen(call, handle, func(ctx context.Context, o output) error { return o.Commit(ctx) })
}
