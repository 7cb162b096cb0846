// Command cshared is linevec's C interface, built with -buildmode=c-shared. It checks arguments
// and maps errors; linevec.h documents it.
package main

// #cgo CFLAGS: -DLINEVEC_CONST=
// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"linevec/golib/mem"
	"linevec/golib/par"
)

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
	ctx, cancel := context.WithCancel(par.WithThreads(context.Background(), int(call.threads)))
	ctx = par.WithProgress(ctx, func(p par.Progress) {
		atomic.StoreInt64((*int64)(&call.total), p.Total)
		atomic.StoreInt64((*int64)(&call.done), p.Done)
		atomic.StoreUint64((*uint64)(unsafe.Pointer(&call.loss)), math.Float64bits(p.Loss))
	})
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		defer cancel()
		for tick := time.Tick(4 * time.Millisecond); atomic.LoadInt64((*int64)(&call.cancel)) == 0; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
		}
	}()
	err := par.Catch(func() error { return f(ctx) })
	cancel()
	<-watched // the block is the caller's again once we return
	return report(call, err)
}

func report(call *C.linevec_call, err error) C.linevec_status {
	call.message[0], call.os_error = 0, 0
	if err == nil {
		return C.LINEVEC_OK
	}
	putString(call.message[:], err.Error())
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		call.os_error = C.int64_t(errno)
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

// putString writes as much of s as fits, as valid UTF-8 with a final NUL.
func putString(out []C.char, s string) {
	s = strings.ToValidUTF8(s[:min(len(s), len(out)-1)], "?")
	out[copy(mem.Bytes(out), s)] = 0
}
