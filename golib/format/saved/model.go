package saved

import (
	"maps"
	"slices"

	"linevec/golib/format/container"
	"linevec/golib/line"
)

// matrices has a model's arrays under their names in Options.Shapes, which says which are needed.
func matrices(m *line.Model) map[string]*[]float32 {
	return map[string]*[]float32{
		"embedding": &m.Embedding, "vertex": &m.Vertex, "context": &m.Context, "degree": &m.Degree, "whitening": &m.Whitening,
		"popularity": &m.Popularity, "discount": &m.Discount,
	}
}

func modelArrays(m *line.Model) ([]container.Array, error) {
	if m.Balance && (m.Popularity == nil || m.Discount == nil) {
		m = m.WithColumns()
	}
	shapes, err := m.Shapes(m.Len())
	arrays := []container.Array{container.Of("loss_curve", m.Loss)}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		arrays = append(arrays, container.Of(name, *matrices(m)[name], shapes[name]...))
	}
	return arrays, err
}

func (in *arrays) model(o line.Options, n int) *line.Model {
	m := &line.Model{Options: o, Loss: get[float64](in, "loss_curve")}
	shapes, err := o.Shapes(n)
	in.fail(err)
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		*matrices(m)[name] = get[float32](in, name, shapes[name]...)
	}
	if m.Vertex == nil {
		m.Vertex = m.Embedding
	}
	return m
}
