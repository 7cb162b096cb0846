package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/par"
	"linevec/golib/sample"
)

func plan(samples int64, sharing int) Plan {
	return Plan{Samples: samples, Negative: 5, Sharing: sharing, Seed: 1, Kernel: kernel.Available()[0]}
}

// objective has the paper's settings.
func objective(g *graph.Graph, order, dim int) Objective {
	matrix := func() Matrix {
		data, _ := mem.Make[float32]("", g.Len()*dim)
		return Matrix{Data: data, Stride: dim, Dim: dim}
	}
	o := Objective{Graph: g, U: matrix(), Depth: 1, Rate: 0.025}
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range o.U.Data {
		o.U.Data[i] = (rng.Float32() - 0.5) / float32(dim)
	}
	if o.C = o.U; order == 2 {
		o.C = matrix()
		clear(o.C.Data)
	}
	o.Source, o.Noise, _ = sample.Degrees(context.Background(), g)
	for v, degree := range o.Noise {
		o.Noise[v] = sample.Noise(degree)
	}
	return o
}

func walkerOf(t testing.TB, o Objective) *sample.Walker {
	walker, err := sample.NewWalker(t.Context(), o.Graph, nil)
	if err != nil {
		t.Fatal(err)
	}
	return walker
}

// complete is a directed graph with every edge, of uneven weights and degrees.
func complete(n int) *graph.Graph {
	rng := rand.New(rand.NewPCG(5, 6))
	g := &graph.Graph{Offsets: []int64{0}, Directed: true}
	for i := range n {
		for j := range n {
			g.Targets = append(g.Targets, int32(j))
			g.Weights = append(g.Weights, float32((1+i%3)*(1+j%4))*(1+7*rng.Float32()))
		}
		g.Offsets = append(g.Offsets, int64(len(g.Targets)))
	}
	return g
}

// With enough columns, c_j·u_i is best at log(w_ij / (d_i·K·P_n(j))). Parts must not bias that.
func TestSecondOrderReachesItsLogRatios(t *testing.T) {
	const n = 16
	g := complete(n)
	for _, parts := range []int{1, 2, 4} {
		for _, sharing := range []int{1, 16} {
			o, p := objective(g, 2, 2*n), plan(1_500_000, sharing)
			p.parts = parts
			if _, err := Run(t.Context(), p, o); err != nil {
				t.Fatal(err)
			}
			bias, square := 0.0, 0.0
			for e, w := range g.Weights {
				i, j := e/n, e%n
				miss := -math.Log(float64(w) / o.Source[i] / (5 * o.Noise[j] / sum(o.Noise)))
				for k, x := range o.U.Row(i) {
					miss += float64(x * o.C.Row(j)[k])
				}
				bias, square = bias+miss/(n*n), square+miss*miss/(n*n)
			}
			// The log-ratios themselves have a spread of 0.55.
			if math.Abs(bias) > 0.03 || math.Sqrt(square) > 0.1 {
				t.Errorf("%d parts, sharing %d: off by %.3f on average, %.3f RMS", parts, sharing, bias, math.Sqrt(square))
			}
		}
	}
}

// Each source must meet every vertex as a negative in proportion to its noise weight, whatever
// tiles the two are in, even when all its edges lead to one tile.
func TestNegativesAreUnbiased(t *testing.T) {
	const n, rounds = 24, 20_000
	g := &graph.Graph{Offsets: []int64{0}, Directed: true}
	for v := range n {
		g.Targets, g.Offsets = append(g.Targets, int32(v*v%n)), append(g.Offsets, int64(v+1))
	}
	o, p := objective(g, 2, 1), plan(rounds*4*n, 4)
	p.parts = 4
	tr, err := newTrainer(t.Context(), o, walkerOf(t, o), p, rounds, 1)
	if err != nil {
		t.Fatal(err)
	}
	var met [n][n]float64
	var s stretch
	for round := range rounds {
		tr.deal(round)
		for part := range p.parts {
			if err := tr.draw(t.Context(), tr.worker(0), round, part); err != nil {
				t.Fatal(err)
			}
		}
		for c := range p.parts {
			for batcher := tr.newBatcher(round, c); batcher.fill(&s); {
				pairs := s.pairs
				for i, b := range s.batches {
					for _, pair := range pairs[:b.size] {
						for _, negative := range s.negatives[5*i:][:5] {
							met[tr.vertex[pair.Source]][tr.vertex[negative]] += float64(b.push / b.pull)
						}
					}
					pairs = pairs[b.size:]
				}
			}
		}
	}
	for i := range n {
		for j := range n {
			if want := rounds * 4 * 5 * o.Noise[j] / sum(o.Noise); math.Abs(met[i][j]/want-1) > 0.12 {
				t.Fatalf("%d met %d as a negative %.0f times, want %.0f", i, j, met[i][j], want)
			}
		}
	}
}

func TestSamplesFollowWeightsAndDepth(t *testing.T) {
	// 0 → 1 (3), 0 → 2 (1), 1 → 2 (4). Vertex 2 is a dead end, where a walk starts again.
	g := &graph.Graph{Offsets: []int64{0, 2, 3, 3}, Targets: []int32{1, 2, 2}, Weights: []float32{3, 1, 4}, Directed: true}
	for depth, want := range map[int]map[[2]int32]float64{
		1: {{0, 1}: 3. / 8, {0, 2}: 1. / 8, {1, 2}: 4. / 8},
		2: {{0, 1}: (3./4 + 3./16) / 4, {0, 2}: (1./4 + 13./16) / 4, {1, 2}: 1. / 2},
	} {
		const samples = 200_000
		o := objective(g, 2, 1)
		o.Depth = depth
		tr, err := newTrainer(t.Context(), o, walkerOf(t, o), plan(samples, 1), 1, 1)
		if err != nil {
			t.Fatal(err)
		}
		tr.deal(0)
		if err := tr.draw(t.Context(), tr.worker(0), 0, 0); err != nil {
			t.Fatal(err)
		}
		got := map[[2]int32]float64{}
		for _, p := range slices.Concat(tr.pools[0].bucket(0, 0), tr.pools[0].bucket(0, 1)) {
			got[[2]int32{tr.vertex[p.Source], tr.vertex[p.Target]}] += 1. / samples
		}
		for p, share := range want {
			if len(got) != len(want) || math.Abs(got[p]-share) > 0.005 {
				t.Fatalf("depth %d: drew %v, want %v", depth, got, want)
			}
		}
	}
}

func TestSameBitsAtAnyThreadCountAndAfterResuming(t *testing.T) {
	g := powerLaw(3000, 20_000, 0.5)()
	for _, sharing := range []int{1, 16} {
		run := func(threads int, stopAt int) []float32 {
			first, second, p := objective(g, 1, 12), objective(g, 2, 9), plan(200_000, sharing)
			second.Depth, p.parts = 3, 8
			stop := errors.New("stop")
			p.AfterRound = func(s State) error {
				if p.From = s; s.Round == stopAt {
					return stop
				}
				return nil
			}
			ctx := par.WithThreads(t.Context(), threads)
			curve, err := Run(ctx, p, first, second)
			if err == stop {
				curve, err = Run(ctx, p, first, second)
			}
			if err != nil {
				t.Fatal(err)
			}
			all := slices.Concat(first.U.Data, second.U.Data, second.C.Data)
			for _, loss := range curve {
				all = append(all, float32(loss))
			}
			return all
		}
		want := run(1, 0)
		for _, c := range [][2]int{{2, 0}, {7, 0}, {3, 11}} {
			if !slices.Equal(run(c[0], c[1]), want) {
				t.Errorf("sharing %d: %d threads, stopped at round %d, gave other bits", sharing, c[0], c[1])
			}
		}
	}
}

func TestARunResumesUnderAnotherSchedule(t *testing.T) {
	g, stop := powerLaw(3000, 20_000, 0.5)(), errors.New("stop")
	whole, broken, p := objective(g, 2, 8), objective(g, 2, 8), plan(900_000, 16)
	p.parts = 8
	if _, err := Run(t.Context(), p, whole); err != nil {
		t.Fatal(err)
	}
	p.AfterRound = func(s State) error {
		if p.From = s; s.Round == s.Rounds-1 {
			return stop
		}
		return nil
	}
	if _, err := Run(t.Context(), p, broken); err != stop {
		t.Fatal(err)
	}
	p.parts, p.AfterRound = 2, nil
	p.From.Round, p.From.Rounds = 3*p.From.Round, 3*p.From.Rounds
	if _, err := Run(t.Context(), p, broken); err != nil {
		t.Fatal(err)
	}
	for i, want := range whole.U.Data {
		if got := broken.U.Data[i]; math.Abs(float64(got-want)) > 0.05 {
			t.Fatalf("value %d is %g, and %g in an unbroken run", i, got, want)
		}
	}
	p.From.Order[0][0] = p.From.Order[0][1]
	if _, err := Run(t.Context(), p, broken); err != errOrder {
		t.Errorf("an order with a vertex twice gave %v", err)
	}
}

func TestHubsDoNotDiverge(t *testing.T) {
	for _, skew := range []float64{0.9, 0.99} {
		for _, order := range []int{1, 2} {
			o := objective(powerLaw(3000, 30_000, skew)(), order, 32)
			o.Rate = 0.075
			curve, err := Run(t.Context(), plan(500_000, 16), o)
			if err != nil || slices.Max(curve) > 3*6*math.Ln2 || sum(curve) > 1.25*6*math.Ln2*float64(len(curve)) {
				t.Error(fmt.Sprint("skew ", skew, ", order ", order), err, curve)
			}
		}
	}
}

// In a web crawl, a directory may link to many pages that each link only to themselves. Walks stay
// at such a page, so its c grows long, and the directory's u is thrown from one to the next.
func TestLongRowsDoNotDiverge(t *testing.T) {
	const directories, pages = 100, 3000
	var e graph.Edges
	for page := range int32(pages) {
		e.Source, e.Target = append(e.Source, page, pages+page%directories), append(e.Target, page, page)
	}
	g, err := graph.FromEdges(t.Context(), pages+directories, e, true)
	if err != nil {
		t.Fatal(err)
	}
	for _, rate := range []float64{0.1, 0.3} {
		o := objective(g, 2, 16)
		o.Depth, o.Rate = 5, rate
		for v, weight := range o.Source {
			o.Source[v] = math.Pow(weight, 0.75)
		}
		curve, err := Run(t.Context(), plan(1_000_000, 16), o)
		if untrained := 6 * math.Ln2; err != nil || slices.Max(curve) > 5*untrained || curve[len(curve)-1] > untrained/2 {
			t.Errorf("rate %g: %v, losses %.3g", rate, err, curve)
		}
	}
}

func TestACancelledColumnDoesNotWaitForOneThatNeverStarted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := new(column).await(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("the wait returned %v", err)
	}
}

func TestFailuresStopEveryWorker(t *testing.T) {
	g := powerLaw(3000, 20_000, 0.5)()
	ctx, cancel := context.WithCancel(par.WithThreads(t.Context(), 4))
	defer cancel()
	cancelling := par.WithProgress(ctx, func(par.Progress) { go cancel() })
	if _, err := Run(cancelling, plan(1e12, 16), objective(g, 2, 8)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run returned %v", err)
	}
	o := objective(g, 2, 8)
	o.Rate = 50
	if _, err := Run(t.Context(), plan(200_000, 16), o); !errors.Is(err, ErrDiverged) {
		t.Errorf("a rate of 50 returned %v", err)
	}
}
