package edgelist

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/names"
	"linevec/golib/option"
)

const (
	banner = "matrixmarket" // after one or two %
	// maxSpare is how many vertices a matrix may claim beyond those that its entries could
	// touch, so that a few bytes cannot ask for gigabytes.
	maxSpare = 1 << 25
)

// matrix is what a Matrix Market file declares.
type matrix struct {
	rows, columns, entries int64
	symmetric              bool
}

func (m *matrix) holds(row, column []byte) bool {
	i, ok1 := names.ParseInt(row)
	j, ok2 := names.ParseInt(column)
	return ok1 && ok2 && 1 <= i && i <= m.rows && 1 <= j && j <= m.columns
}

// bannerWords splits the first line if it is a Matrix Market banner, and else returns nil.
func (h *head) bannerWords() []string {
	if len(h.comments) == 0 || h.text[h.comments[0]] != '%' {
		return nil
	}
	if words := strings.Fields(strings.ToLower(h.comment(h.comments[0]))); len(words) > 0 && words[0] == banner {
		return words
	}
	return nil
}

// detectMatrix reads the banner and the size line, and returns where the entries start. Without
// a banner, the entries tell whether they have values, and are undirected like any list's.
func (l *layout) detectMatrix(h *head, o Options) (int, error) {
	rows := slices.DeleteFunc(h.sample(splitter{delimiter: blanks}, delimiterRows), func(r row) bool { return r.marked })
	words, declared := h.bannerWords(), true
	if words == nil {
		words, declared = []string{banner, "matrix", "coordinate", "pattern", "general"}, false
	}
	fail := func(message string) (int, error) { return 0, h.errorAt(0, errors.New(message)) }
	switch {
	case len(words) != 5 || words[1] != "matrix":
		return fail("a Matrix Market file starts like %%MatrixMarket matrix coordinate real general")
	case words[2] != "coordinate":
		return fail("only a coordinate (sparse) matrix can be read as a graph")
	case !slices.Contains([]string{"pattern", "integer", "unsigned-integer", "real", "double"}, words[3]):
		return fail("the values must be pattern, integer or real")
	case words[4] != "general" && words[4] != "symmetric":
		return fail("the matrix must be general or symmetric, since weights are real and not negative")
	}
	m := &l.matrix
	m.symmetric = words[4] == "symmetric"
	l.delimiter, l.numbered, l.decimal, l.width = blanks, true, '.', 2
	if words[3] != "pattern" || !declared && len(rows) > 1 && len(rows[1].fields) == 3 {
		l.width = 3
		if !o.Unweighted {
			l.weight = 2
		}
	}
	l.least, l.most = l.width, l.width

	if h.body == len(h.text) {
		return fail("the line that gives the matrix's size is missing")
	}
	end := nextLine(h.text, h.body)
	if err := m.parseSize(string(h.text[h.body:end])); err != nil {
		return 0, h.errorAt(h.body, err)
	}
	l.bipartite = o.Bipartite.or(m.rows != m.columns)
	l.directed = o.Directed.or(declared && !m.symmetric && !l.bipartite)
	switch {
	case m.symmetric && (l.bipartite || m.rows != m.columns):
		return fail("a symmetric matrix is square, and cannot be read as bipartite")
	case m.rows != m.columns && !l.bipartite:
		return 0, h.errorAt(h.body, option.Errorf("a matrix that is not square is a bipartite graph, but %v was given", set("bipartite", false)))
	}
	vertices := m.rows
	if l.bipartite {
		vertices += m.columns
	}
	if vertices > graph.MaxVertices || (vertices-maxSpare)/2 > m.entries {
		return 0, h.errorAt(h.body, fmt.Errorf("a matrix can have at most %d vertices, and at most %d more than twice its entries", graph.MaxVertices, maxSpare))
	}
	return end, mem.Check("the matrix that the file declares", 16*float64(vertices)+4*float64(m.entries))
}

func (m *matrix) parseSize(line string) error {
	var sizes []int64
	fields := strings.Fields(line)
	for _, field := range fields {
		if v, err := strconv.ParseUint(field, 10, 62); err == nil {
			sizes = append(sizes, int64(v))
		}
	}
	if len(fields) != 3 || len(sizes) != 3 || sizes[0] == 0 || sizes[1] == 0 {
		return errors.New("expected the matrix's numbers of rows, columns and entries, with at least one row and column")
	}
	m.rows, m.columns, m.entries = sizes[0], sizes[1], sizes[2]
	return nil
}

// ids numbers the vertices as the file does, once it has proved to hold all of its entries.
func (m *matrix) ids(found int64, bipartite bool) (names.IDs, error) {
	if found != m.entries {
		return names.IDs{}, fmt.Errorf("the file declares %d entries but holds %d", m.entries, found)
	}
	n := m.rows
	if bipartite {
		n += m.columns
	}
	ints, err := mem.Make[int64]("the ids", int(n))
	for v := range ints {
		if ints[v] = int64(v) + 1; ints[v] > m.rows {
			ints[v] -= m.rows
		}
	}
	return names.IDs{Ints: ints}, err
}
