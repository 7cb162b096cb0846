package line

import (
	"context"
	"slices"
	"strings"

	"linevec/golib/graph"
)

// A fit is a list of stages over shards. A shard is some of the vertices with their rows of every
// array, and a block is the edges from one shard to another. One machine has one shard, whose one
// block is the graph. A cluster runs the very same stages on many.

// Kind says how a stage runs over the shards.
type Kind string

const (
	Local     Kind = "local"     // Run on each shard
	Reduction Kind = "reduction" // the same, and then every shard gets the total of the array Sums
	Sweep     Kind = "sweep"     // Visit every block, in an order that does not vary
	Training  Kind = "training"  // Run on each shard; package shard then trains many shards together
)

// Stage is one step of a fit. It may use only the arrays that it names, which are those of
// Shard.Arrays. An array is all zeros until it is first written.
type Stage struct {
	Name          string
	Kind          Kind
	Reads, Writes []string
	Frees         []string // the arrays that neither a later stage nor the model needs
	Sums          string   // of a Reduction
	Undirected    bool     // whether its blocks are of the edges without their direction

	// While names an array. Adjacent stages that name the same one form a loop, which goes round
	// for as long as all of its values are above zero.
	While string

	Run func(ctx context.Context, s *Shard) error `json:"-"`
	// Visit may write to either shard, and they may be one.
	Visit func(ctx context.Context, from, to *Shard, block *graph.Graph) error `json:"-"`

	savedAt int // a checkpoint with so many passes of smoothing holds the result; 0 if none does
}

// Stages lists the stages of a fit with resolved options.
func (o Options) Stages(cut Cut) []Stage {
	return freeing(slices.Concat(o.weighing(cut), o.training(cut), o.fillingIdle(cut), o.finishing(cut)))
}

// freeing fills in each stage's Frees.
func freeing(stages []Stage, results ...string) []Stage {
	needed := append(strings.Fields(modelArrays), results...)
	for i, stage := range slices.Backward(stages) {
		for _, name := range slices.Concat(stage.Reads, stage.Writes) {
			if !slices.Contains(needed, name) {
				needed, stages[i].Frees = append(needed, name), append(stages[i].Frees, name)
			}
		}
	}
	return stages
}

// The constructors take lists of arrays as names with spaces between.

func local(name, reads, writes string, run func(context.Context, *Shard) error) Stage {
	return Stage{Name: name, Kind: Local, Reads: strings.Fields(reads), Writes: strings.Fields(writes), Run: run}
}

// reduction sums the first of the arrays that it writes.
func reduction(name, reads, writes string, run func(context.Context, *Shard) error) Stage {
	stage := local(name, reads, writes, run)
	stage.Kind, stage.Sums = Reduction, stage.Writes[0]
	return stage
}

func sweep(name, reads, writes string, visit func(ctx context.Context, from, to *Shard, block *graph.Graph) error) Stage {
	stage := local(name, reads, writes, nil)
	stage.Kind, stage.Visit = Sweep, visit
	return stage
}

func (s Stage) undirected() Stage          { s.Undirected = true; return s }
func (s Stage) while(array string) Stage   { s.While = array; return s }
func (s Stage) savedWith(passes int) Stage { s.savedAt = passes; return s }

// runWhole runs stages on a shard that is the whole graph.
func (s *Shard) runWhole(ctx context.Context, stages []Stage) error {
	arrays := s.Arrays()
	for len(stages) > 0 {
		n, while := 1, stages[0].While
		for while != "" && n < len(stages) && stages[n].While == while {
			n++
		}
		saved := stages[0].savedAt > 0 && stages[0].savedAt <= s.smoothed
		for again := !saved; again && (while == "" || arrays[while].positive()); again = while != "" {
			for _, stage := range stages[:n] {
				if err := s.runStage(ctx, stage, arrays); err != nil {
					return err
				}
			}
		}
		for _, stage := range stages[:n] {
			for _, name := range stage.Frees {
				arrays[name].free()
			}
		}
		stages = stages[n:]
	}
	return nil
}

func (s *Shard) runStage(ctx context.Context, stage Stage, arrays map[string]Array) error {
	for _, name := range slices.Concat(stage.Reads, stage.Writes) {
		if err := arrays[name].allocate(); err != nil {
			return err
		}
	}
	if stage.Run != nil {
		return stage.Run(ctx, s)
	}
	g, err := s.edges(ctx, stage.Undirected)
	if err != nil {
		return err
	}
	return stage.Visit(ctx, s, s, g)
}
