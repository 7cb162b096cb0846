package edgelist

import (
	"bytes"
	"slices"
	"strings"

	"linevec/golib/option"
)

// A marking is how a line starts.
type marking int

const (
	unmarked marking = iota
	bare             // with a # or % that stands apart: "# note", "%% note"
	joined           // with a # or % that may be part of an id: "#tag", "##ing", "%C3%81"
)

// asEdgeList is the option that takes a line for a row wherever it has the shape of one.
var asEdgeList = set("format", "edgelist")

func lineStart(text []byte, literal bool) marking {
	at := 0
	for isBlank(text[at]) {
		at++
	}
	if literal || !isMarker(text[at]) {
		return unmarked
	}
	for isMarker(text[at]) {
		at++
	}
	if text[at] <= ' ' {
		return bare
	}
	return joined
}

// isMarkedRow tells a row from a comment, for a line that starts with # or %.
func (p *parser) isMarkedRow(line []byte, start marking) (bool, error) {
	if p.format != EdgeList || p.konect || p.numbered && start == bare {
		return !p.numbered && start == joined, nil
	}
	if _, err := p.rowSplitter.split(line); err != nil {
		return start == joined && err == errOpenQuote && !p.numbered, nil
	}
	fields := filled(p.rowSplitter.fields)
	if p.numbered {
		if !p.fits(fields) || !isNamedEdge(string(fields[0]), string(fields[p.target])) {
			return false, nil
		}
		return p.ifChosen(fields[0])
	}
	if start == joined && p.delimiter != blanks && len(fields) >= 2 && !bytes.ContainsAny(fields[0], " \t") {
		return true, nil // if it is ragged, that is an error
	}
	switch {
	case !p.fits(fields), p.weight >= 0 && !isNumber(string(fields[p.weight])):
		return false, nil
	case start == joined:
		return true, nil
	case p.header != nil && p.delimiter != blanks:
		// Below a header, only prose is a comment: "# sorted, then merged".
		return p.weight >= 0 || !bytes.Contains(line, []byte{p.delimiter, ' '}), nil
	case len(bytes.Trim(fields[0], "#%")) > 0:
		return false, nil
	case p.weight < 0:
		return p.dicts && len(fields) == 3, nil
	}
	return p.ifChosen(fields[0])
}

// ifChosen takes a doubtful line for a row if the caller said that the file is an edge list.
func (l *layout) ifChosen(id []byte) (bool, error) {
	if !l.chosen {
		return false, option.Errorf("this may be a comment, or an edge from the vertex %.40q; remove it, or pass %v to read it as an edge", id, asEdgeList)
	}
	return true, nil
}

// isNamedEdge tells, among numbered vertices, "#tag 2" from "#1 2", which is commented out.
func isNamedEdge(marked, target string) bool {
	return len(marked) > 0 && !isNumber(strings.TrimLeft(marked, "#%")) && !strings.Contains(marked, " ") && isNumber(target)
}

// dropComments takes out of the sample the marked lines that cannot be rows.
func (l *layout) dropComments(h *head, rows []row) []row {
	plain := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.marked })
	isNumbers := func(r row) bool { return all(r.fields[:min(len(r.fields), 2)], isNumber) }
	if first := slices.IndexFunc(plain, isNumbers); first >= 0 && 2*first <= len(plain)+1 && all(plain[first:], isNumbers) || l.konect {
		l.numbered = true
		width := commonest(plain, fieldCount)
		return slices.DeleteFunc(rows, func(r row) bool {
			return r.marked && (l.konect || l.format == AdjList || len(r.fields) != width || width < 2 || !isNamedEdge(r.fields[0], r.fields[1]))
		})
	}
	lastComment := -1
	for _, at := range h.comments {
		if lineStart(h.text[at:], false) == bare {
			lastComment = at
		}
	}
	width := commonest(surest(rows), fieldCount)
	weighted := width == 3 && all(column(surest(rows), 2), isNumber)
	return slices.DeleteFunc(rows, func(r row) bool {
		if l.format == AdjList {
			return r.start < lastComment // networkx opens with "#command", then "# GMT ..."
		}
		return r.marked && (len(r.fields) < 2 || len(r.fields) != width && (l.delimiter == blanks || strings.Contains(r.fields[0], " ")) ||
			weighted && l.delimiter == blanks && !isNumber(r.fields[2]) && usualNames(r.names()) < 2)
	})
}

// isStrayComment says whether the first row is like "#my graph": two words, of which the first
// is the only id that starts with a marker and the second is not an id elsewhere.
func (l *layout) isStrayComment(rows []row) bool {
	first := rows[0].fields
	if !rows[0].marked || len(rows) < 2 || len(first) != 2 || l.delimiter != blanks || strings.ContainsAny(first[0], "0123456789") {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(column(rows[1:], 0), column(rows[1:], 1)), func(id string) bool {
		return isMarker(id[0]) || id == first[1]
	})
}
