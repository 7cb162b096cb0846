package main

// #include "linevec.h"
import "C"

import (
	"context"
	"encoding/json"

	"linevec/golib/format/edgelist"
)

//export linevec_peek
func linevec_peek(call *C.linevec_call, path *C.char, options *C.linevec_read_options, result *C.linevec_result) C.linevec_status {
	return produce(call, result, func(ctx context.Context) (parts, error) {
		if path == nil {
			return nil, errNoPath
		}
		o, err := readOptionsArg(options)
		if err != nil {
			return nil, err
		}
		table, err := edgelist.Peek(ctx, C.GoString(path), o)
		if err != nil {
			return nil, err
		}
		text, err := json.Marshal(table)
		return parts{C.LINEVEC_LAYOUT: text}, err
	})
}
