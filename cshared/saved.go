package main

// #include "linevec.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"linevec/golib/format/saved"
	"linevec/golib/graph"
	"linevec/golib/line"
)

//export linevec_save
func linevec_save(call *C.linevec_call, path *C.char, in *C.linevec_saved) C.linevec_status {
	return run(call, func(ctx context.Context) (err error) {
		if path == nil || in == nil {
			return errors.New("the path or the contents are NULL")
		}
		c := saved.Contents{Parameters: []byte(C.GoString(in.parameters))}
		if c.Graph, err = graphView(in.graph); err != nil {
			return err
		}
		if c.IDs, err = idListsArg(in.id_lists, in.ids); err != nil {
			return err
		}
		if in.model != nil {
			if c.Model, err = modelArg(in.model); err != nil {
				return err
			}
			points := min(in.model.loss_points, C.LINEVEC_LOSS_POINTS)
			if c.Model.Loss, err = view[float64]("loss", &in.model.loss, int64(points)); err != nil {
				return err
			}
		}
		return saved.Write(ctx, C.GoString(path), c)
	})
}

func idListsArg(count C.int64_t, in *C.linevec_ids) ([]saved.IDs, error) {
	given, err := view[C.linevec_ids]("ids", in, int64(count))
	lists := make([]saved.IDs, len(given))
	for i, ids := range given {
		if ids.json != nil {
			lists[i].JSON = []byte(C.GoString(ids.json))
		} else if lists[i].IDs, err = idsArg(&ids); err != nil {
			break
		}
	}
	return lists, err
}

//export linevec_load
func linevec_load(call *C.linevec_call, path, kind *C.char, out *C.linevec_saved, handle *C.linevec_result) C.linevec_status {
	return hold(call, handle, func(ctx context.Context) (*result, error) {
		if path == nil || out == nil {
			return nil, errors.New("the path or the contents are NULL")
		}
		if err := checkKind(kind); err != nil {
			return nil, err
		}
		c, err := saved.Read(ctx, C.GoString(path), C.GoString(kind))
		if err != nil {
			return nil, err
		}
		l := new(loan)
		*out = C.linevec_saved{graph: l.graph(c.Graph), id_lists: C.int64_t(len(c.IDs)), ids: l.ids(c), parameters: l.text(string(c.Parameters))}
		if c.Model != nil {
			out.model = l.model(c.Model)
		}
		return &result{parts: parts{}, open: l}, nil
	})
}

func checkKind(kind *C.char) error {
	if name := C.GoString(kind); name != saved.Graph && name != saved.Model {
		return fmt.Errorf("the kind must be %q or %q, got %q", saved.Graph, saved.Model, name)
	}
	return nil
}

// loan is Go memory that the caller may use until its handle is freed.
type loan struct{ runtime.Pinner }

func (l *loan) Close() { l.Unpin() }

// lend gives the caller a pointer to items, or NULL if there are none.
func lend[P, T any](l *loan, items ...T) *P {
	if len(items) == 0 {
		return nil
	}
	l.Pin(&items[0])
	return (*P)(unsafe.Pointer(&items[0]))
}

func (l *loan) text(s string) *C.char { return lend[C.char](l, append([]byte(s), 0)...) }

func (l *loan) entries(g *graph.Graph) (*C.int64_t, *C.int32_t, *C.float) {
	return lend[C.int64_t](l, g.Offsets...), lend[C.int32_t](l, g.Targets...), lend[C.float](l, g.Weights...)
}

func (l *loan) graph(g *graph.Graph) *C.linevec_graph {
	var types []C.linevec_type
	for _, t := range g.Types {
		types = append(types, C.linevec_type{name: l.text(t.Name), vertices: C.int64_t(t.Len()), kind: C.int64_t(t.Kind)})
	}
	relations := make([]C.linevec_relation, len(g.Relations))
	for i, r := range g.Relations {
		out := &relations[i]
		out.name, out.source, out.target = l.text(r.Name), C.int64_t(r.Source), C.int64_t(r.Target)
		out.directed, out.share = flag(r.Directed), C.double(r.Share)
		if r.Edges != nil {
			out.offsets, out.targets, out.weights = l.entries(r.Edges)
		}
	}
	out := C.linevec_graph{
		vertices: C.int64_t(g.Len()), directed: flag(g.Directed),
		type_count: C.int64_t(len(types)), types: lend[C.linevec_type](l, types...),
		relation_count: C.int64_t(len(relations)), relations: lend[C.linevec_relation](l, relations...),
	}
	out.offsets, out.targets, out.weights = l.entries(g)
	return lend[C.linevec_graph](l, out)
}

func (l *loan) ids(c *saved.Contents) *C.linevec_ids {
	lists := make([]C.linevec_ids, len(c.IDs))
	for i, ids := range c.IDs {
		lists[i] = C.linevec_ids{
			count: C.int64_t(c.Graph.Len()), ints: lend[C.int64_t](l, ids.Ints...),
			text: lend[C.char](l, ids.Text...), ends: lend[C.int64_t](l, ids.Ends...),
		}
		if len(lists) > 1 {
			lists[i].count = C.int64_t(c.Graph.Types[i].Len())
		}
		if ids.JSON != nil {
			lists[i].json = l.text(string(ids.JSON))
		}
	}
	return lend[C.linevec_ids](l, lists...)
}

func (l *loan) model(m *line.Model) *C.linevec_model {
	out := C.linevec_model{
		vertices: C.int64_t(m.Len()), embedding: lend[C.float](l, m.Embedding...), vertex: lend[C.float](l, m.Vertex...),
		context: lend[C.float](l, m.Context...), degree: lend[C.float](l, m.Degree...), whitening: lend[C.float](l, m.Whitening...),
		popularity: lend[C.float](l, m.Popularity...), discount: lend[C.float](l, m.Discount...),
	}
	putOptions(&out.options, m.Options)
	putLoss(&out, m.Loss)
	return lend[C.linevec_model](l, out)
}

func putLoss(out *C.linevec_model, losses []float64) {
	out.loss_points = C.int64_t(min(len(losses), len(out.loss)))
	for i := range out.loss_points {
		out.loss[i] = C.double(losses[i])
	}
}

func flag(on bool) C.int64_t {
	if on {
		return 1
	}
	return 0
}
