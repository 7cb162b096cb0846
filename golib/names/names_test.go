package names

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func FuzzParseInt(f *testing.F) {
	for text := range strings.SplitSeq("|0|-0|007|7|+7|-7|1e3|12345678|123456789|1234567:|1/|1\xff|-|9223372036854775807|"+
		"9223372036854775808|-9223372036854775808|-9223372036854775809|18446744073709551617", "|") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseInt(text, 10, 64)
		canonical := err == nil && strconv.FormatInt(want, 10) == text
		padded := []byte(text + "1234567890123456")[:len(text)]
		for _, id := range [][]byte{padded, slices.Clip(padded)} {
			if got, ok := ParseInt(id); ok != canonical || ok && got != want {
				t.Errorf("ParseInt(%q) = %d, %v", text, got, ok)
			}
		}
	})
}

// Ids of every form are looked up while others are added, and must be numbered as a map would.
func TestTableAgreesWithMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	forms := []string{"%d", "-%d", "%d000000000", "0%d", "n%d", "vertex%d", "a longer vertex %d", "é%d"}
	var table Table
	var order []string
	rows := map[string]int32{}
	var wg sync.WaitGroup
	var previous *Batch
	var want []int32
	for round := range 101 {
		batch, next := &Batch{}, []int32(nil)
		for range 2000 {
			id := fmt.Sprintf(forms[r.IntN(len(forms))], r.IntN(1<<r.IntN(18)))
			if _, ok := rows[id]; !ok && round < 100 {
				rows[id], order = int32(len(order)), append(order, id)
			}
			batch.Append(slices.Clip([]byte(id)))
			batch.Append(nil)
			next = append(next, rows[id], -1)
		}
		wg.Go(func() { table.Find(batch) })
		if previous != nil {
			if err := table.Add(t.Context(), previous); err != nil || !slices.Equal(previous.Rows, want) {
				t.Fatalf("round %d: wrong rows, or %v", round, err)
			}
		}
		wg.Wait()
		previous, want = batch, next
	}
	ids, err := List(t.Context(), &table)
	if err != nil || len(ids.Ends) != len(order) {
		t.Fatal(len(ids.Ends), err)
	}
	for v, id := range order {
		if ids.At(v) != id {
			t.Fatalf("id %d is %q, want %q", v, ids.At(v), id)
		}
	}
}

func TestEqualHashesStayApart(t *testing.T) {
	var table Table
	var batch Batch
	batch.Append([]byte("the first long id"))
	batch.Append([]byte("the other long id"))
	batch.keys[1].tail = batch.keys[0].tail
	for range 2 {
		table.Find(&batch)
		if err := table.Add(t.Context(), &batch); err != nil || !slices.Equal(batch.Rows, []int32{0, 1}) {
			t.Fatal(batch.Rows, err)
		}
	}
}
