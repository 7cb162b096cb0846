package edgelist

import (
	"errors"
	"strings"
)

const (
	loadFrame    = "load it with pandas or polars, and pass its columns to Graph.from_edges"
	loadNetworkx = "load it with networkx, and pass that to Graph.from_networkx"
)

// foreign lists how other files that people keep graphs in start, and what to do with each.
var foreign = [][2]string{
	{"\x89LINEVEC", "a file saved by linevec; Graph.load or LINE.load opens it"},
	{"PAR1\x15", "a Parquet file; " + loadFrame},
	{"ARROW1\x00", "an Arrow file; " + loadFrame},
	{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or " + loadFrame},
	{"<?xml ", "XML, such as GraphML or GEXF; " + loadNetworkx},
	{"graph [\n", "GML; " + loadNetworkx},
	{"*Vertices ", "a Pajek file; " + loadNetworkx},
	{"*vertices ", "a Pajek file; " + loadNetworkx},
	{`{"`, "JSON; " + loadFrame},
	{`[{"`, "JSON; " + loadFrame},
}

// checkForeign names the format of a file that is not one of ours.
func checkForeign(text []byte) error {
	for _, f := range foreign {
		if start := f[0]; len(text) >= len(start) && string(text[:len(start)]) == start {
			return errors.New("this is " + f[1])
		}
	}
	return nil
}

// isBracketed recognises a row that is a printed tuple or list, such as "(1, 2)".
func isBracketed(r row) bool {
	first, last := r.fields[0], r.fields[len(r.fields)-1]
	return strings.IndexAny(first, "([") == 0 && !strings.ContainsAny(first, ")]") &&
		strings.ContainsAny(last, ")]") && !strings.ContainsAny(last, "([")
}
