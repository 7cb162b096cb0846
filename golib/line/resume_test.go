package line

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"linevec/golib/format/checkpoint"
	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
)

func TestCheckpointsResumeToTheSameBits(t *testing.T) {
	defer func(was time.Duration) { mostTimeLost = was }(mostTimeLost)
	mostTimeLost = 0
	g, path := graphOf(t, 500, true, randomEnds(500, 2000)...), filepath.Join(t.TempDir(), "state")
	o := Defaults()
	o.Dim, o.Samples, o.Seed = 8, 150_000, 7
	want := mustFit(t, g, o)

	// resume trains until the given share is done, and returns the share at its first report.
	resume := func(g *graph.Graph, o Options, until float64) (m *Model, began float64, err error) {
		o.Samples = 0
		m = mustFit(t, g, o)
		m.Samples, m.Rate, m.Checkpoint = want.Samples, want.Rate, Checkpoint{path, o.Seed == 0}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err = m.Train(par.WithProgress(ctx, func(p par.Progress) {
			done := float64(p.Done) / float64(p.Total)
			if began == 0 {
				began = done
			}
			if done >= until {
				cancel()
			}
		}), g)
		return m, began, err
	}
	if _, _, err := resume(g, o, 0.5); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	unseeded := o
	unseeded.Seed = 0
	for _, o := range []Options{unseeded, o} { // the second finds the finished state
		got, began, err := resume(g, o, 2)
		if err != nil || got.Seed != 7 || !slices.Equal(got.Embedding, want.Embedding) || !slices.Equal(got.Loss, want.Loss) {
			t.Fatalf("resuming gave other bits, or %v", err)
		}
		if o.Seed == 0 && began < 0.45 || o.Seed != 0 && began != 0 {
			t.Errorf("training resumed at %.2f", began)
		}
	}

	refused := func(g *graph.Graph, o Options, word string) {
		t.Helper()
		before, _ := os.ReadFile(path)
		_, _, err := resume(g, o, 2)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), word) || !slices.Equal(before, after) {
			t.Errorf("want the file untouched and an error with %q, got %v", word, err)
		}
	}
	other := o
	other.Negative = 4
	refused(g, other, "negative was 5")
	other = o
	other.Order = Second
	refused(g, other, "order was both, and is now 2")
	refused(graphOf(t, 500, true, randomEnds(500, 1999)...), o, "another graph")
	whole, _ := os.ReadFile(path)
	for word, spoilt := range map[string][]byte{
		"truncated":        whole[:len(whole)/2],
		"checksum":         slices.Concat(whole[:len(whole)-20], []byte{^whole[len(whole)-20]}, whole[len(whole)-19:]),
		"newer":            slices.Concat(whole[:24], []byte{3}, whole[25:]),
		"not a checkpoint": []byte("a,b\n"),
	} {
		if err := os.WriteFile(path, spoilt, 0o600); err != nil {
			t.Fatal(err)
		}
		refused(g, o, word)
	}
}

func TestAFailedWriteWarnsOnceAndTheFitFinishes(t *testing.T) {
	defer func(span time.Duration, share float64) { mostTimeLost, mostShareLost = span, share }(mostTimeLost, mostShareLost)
	mostTimeLost, mostShareLost = 0, 0
	g, folder, o := graphOf(t, 100, true, randomEnds(100, 200)...), t.TempDir(), Defaults()
	o.Dim, o.Samples = 8, 2000
	want, got := mustFit(t, g, o), mustFit(t, g, o)
	clear(got.Embedding)
	got.Checkpoint.Path = filepath.Join(folder, "state")
	var warnings []error
	ctx := par.WithWarnings(t.Context(), func(err error) { warnings = append(warnings, err) })
	err := got.Train(par.WithProgress(ctx, func(par.Progress) { _ = os.RemoveAll(folder) }), g)
	if err != nil || !slices.Equal(got.Embedding, want.Embedding) || len(warnings) != 1 || !errors.Is(warnings[0], os.ErrNotExist) {
		t.Errorf("want the same bits and one warning, got the error %v and the warnings %v", err, warnings)
	}
}

// untilChanged is cancelled once the file's header is no longer the given one.
type untilChanged struct {
	context.Context
	path, header string
}

func headerOf(path string) string {
	var header jsontext.Value
	_ = checkpoint.Read(context.Background(), path, &header, nil)
	return string(header)
}

func (u untilChanged) Err() error {
	if now := headerOf(u.path); now != u.header && !strings.Contains(now, `"Smoothed":0`) {
		return context.Canceled
	}
	return nil
}

func TestSmoothingResumesAfterEveryPass(t *testing.T) {
	defer func(span time.Duration, share float64) { mostTimeLost, mostShareLost = span, share }(mostTimeLost, mostShareLost)
	mostTimeLost, mostShareLost = 0, 0
	g := graphOf(t, 100, true, randomEnds(100, 200)...) // with sinks, which training leaves idle
	for _, passes := range [][2]int{{3, 2}, {0, 2}, {2, 0}} {
		o, path := Defaults(), filepath.Join(t.TempDir(), "state")
		o.Dim, o.Samples, o.Seed, o.Smoothing = 8, 2000, 7, passes
		want, stops := mustFit(t, g, o), 0
		for ; stops < 10; stops++ {
			other := o
			other.Seed++
			m := mustFit(t, g, other)
			m.Seed, m.Checkpoint.Path = o.Seed, path
			for i := range m.Embedding {
				m.Embedding[i] = 12345
			}
			err := m.Train(untilChanged{t.Context(), path, headerOf(path)}, g)
			if whole, _ := os.ReadFile(path); bytes.Contains(whole, mem.Bytes([]float32{12345, 12345})) {
				t.Fatal("the checkpoint holds uninitialised memory")
			}
			if err == nil {
				if !reflect.DeepEqual([]any{m.Embedding, m.Vertex, m.Context, m.Whitening, m.Loss}, []any{want.Embedding, want.Vertex, want.Context, want.Whitening, want.Loss}) {
					t.Errorf("resuming %v passes gave other bits", passes)
				}
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
		}
		if stops != passes[0]+passes[1] {
			t.Errorf("%v passes took %d resumptions", passes, stops)
		}
	}
}
