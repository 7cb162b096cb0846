package edgelist

import (
	"fmt"
	"strings"

	"linevec/golib/names"
)

// describe puts the layout, and whatever was left out, into words.
func (l *layout) describe(files int, t tally, ids names.IDs, mirrors int64) string {
	var parts []string
	say := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	switch {
	case l.format == MatrixMarket:
		say("Matrix Market %d x %d", l.matrix.rows, l.matrix.columns)
	case l.format == AdjList:
		say("adjacency list split by %s", delimiterName(l.delimiter))
	case l.konect:
		say("KONECT edge list")
	default:
		say("edge list split by %s", delimiterName(l.delimiter))
	}
	if files > 1 {
		say("files: %d", files)
	}
	say("rows: %d", t.rows)
	if l.format == EdgeList {
		if l.header == nil {
			say("no header")
		}
		if l.header != nil || l.source != 0 || l.target != 1 {
			say("source: %s", columnName(l.header, l.source))
			say("target: %s", columnName(l.header, l.target))
		}
		if l.weight >= 0 && l.weight < l.width || t.weighted > 0 {
			say("weight: %s", l.weightName())
		}
		var unused []int
		for c := range l.width {
			if !l.isUsed(c) {
				unused = append(unused, c)
			}
		}
		if unused != nil {
			say("unused: %s", listColumns(l.header, unused))
		}
	}
	for v := 0; l.numbered && v < len(ids.Ends); v++ {
		if _, ok := names.ParseInt([]byte(ids.At(v))); !ok {
			say("ids are text, because of %.40q", ids.At(v))
			break
		}
	}
	if l.decimal == ',' {
		say("decimal commas")
	}
	for _, note := range []struct {
		what string
		n    int64
	}{
		{"title rows skipped", int64(l.title)},
		{"repeated headers skipped", t.headers},
		{"comments among the rows", t.comments},
		{"rows that start with # or %", t.marked},
		{"rows of weight 0", t.zeros},
		{"edges listed from both ends", mirrors},
	} {
		if note.n > 0 {
			say("%s: %d", note.what, note.n)
		}
	}
	return strings.Join(parts, "; ")
}
