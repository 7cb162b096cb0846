package option

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
)

func TestMentionsSurviveWrappingAndSpareTheUsersText(t *testing.T) {
	call := Call{"a.csv", Settings{{"source", 0}, {"header", true}, {"delimiter", "\t"}}}
	inner := Errorf("got %q (%w); pass %v or %v", "weight=None", io.EOF, Setting{"weight", nil}, call)
	err := fmt.Errorf("é: %w", errors.Join(io.EOF, Errorf("%v or %v: %w", Name("depth"), Setting{"side", Any}, inner)))
	var got []string
	for _, m := range Mentions(err) {
		got = append(got, err.Error()[m.Start-1:m.End])
	}
	want := []string{"\ndepth", " side=", " weight=None", ` Graph.read("a.csv", source=0, header=True, delimiter="\t")`}
	if !slices.Equal(got, want) || !errors.Is(err, io.EOF) {
		t.Errorf("got %q from %q", got, err)
	}
}
