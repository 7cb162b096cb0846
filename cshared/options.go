package main

// #include "linevec.h"
import "C"

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"linevec/golib/line"
	"linevec/golib/mem"
)

func optionsArg(in *C.linevec_options) (line.Options, error) {
	if in == nil {
		return line.Options{}, errors.New("the options are NULL")
	}
	o := line.Options{
		Dim: int(in.dim), Order: line.Order(in.order), Samples: int64(in.samples), Negative: int(in.negative),
		Sharing: int(in.sharing), Normalize: in.normalize != 0, Seed: uint64(in.seed),
		Damping: float64(in.damping), Warm: in.warm != 0,
		Offset: float64(in.offset), Decay: float64(in.decay), Balance: in.balance != 0,
	}
	o.Kernel, _, _ = strings.Cut(string(mem.Bytes(in.kernel[:])), "\x00")
	for i := range 2 {
		o.Rate[i], o.Depth[i], o.Smoothing[i] = float64(in.rate[i]), int(in.depth[i]), int(in.smoothing[i])
	}
	return o, nil
}

func putOptions(out *C.linevec_options, o line.Options) {
	*out = C.linevec_options{
		dim: C.int64_t(o.Dim), order: C.int64_t(o.Order), samples: C.int64_t(o.Samples),
		negative: C.int64_t(o.Negative), sharing: C.int64_t(o.Sharing), seed: C.uint64_t(o.Seed),
		damping: C.double(o.Damping), offset: C.double(o.Offset), decay: C.double(o.Decay),
	}
	if o.Balance {
		out.balance = 1
	}
	if o.Normalize {
		out.normalize = 1
	}
	if o.Warm {
		out.warm = 1
	}
	putString(out.kernel[:], o.Kernel)
	for i := range 2 {
		out.rate[i], out.depth[i], out.smoothing[i] = C.double(o.Rate[i]), C.int64_t(o.Depth[i]), C.int64_t(o.Smoothing[i])
	}
}

//export linevec_options_init
func linevec_options_init(call *C.linevec_call, paper C.int64_t, options *C.linevec_options) C.linevec_status {
	return run(call, func(context.Context) error {
		switch {
		case options == nil:
			return errors.New("the options are NULL")
		case paper == 0:
			putOptions(options, line.Defaults())
		case paper >= C.LINEVEC_FIRST && paper <= C.LINEVEC_BOTH:
			putOptions(options, line.Paper(line.Order(paper)))
		default:
			return fmt.Errorf("paper must be 0 or an order, got %d", paper)
		}
		return nil
	})
}

//export linevec_options_set
func linevec_options_set(call *C.linevec_call, text *C.char, options *C.linevec_options) C.linevec_status {
	return run(call, func(context.Context) error {
		o, err := optionsArg(options)
		var values map[string]any
		if err := errors.Join(err, json.Unmarshal([]byte(C.GoString(text)), &values)); err != nil {
			return err
		}
		if err := o.Set(values); err != nil {
			return err
		}
		putOptions(options, o)
		return nil
	})
}

//export linevec_options_get
func linevec_options_get(call *C.linevec_call, options *C.linevec_options) C.linevec_status {
	return answer(call, func() (string, error) {
		o, err := optionsArg(options)
		var members []string
		for _, setting := range o.Get() {
			value, failure := json.Marshal(setting.Value, withExponent)
			members, err = append(members, fmt.Sprintf("%q:%s", setting.Name, value)), errors.Join(err, failure)
		}
		return "{" + strings.Join(members, ",") + "}", err
	})
}

// withExponent keeps a whole float64 from being read back as an integer.
var withExponent = json.WithMarshalers(json.MarshalFunc(func(x float64) ([]byte, error) {
	return []byte(strconv.FormatFloat(x, 'e', -1, 64)), nil
}))

//export linevec_model_shapes
func linevec_model_shapes(call *C.linevec_call, options *C.linevec_options, vertices C.int64_t) C.linevec_status {
	return answer(call, func() (string, error) {
		o, err := optionsArg(options)
		if err != nil {
			return "", err
		}
		shapes, err := o.Shapes(int(vertices))
		if err != nil {
			return "", err
		}
		text, err := json.Marshal(shapes, json.Deterministic(true))
		return string(text), err
	})
}
