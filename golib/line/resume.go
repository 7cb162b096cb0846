package line

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"time"

	"linevec/golib/format/checkpoint"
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
	Smoothed int // passes, over both orders. From the first, the embedding is saved too
}

// keeper writes a fit's checkpoints.
type keeper struct {
	*Model
	saved
	began, safeAt, lastAt time.Time
	writing               time.Duration
}

// resume loads the checkpoint if there is one, and has the plan keep it up to date.
func (f *fit) resume(ctx context.Context, plan *train.Plan) error {
	path, k := f.Checkpoint.Path, &keeper{Model: f.Model}
	input, err := f.digest(ctx)
	if err != nil {
		return err
	}
	err = checkpoint.Read(ctx, path, &k.saved, func() ([][]float32, error) {
		if f.Checkpoint.AnySeed {
			f.Seed = k.saved.Options.Seed
		}
		if cause := f.mismatch(k.saved, input); cause != "" {
			return nil, fmt.Errorf("the checkpoint %s is of %s: delete it, or choose another path", path, cause)
		}
		return k.matrices(), nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := checkpoint.Probe(path); err != nil {
		return err
	}
	k.saved.Options, k.Input, k.Schedule = f.Options, input, train.Schedule
	k.saved.Options.Kernel = f.kernel.Name()
	k.began, k.safeAt, k.lastAt = time.Now(), time.Now(), time.Now()
	f.keeper, f.smoothed = k, k.Smoothed

	plan.From = k.State
	plan.AfterRound = func(state train.State, rounds int) error {
		many := float64(state.Round+1-k.State.Round) > mostShareLost*float64(rounds)
		if k.atRisk() > mostTimeLost && many || state.Round == rounds {
			k.State = state
			return k.write(ctx)
		}
		return nil
	}
	return nil
}

// afterPass is called after each pass of smoothing, whose result is in rows and belongs in home.
func (k *keeper) afterPass(ctx context.Context, passes int, rows, home train.Matrix) error {
	if risk := k.atRisk(); risk <= mostTimeLost || risk.Seconds() <= mostShareLost*time.Since(k.began).Seconds() {
		return nil
	}
	if err := copyRows(ctx, home, rows, k.Len()); err != nil {
		return err
	}
	k.Smoothed = passes
	return k.write(ctx)
}

// atRisk ends a step. It is the time that a kill could lose by the end of the next, supposing
// that the step and the write after it are as long as the last.
func (k *keeper) atRisk() time.Duration {
	step := time.Since(k.lastAt)
	k.lastAt = time.Now()
	return time.Since(k.safeAt) + step + k.writing
}

func (k *keeper) write(ctx context.Context) error {
	began := time.Now()
	err := checkpoint.Write(ctx, k.Checkpoint.Path, k.saved, k.matrices()...)
	k.safeAt, k.lastAt, k.writing = time.Now(), time.Now(), time.Since(began)
	return err
}

func (k *keeper) matrices() [][]float32 {
	if k.Smoothed > 0 {
		return [][]float32{k.Vertex, k.Context, k.Embedding}
	}
	return [][]float32{k.Vertex, k.Context}
}

// parameterNames are what users call the Options, where that is more than a change of case.
var parameterNames = map[string]string{
	"Dim": "n_components", "Samples": "n_edge_samples", "Sharing": "negative_sharing",
	"Rate": "learning_rate", "Warm": "warm_start", "Seed": "random_state",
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
	if was := found.Options.Kernel; was != f.kernel.Name() {
		return fmt.Sprintf("a fit with another kernel (LINEVEC_KERNEL=%s resumes it)", was)
	}
	was, now := reflect.ValueOf(found.Options), reflect.ValueOf(f.Options)
	for i := range was.NumField() {
		if field := was.Type().Field(i).Name; field != "Kernel" && !was.Field(i).Equal(now.Field(i)) {
			name := cmp.Or(parameterNames[field], strings.ToLower(field))
			return fmt.Sprintf("other settings (%s was %v, and is now %v)", name, was.Field(i), now.Field(i))
		}
	}
	return ""
}

func (f *fit) digest(ctx context.Context) (string, error) {
	g := f.graph
	_, target := g.Ends()
	parts := [][]byte{fmt.Append(nil, g.Directed, target.Lo), mem.Bytes(g.Offsets), mem.Bytes(g.Targets), mem.Bytes(g.Weights)}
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
