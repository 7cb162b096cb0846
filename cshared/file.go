package main

// #include "linevec.h"
import "C"

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"unsafe"

	"linevec/golib/format/checkpoint"
	"linevec/golib/format/container"
	"linevec/golib/format/outfile"
	"linevec/golib/format/saved"
)

//export linevec_file_kind
func linevec_file_kind(call *C.linevec_call, path *C.char, stream *C.int64_t) C.linevec_status {
	return answer(call, func() (string, error) {
		if path == nil || stream == nil {
			return "", errors.New("the path or the stream pointer is NULL")
		}
		*stream = flag(outfile.IsStream(C.GoString(path)))
		if checkpoint.Is(C.GoString(path)) {
			return checkpoint.Kind, nil
		}
		return container.Kind(C.GoString(path)), nil
	})
}

//export linevec_checkpoint_header
func linevec_checkpoint_header(call *C.linevec_call, path *C.char, out *C.linevec_result) C.linevec_status {
	return produce(call, out, func(ctx context.Context) (parts, error) {
		var header jsontext.Value
		err := checkpoint.Read(ctx, C.GoString(path), &header, nil)
		return parts{C.LINEVEC_HEADER: header}, err
	})
}

//export linevec_file_open
func linevec_file_open(call *C.linevec_call, path, kind *C.char, out *C.linevec_result) C.linevec_status {
	return hold(call, out, func(context.Context) (*result, error) {
		if err := checkKind(kind); err != nil {
			return nil, err
		}
		file, err := container.Open(C.GoString(path), C.GoString(kind), saved.Version)
		if err != nil {
			return nil, err
		}
		listed, err := json.Marshal(map[string]any{"arrays": file.Arrays}, container.Lenient)
		if err = errors.Join(err, file.CheckMemory()); err != nil {
			file.Close()
		}
		return &result{parts: parts{C.LINEVEC_HEADER: listed}, open: file}, err
	})
}

//export linevec_file_read
func linevec_file_read(call *C.linevec_call, handle C.linevec_result, count C.int64_t, in *C.linevec_buffer,
	options *C.linevec_options) C.linevec_status {
	return withResult(call, handle, func(ctx context.Context, r *result) error {
		file, ok := r.open.(*container.File)
		if !ok || int(count) != len(file.Arrays) {
			return errors.New("the handle must be from linevec_file_open, with a buffer for each of its arrays")
		}
		defer func() { file.Close(); r.open = nil }() // it has the caller's pointers
		buffers, err := view[C.linevec_buffer]("buffers", in, int64(count))
		if err != nil {
			return err
		}
		for i, b := range buffers {
			if file.Arrays[i].Data, err = wordsArg(b.data, b.bytes); err != nil {
				return err
			}
		}
		c, err := saved.Load(ctx, file)
		if err == nil {
			r.parts[C.LINEVEC_HEADER], err = describe(file, c, options)
		}
		return err
	})
}

//export linevec_file_view
func linevec_file_view(call *C.linevec_call, name, kind *C.char, data unsafe.Pointer, bytes, verify C.int64_t,
	options *C.linevec_options, out *C.linevec_result) C.linevec_status {
	return produce(call, out, func(ctx context.Context) (parts, error) {
		image, err := wordsArg(data, bytes)
		if err := errors.Join(err, checkKind(kind)); err != nil {
			return nil, err
		}
		file, err := container.View(C.GoString(name), image, C.GoString(kind), saved.Version)
		if err != nil {
			return nil, err
		}
		var c *saved.Contents
		if verify != 0 {
			c, err = saved.Load(ctx, file)
		} else {
			c, err = saved.Trust(file)
		}
		if err != nil {
			return nil, err
		}
		header, err := describe(file, c, options)
		return parts{C.LINEVEC_HEADER: header}, err
	})
}

// wordsArg views bytes that will be read as numbers of any type.
func wordsArg(data unsafe.Pointer, bytes C.int64_t) ([]byte, error) {
	if bytes > 0 && uintptr(data)%8 != 0 {
		return nil, fmt.Errorf("a buffer must start on a multiple of 8 bytes, got %p", data)
	}
	return view[byte]("the buffer", (*byte)(data), int64(bytes))
}

// describe is the header of a file that has been decoded, in today's terms whatever its version.
func describe(file *container.File, c *saved.Contents, options *C.linevec_options) ([]byte, error) {
	header := map[string]any{"arrays": file.Arrays, "starts": file.Starts, "checksum": file.Checksum, "graph": saved.SchemaOf(c.Graph)}
	if len(c.Parameters) > 0 {
		header["parameters"] = c.Parameters
	}
	if c.Model != nil && options != nil {
		putOptions(options, c.Model.Options)
	}
	return json.Marshal(header, container.Lenient)
}
