package mem

import (
	"errors"
	"math"
	"strings"
	"testing"
)

func TestMake(t *testing.T) {
	for _, n := range []int{0, 1, large} {
		if s, err := Make[int32]("a table", n); err != nil || len(s) != n {
			t.Errorf("Make(%d) gave %d items and %v", n, len(s), err)
		}
	}
	if _, err := Make[int32]("a table", -1); err == nil {
		t.Error("a negative length was accepted")
	}
}

func TestTooLarge(t *testing.T) {
	_, huge := Make[byte]("a table", 1<<50)
	_, overflowing := Make[[1024]byte]("a table", math.MaxInt)
	for _, err := range []error{huge, overflowing, Check("a table", math.Inf(1))} {
		e, ok := errors.AsType[*Error](err)
		if !ok || e.Need <= e.Available || !strings.Contains(e.Error(), "a table") {
			t.Errorf("got %v, want an *Error that names the table", err)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for b.Loop() {
		if err := Check("a table", large); err != nil {
			b.Fatal(err)
		}
	}
}
