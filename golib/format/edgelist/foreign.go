package edgelist

import (
	"errors"
	"regexp"
	"strings"
)

const (
	loadFrame    = "load it with pandas or polars, and pass its columns to Graph.from_edges"
	loadNetworkx = "load it with networkx, and pass that to Graph.from_networkx"
)

// foreign lists how other files that people keep graphs in start, and what to do with each.
var foreign = []struct {
	start func() *regexp.Regexp
	what  string
}{
	{pattern(`\A\x{FFFD}LINEVEC`), "a file saved by linevec; Graph.load or LINE.load opens it"},
	{pattern(`\APAR1\x15`), "a Parquet file, which Python and the command line read from a plain file, and not compressed, from a pipe or beside text"},
	{pattern(`\AARROW1\x00`), "an Arrow file; " + loadFrame},
	{pattern(`\APK\x03\x04`), "a zip archive or a spreadsheet; unpack it, or " + loadFrame},
	{pattern(`\A\s*<(\?xml|graphml|gexf)[\s>]`), "XML, such as GraphML or GEXF; " + loadNetworkx},
	{pattern(`\A\s*((Creator|Version|#).*\s+)*graph\s*\[`), `GML; read it with Graph.from_networkx(networkx.read_gml(path, label="id"))`},
	{pattern(`\A\s*(strict )?(di)?graph( \S+)?\s*\{\s`), "Graphviz's DOT; " + loadNetworkx},
	{pattern(`\A\s*(%.*\s+)*\*(?i:vertices|network)\s`), "a Pajek file; " + loadNetworkx},
	{pattern(`\A\s*(\[\s*)?\{\s*"[^"]*"\s*:`), "JSON; " + loadFrame},
}

// checkForeign names the format of a file that is not one of ours.
func checkForeign(text []byte) error {
	for _, f := range foreign {
		if f.start().Match(text[:min(len(text), 4096)]) {
			return errors.New("this is " + f.what)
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
