package saved

import (
	"encoding/json/v2"
)

// version1 also reads the options of version 1: in lower case, with 0 and 1 for false and true.
var version1 = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, flag *bool) error {
		if string(text) == "0" || string(text) == "1" {
			*flag = text[0] == '1'
			return nil
		}
		return json.Unmarshal(text, flag)
	})),
)

// schemaOfVersion1 reads the array that said whether the graph is directed, and how many vertices
// are the source side.
func (in *arrays) schemaOfVersion1() (s Schema) {
	shape, offsets := get[int64](in, "shape", 2), get[int64](in, "offsets")
	if in.err != nil {
		return s
	}
	if sources := int(shape[1]); sources != 0 {
		s.Types = []Type{{Name: "source", Vertices: sources}, {Name: "target", Vertices: len(offsets) - 1 - sources}}
	}
	s.Directed = shape[0] != 0
	return s
}
