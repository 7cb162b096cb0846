// Command cshared is linevec's C interface, built with -buildmode=c-shared. It checks arguments
// and maps errors; linevec.h documents it.
package main

// #cgo CFLAGS: -DLINEVEC_CONST=
// #include "linevec.h"
import "C"

import (
	"context"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unicode/utf8"
	"unsafe"

	"linevec/golib/mem"
	"linevec/golib/option"
	"linevec/golib/par"
)

// On Windows, Go makes up numbers from here on for the POSIX errors that the system lacks.
const inventedErrno = 1 << 29

func main() {}

//export linevec_abi
func linevec_abi() C.int64_t { return C.LINEVEC_ABI }

//export linevec_check_memory
func linevec_check_memory(call *C.linevec_call, what *C.char, bytes C.double) C.linevec_status {
	return run(call, func(context.Context) error { return mem.Check(C.GoString(what), float64(bytes)) })
}

// run is the error boundary of every export. It gives f a context that follows the call block.
func run(call *C.linevec_call, f func(ctx context.Context) error) C.linevec_status {
	if call == nil {
		return C.LINEVEC_INVALID
	}
	call.warned, call.warning[0] = 0, 0
	if err := mem.CheckSpace(); err != nil {
		return report(call, err)
	}
	ctx, cancel := context.WithCancel(par.WithThreads(context.Background(), int(call.threads)))
	ctx = par.WithProgress(ctx, func(p par.Progress) {
		atomic.StoreInt64((*int64)(&call.total), p.Total)
		atomic.StoreInt64((*int64)(&call.done), p.Done)
		atomic.StoreUint64((*uint64)(unsafe.Pointer(&call.loss)), math.Float64bits(p.Loss))
	})
	var first sync.Once
	ctx = par.WithWarnings(ctx, func(fault error) {
		first.Do(func() {
			putString(call.warning[:], fault.Error())
			atomic.StoreInt64((*int64)(&call.warned), 1)
		})
	})
	defer cancel()
	defer watch((*int64)(&call.cancel), cancel)()
	return report(call, par.Catch(func() error { return f(ctx) }))
}

// answer is run for an export whose result is text, which it leaves in the call's message.
func answer(call *C.linevec_call, f func() (string, error)) C.linevec_status {
	var text string
	status := run(call, func(context.Context) (err error) {
		text, err = f()
		return err
	})
	if status == C.LINEVEC_OK {
		putString(call.message[:], text)
	}
	return status
}

func report(call *C.linevec_call, err error) C.linevec_status {
	call.message[0], call.mentions[0], call.os_error = 0, 0, 0
	if err == nil {
		return C.LINEVEC_OK
	}
	putString(call.message[:], err.Error())
	putMentions(call, err)
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		if errno < inventedErrno {
			call.os_error = C.int64_t(errno)
		}
		return C.LINEVEC_IO
	}
	switch {
	case errors.Is(err, context.Canceled):
		return C.LINEVEC_CANCELLED
	case errors.As(err, new(*mem.Error)):
		return C.LINEVEC_MEMORY
	case errors.As(err, new(*fs.PathError)):
		return C.LINEVEC_IO
	case errors.As(err, new(*par.Panic)):
		return C.LINEVEC_INTERNAL
	}
	return C.LINEVEC_INVALID
}

// putMentions lists the options that the message names, as far as it was not cut short.
func putMentions(call *C.linevec_call, err error) {
	mentions := slices.DeleteFunc(option.Mentions(err), func(m option.Mention) bool { return m.End >= len(call.message) })
	if text, err := json.Marshal(mentions); err == nil && len(mentions) > 0 && len(text) < len(call.mentions) {
		putString(call.mentions[:], string(text))
	}
}

// putString writes as much of s as fits, as valid UTF-8 with a final NUL. A bad byte becomes
// "?", so that the others keep their places.
func putString(out []C.char, s string) {
	s = s[:min(len(s), len(out)-1)]
	out[copy(mem.Bytes(out), s)] = 0
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(r)) {
			out[i] = '?'
		}
	}
}
