package saved

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"linevec/golib/format/container"
	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/names"
)

// IDs is a list of ids: integers, text, or JSON for those that are neither, such as Python's tuples.
type IDs struct {
	names.IDs
	JSON []byte // a list, which is only kept
}

func rowIDs(n int) (ids IDs, err error) {
	ids.Ints, err = mem.Make[int64]("the ids", n)
	for v := range ids.Ints {
		ids.Ints[v] = int64(v)
	}
	return ids, err
}

func idArrays(lists []IDs) (arrays []container.Array) {
	for i, ids := range lists {
		suffix := ""
		if len(lists) > 1 {
			suffix = numbered(i)
		}
		switch {
		case ids.JSON != nil:
			arrays = append(arrays, container.Of("id_json"+suffix, ids.JSON))
		case ids.Ends != nil:
			arrays = append(arrays, container.Of("id_text"+suffix, ids.Text), container.Of("id_ends"+suffix, ids.Ends))
		default:
			arrays = append(arrays, container.Of("int_ids"+suffix, ids.Ints))
		}
	}
	return arrays
}

func (in *arrays) ids() (lists []IDs) {
	if all, ok := in.idList(""); ok {
		return []IDs{all}
	}
	for {
		ids, ok := in.idList(numbered(len(lists)))
		if !ok {
			return lists
		}
		lists = append(lists, ids)
	}
}

func (in *arrays) idList(suffix string) (ids IDs, ok bool) {
	switch {
	case in.has("int_ids" + suffix):
		ids.Ints = get[int64](in, "int_ids"+suffix)
	case in.has("id_json" + suffix):
		ids.JSON = get[byte](in, "id_json"+suffix)
	case in.has("id_text" + suffix):
		ids.Text, ids.Ends = get[byte](in, "id_text"+suffix), get[int64](in, "id_ends"+suffix)
	default:
		return ids, false
	}
	return ids, true
}

func checkIDs(lists []IDs, g *graph.Graph) error {
	ranges := g.Types
	if len(lists) == 1 {
		ranges = graph.Types{{Hi: g.Len()}}
	}
	if len(lists) == 0 || len(lists) != len(ranges) {
		return fmt.Errorf("there are %d lists of ids for %d types", len(lists), len(g.Types))
	}
	for i, ids := range lists {
		if n := len(ids.Ints) + len(ids.Ends); n != ranges[i].Len() && ids.JSON == nil {
			return fmt.Errorf("there are %d ids for %d vertices", n, ranges[i].Len())
		}
		start, size := int64(0), int64(len(ids.Text))
		for _, end := range ids.Ends {
			if end < start || end > size || end < size && !utf8.RuneStart(ids.Text[end]) {
				return errors.New("an id ends out of order, or inside a character")
			}
			start = end
		}
		if start != size || !utf8.Valid(ids.Text) {
			return errors.New("the ids are not UTF-8 text, end to end")
		}
	}
	return nil
}
