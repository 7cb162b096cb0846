package line

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"time"

	"linevec/golib/checkpoint"
	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/train"
)

// Checkpoint makes a fit keep its progress in a file, and resume from it with the same result as
// an unbroken fit. The file stays afterwards, holding the finished state.
type Checkpoint struct {
	Path    string // "" for none
	AnySeed bool   // take the seed from the file, if there is one
}

// A fit saves before it could lose more than both of these.
var (
	mostTimeLost  = 25 * time.Second
	mostShareLost = 1.0 / 20
)

// saved is the header of a checkpoint.
type saved struct {
	Options  Options
	Input    string // a hash of the graph, and of the vectors that a warm start began with
	Schedule int
	State    train.State
}

// resume loads the checkpoint if there is one, and has the plan keep it up to date.
func (f *fit) resume(ctx context.Context, plan *train.Plan) error {
	path := f.Checkpoint.Path
	input, err := f.digest(ctx)
	if err != nil {
		return err
	}
	var found saved
	err = checkpoint.Read(ctx, path, &found, func() error {
		if f.Checkpoint.AnySeed {
			f.Seed = found.Options.Seed
		}
		if cause := f.mismatch(found, input); cause != "" {
			return fmt.Errorf("the checkpoint %s is of %s: delete it, or choose another path", path, cause)
		}
		return nil
	}, f.Vertex, f.Context)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := checkpoint.Probe(path); err != nil {
		return err
	}

	plan.From = found.State
	safe, safeAt, lastAt := plan.From.Round, time.Now(), time.Now()
	var writing time.Duration
	plan.AfterRound = func(state train.State, rounds int) error {
		// Suppose that the next round, and the write after it, are as long as the last.
		atRisk := time.Since(safeAt) + time.Since(lastAt) + writing
		if state.Round == rounds || atRisk > mostTimeLost && float64(state.Round+1-safe) > mostShareLost*float64(rounds) {
			began := time.Now()
			if err := checkpoint.Write(ctx, path, saved{f.Options, input, train.Schedule, state}, f.Vertex, f.Context); err != nil {
				return err
			}
			safe, safeAt, writing = state.Round, time.Now(), time.Since(began)
		}
		lastAt = time.Now()
		return nil
	}
	return nil
}

func (f *fit) mismatch(found saved, input string) string {
	switch {
	case found.Input != input && (f.Warm || found.Options.Warm):
		return "another graph, or another start than this warm one"
	case found.Input != input:
		return "another graph"
	}
	if found.Schedule != train.Schedule {
		return "another version of linevec's training schedule"
	}
	if was := found.Options.Kernel; was != f.Kernel {
		return fmt.Sprintf("a fit with another kernel (LINEVEC_KERNEL=%s resumes it)", was)
	}
	was, now := reflect.ValueOf(found.Options), reflect.ValueOf(f.Options)
	for i := range was.NumField() {
		if !was.Field(i).Equal(now.Field(i)) {
			return fmt.Sprintf("other settings (%s was %v, and is now %v)", was.Type().Field(i).Name, was.Field(i), now.Field(i))
		}
	}
	return ""
}

func (f *fit) digest(ctx context.Context) (string, error) {
	g := f.graph
	parts := [][]byte{fmt.Append(nil, g.Directed, g.Left), mem.Bytes(g.Offsets), mem.Bytes(g.Targets), mem.Bytes(g.Weights)}
	if f.Warm {
		parts = append(parts, mem.Bytes(f.Vertex), mem.Bytes(f.Context))
	}
	var d graph.Digest
	for _, part := range parts {
		if err := d.Add(ctx, part); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(d[:]), nil
}
