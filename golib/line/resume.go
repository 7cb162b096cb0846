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
	"linevec/golib/format/container"
	"linevec/golib/format/outfile"
	"linevec/golib/graph"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/train"
)

// Checkpoint makes a fit keep its progress in a file, and resume from it with the same result as
// an unbroken fit. The file stays afterwards, holding the finished state. A write that fails is a
// warning (par.WithWarnings), and the fit goes on.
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
	State    train.State
	Smoothed int // passes, over both orders. From the first, the embedding is saved too
}

// Resuming replaces each Auto by the value in the checkpoint at path, if there is one. A fit then
// finishes under the settings that it began with, even where the defaults have changed since.
func (o Options) Resuming(ctx context.Context, path string) Options {
	var found saved
	if checkpoint.Read(ctx, path, &found, nil) != nil || found.Options.check(false) != nil {
		return o // resuming will say what is wrong
	}
	if found.State.Rounds == 0 {
		o.Balance = false // version 1 was written before there was a choice
	}
	for _, p := range parameters {
		recorded := p.places(&found.Options)
		for i, place := range p.places(&o) {
			if p.auto && number(place) == Auto {
				place.Set(recorded[i])
			}
		}
	}
	return o
}

// checkpointer writes a fit's checkpoints.
type checkpointer struct {
	*Model
	saved
	began, safeAt, lastAt time.Time
	writing               time.Duration
	warned                bool
}

// resume loads the checkpoint if there is one, and has the plan keep it up to date.
func (s *Shard) resume(ctx context.Context, plan *train.Plan, objectives []train.Objective) error {
	path, c := s.Checkpoint.Path, &checkpointer{Model: s.Model}
	input, err := s.digest(ctx)
	if err != nil {
		return err
	}
	err = checkpoint.Read(ctx, path, &c.saved, func() ([]container.Array, error) {
		if s.Checkpoint.AnySeed {
			s.Seed = c.saved.Options.Seed
		}
		if cause := s.mismatch(c.saved, input); cause != "" {
			return nil, fmt.Errorf("the checkpoint %s is of %s: delete it, or choose another path", path, cause)
		}
		if c.State.Rounds > 0 {
			for range objectives {
				c.State.Order = append(c.State.Order, make([]int32, s.Len()))
			}
		}
		return c.arrays(), nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = outfile.Check(path) // with no progress to lose, a path that cannot work is bad input
	}
	if err != nil {
		return err
	}
	outfile.Sweep(path)
	c.saved.Options, c.Input = s.Options, input
	c.saved.Options.Kernel = s.kernel.Name()
	c.began, c.safeAt, c.lastAt = time.Now(), time.Now(), time.Now()
	s.checkpointer, s.smoothed = c, c.Smoothed

	plan.From, plan.Seed = c.State, s.Seed
	if c.State.Round > 0 && c.State.Rounds == 0 && c.Smoothed == 0 { // a file of version 1
		if err := plan.RecoverOrder(ctx, s.whole, objectives); err != nil {
			return err
		}
	}
	savedShare := float64(plan.From.Round) / float64(max(plan.From.Rounds, 1))
	plan.AfterRound = func(state train.State) error {
		many := float64(state.Round+1)/float64(state.Rounds)-savedShare > mostShareLost
		if c.atRisk() > mostTimeLost && many || state.Round == state.Rounds {
			savedShare = float64(state.Round) / float64(state.Rounds)
			c.State = state
			return c.write(ctx)
		}
		return nil
	}
	return nil
}

// afterPass is called after each pass of smoothing.
func (c *checkpointer) afterPass(ctx context.Context, passes int) error {
	if risk := c.atRisk(); risk <= mostTimeLost || risk.Seconds() <= mostShareLost*time.Since(c.began).Seconds() {
		return nil
	}
	c.Smoothed = passes
	return c.write(ctx)
}

// atRisk ends a step. It is the time that a kill could lose by the end of the next, supposing
// that the step and the write after it are as long as the last.
func (c *checkpointer) atRisk() time.Duration {
	step := time.Since(c.lastAt)
	c.lastAt = time.Now()
	return time.Since(c.safeAt) + step + c.writing
}

func (c *checkpointer) write(ctx context.Context) error {
	began := time.Now()
	err := checkpoint.Write(ctx, c.Checkpoint.Path, c.saved, c.arrays()...)
	c.safeAt, c.lastAt, c.writing = time.Now(), time.Now(), time.Since(began)
	if err != nil && ctx.Err() == nil && !c.warned {
		c.warned = true
		par.Warn(ctx, fmt.Errorf("the checkpoint could not be saved, and the fit goes on: %w", err))
	}
	return ctx.Err()
}

// arrays is what a checkpoint holds, in the order of version 1.
func (c *checkpointer) arrays() []container.Array {
	arrays := []container.Array{container.Of("vertex", c.Vertex), container.Of("context", c.Context)}
	if c.Smoothed > 0 {
		arrays = append(arrays, container.Of("embedding", c.Embedding))
	}
	for i, order := range c.State.Order {
		arrays = append(arrays, container.Of(fmt.Sprint("order", i), order))
	}
	return arrays
}

// parameterNames are what users call the Options, where that is more than a change of case.
var parameterNames = map[string]string{
	"Dim": "n_components", "Samples": "n_edge_samples", "Sharing": "negative_sharing",
	"Rate": "learning_rate", "Warm": "warm_start", "Seed": "random_state",
}

func (s *Shard) mismatch(found saved, input string) string {
	switch {
	case found.Input != input && (s.Warm || found.Options.Warm):
		return "another graph, or another start than this warm one"
	case found.Input != input:
		return "another graph"
	}
	if was := found.Options.Kernel; was != s.kernel.Name() {
		return fmt.Sprintf("a fit with another kernel (LINEVEC_KERNEL=%s resumes it)", was)
	}
	was, now := reflect.ValueOf(found.Options), reflect.ValueOf(s.Options)
	for i := range was.NumField() {
		if field := was.Type().Field(i).Name; field != "Kernel" && !was.Field(i).Equal(now.Field(i)) {
			name := cmp.Or(parameterNames[field], strings.ToLower(field))
			return fmt.Sprintf("other settings (%s was %v, and is now %v)", name, was.Field(i), now.Field(i))
		}
	}
	return ""
}

func (s *Shard) digest(ctx context.Context) (string, error) {
	g := s.whole
	_, target := g.Ends()
	parts := [][]byte{fmt.Append(nil, g.Directed, target.Lo), mem.Bytes(g.Offsets), mem.Bytes(g.Targets), mem.Bytes(g.Weights)}
	if s.Warm {
		parts = append(parts, mem.Bytes(s.Vertex), mem.Bytes(s.Context))
	}
	var d graph.Digest
	for _, part := range parts {
		if err := d.Add(ctx, part); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(d[:]), nil
}
