package edgelist

import (
	"context"

	"linevec/golib/format/stream"
)

// Table is how the text of a table is laid out.
type Table struct {
	Header    []string `json:"header"`    // nil if there is none
	Delimiter string   `json:"delimiter"` // " " is any run of spaces and tabs
	Above     int64    `json:"above"`     // the lines before the first row, the header among them
}

// Peek reads only the top of a file, for a caller that needs other columns than an edge has.
// Of the options, it heeds Header, Delimiter and Encoding.
func Peek(ctx context.Context, path string, o Options) (Table, error) {
	o = Options{
		Format: EdgeList, Header: o.Header, Delimiter: o.Delimiter, Encoding: o.Encoding,
		Source: Column{Number: 1}, Target: Column{Number: 2}, Unweighted: true, Bipartite: Yes,
	}
	if err := o.check(); err != nil {
		return Table{}, err
	}
	blocks, err := stream.OpenEncoded(ctx, path, "\n\r", o.Encoding)
	if err != nil {
		return Table{}, stream.InFile(path, err)
	}
	defer blocks.Close()
	l, err := detect(blocks, path, "", o)
	if err != nil {
		return Table{}, stream.InFile(path, err)
	}
	return Table{Header: l.header, Delimiter: delimiterText(l.delimiter), Above: l.firstLine - 1}, nil
}
