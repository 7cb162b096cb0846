package main

// #include "linevec.h"
import "C"

import (
	"context"

	"linevec/golib/format/container"
	"linevec/golib/format/outfile"
)

//export linevec_file_kind
func linevec_file_kind(call *C.linevec_call, path *C.char, stream *C.int64_t) C.linevec_status {
	kind := ""
	status := run(call, func(context.Context) error {
		isStream, err := view[int64]("stream", stream, 1)
		if err != nil {
			return err
		}
		kind, isStream[0] = container.Kind(C.GoString(path)), 0
		if outfile.IsStream(C.GoString(path)) {
			isStream[0] = 1
		}
		return nil
	})
	if status == C.LINEVEC_OK {
		putString(call.message[:], kind)
	}
	return status
}
