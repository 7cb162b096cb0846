package line

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"linevec/golib/graph"
	"linevec/golib/smooth"
)

func graphOf(t testing.TB, n int, directed bool, ends ...int32) *graph.Graph {
	t.Helper()
	var e graph.Edges
	for pair := range slices.Chunk(ends, 2) {
		e.Source, e.Target = append(e.Source, pair[0]), append(e.Target, pair[1])
	}
	g, err := graph.FromEdges(t.Context(), n, e, directed)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func randomEnds(n, edges int) (ends []int32) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2 * edges {
		ends = append(ends, rng.Int32N(int32(n)))
	}
	return ends
}

func mustFit(t testing.TB, g *graph.Graph, o Options) *Model {
	t.Helper()
	m, err := Fit(t.Context(), g, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *Model) cosine(a, b int) (sum float32) {
	for i := range m.Dim {
		sum += m.Embedding[a*m.Dim+i] * m.Embedding[b*m.Dim+i]
	}
	return sum
}

// Figure 1 of the paper: 6 and 7 have a strong tie, and 5 and 6 have the same neighbours.
func TestThePapersExample(t *testing.T) {
	ends := []int32{5, 1, 5, 2, 5, 3, 5, 4, 6, 1, 6, 2, 6, 3, 6, 4, 7, 8, 7, 9, 7, 10}
	g := graphOf(t, 11, false, append(ends, 6, 7, 6, 7, 6, 7)...)
	first, second := mustFit(t, g, Paper(First)), mustFit(t, g, Paper(Second))
	if tie, apart := first.cosine(6, 7), first.cosine(5, 7); tie < apart+0.3 {
		t.Errorf("order 1: the linked pair has cosine %.2f, and an unlinked one %.2f", tie, apart)
	}
	if twins, tie := second.cosine(5, 6), second.cosine(6, 7); twins < tie+0.3 {
		t.Errorf("order 2: the twins have cosine %.2f, and the linked pair %.2f", twins, tie)
	}
	if smooth.Length(first.Embedding[:first.Dim]) != 0 {
		t.Error("the isolated vertex 0 has a vector")
	}
}

func TestSinksWithTheSameSourcesAreClose(t *testing.T) {
	ends := randomEnds(200, 1000)
	for v := range int32(5) {
		ends = append(ends, v, 200, v, 201, 100+v, 202)
	}
	second := Defaults()
	second.Order = Second
	for _, o := range []Options{Defaults(), second, Paper(Second)} {
		m := mustFit(t, graphOf(t, 203, true, ends...), o)
		if same, other := m.cosine(200, 201), m.cosine(200, 202); same < 0.9 || same < other+0.05 {
			t.Errorf("order %d: cosine %.2f with the same sources, and %.2f with others", o.Order, same, other)
		}
	}
}

func TestWhiteningInvertsTheRegularisedMoment(t *testing.T) {
	o := Defaults()
	o.Dim, o.Samples, o.Normalize = 10, 50_000, false
	m := mustFit(t, graphOf(t, 100, false, randomEnds(100, 400)...), o)
	// With rows y = x·W and unit halves in x, Wᵀ(I + s·S)W = WᵀW + s·(Dim/2)·mean(yᵀy) = I.
	d, w := m.Dim, m.Whitening[m.Dim:]
	for i := range d {
		for j := range d {
			sum := 0.0
			for k := range d {
				sum += float64(w[k*d+i] * w[k*d+j])
			}
			for v := range m.Len() {
				sum += float64(m.shrinkage(false)) * float64(d) / 2 * float64(m.Embedding[v*d+i]*m.Embedding[v*d+j]) / float64(m.Len())
			}
			if want := map[bool]float64{true: 1}[i == j]; math.Abs(sum-want) > 1e-4 {
				t.Fatalf("entry %d, %d is %g, want %g", i, j, sum, want)
			}
		}
	}
}

func TestDefaultsFollowTheShape(t *testing.T) {
	for _, c := range []struct {
		shape     Shape
		samples   int64
		depth     int
		smoothing int // of the second order
	}{
		{Shape{Vertices: 34, Entries: 156, Fanout: 8, UsualFanout: 6}, 50_000, 3, 3},
		{Shape{Vertices: 50_000, Entries: 250_000, Fanout: 14, UsualFanout: 5}, 13_750_000, 10, 3},
		{Shape{Vertices: 50_000, Entries: 250_000, Fanout: 14, UsualFanout: 5, Bipartite: true}, 38_750_000, 1, 3},
		{Shape{Vertices: 50_000, Entries: 350_000, Fanout: 7e3, UsualFanout: 8}, 14_250_000, 5, 3}, // with a hub
		{Shape{Vertices: 50_000, Entries: 1e7, Fanout: 2e4, UsualFanout: 3e3}, 137.5e6, 1, 0},
		{Shape{Vertices: 2e6, Entries: 1e9, Fanout: 3e5, UsualFanout: 5e4}, 4.95e9, 1, 0},
		{Shape{Vertices: graph.MaxVertices, Entries: 1e10, Fanout: 1, UsualFanout: 2}, 250*graph.MaxVertices + 5e10, 10, 3},
	} {
		o, err := Defaults().Resolve(c.shape)
		if err != nil || o.Samples != c.samples || o.Depth[1] != c.depth || o.Smoothing[1] != c.smoothing {
			t.Errorf("%+v gave %+v, %v", c.shape, o, err)
		}
	}
	star := graphOf(t, 6, true, 0, 1, 0, 2, 0, 3, 4, 0)
	// The centre gives 3/4 of its vote to leaves, which count as 2, and one leaf all of its own to the centre.
	usual := math.Exp(1.75 / (0.75/math.Log(2) + 1/math.Log(4)))
	got, err := ShapeOf(t.Context(), star)
	want := Shape{Vertices: 5, Entries: 4, Fanout: 7. / 4, UsualFanout: got.UsualFanout}
	if err != nil || got != want || math.Abs(got.UsualFanout-usual) > 1e-9 {
		t.Errorf("the star has shape %+v, %v; want %+v", got, err, want)
	}
}

func TestTheRatesFallAsTheSamplesRise(t *testing.T) {
	for samples, want := range map[int64]float64{0: 0.3, 1000: 0.3, Auto: 0.2, 110e6: 0.1, 1e12: 0.05} {
		o := Defaults()
		o.Samples = samples
		o, err := o.Resolve(Shape{Vertices: 50_000, Entries: 250_000, Fanout: 14})
		if err != nil || math.Abs(o.Rate[0]-want) > 1e-9 {
			t.Errorf("%d samples gave the rates %v, %v", samples, o.Rate, err)
		}
	}
}

// weighted has 5 planted communities, in which vertex v is in v mod 5.
func weighted(t *testing.T, n int, weight func(*rand.Rand, int) float64) *graph.Graph {
	var e graph.Edges
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range 4 * n {
		v := i / 4
		e.Source, e.Target = append(e.Source, int32(v)), append(e.Target, int32(rng.IntN(n/5)*5+v%5))
		e.Weight = append(e.Weight, float32(weight(rng, v)))
	}
	g, err := graph.FromEdges(t.Context(), n, e, false)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestHeavyTailedWeightsDoNotDiverge(t *testing.T) {
	for name, weight := range map[string]func(*rand.Rand, int) float64{
		"lognormal":  func(r *rand.Rand, _ int) float64 { return math.Exp(4 * r.NormFloat64()) },
		"Pareto":     func(r *rand.Rand, _ int) float64 { return math.Pow(1-r.Float64(), -2) },
		"60 decades": func(r *rand.Rand, _ int) float64 { return math.Pow(10, 60*r.Float64()-30) },
		"one heavy":  func(_ *rand.Rand, v int) float64 { return 1 + 1e6*float64(1-min(v, 1)) },
	} {
		o := Defaults()
		o.Dim, o.Samples = 16, 200_000 // so few that the rate is at its highest
		if loss := mustFit(t, weighted(t, 2000, weight), o).Loss; slices.Max(loss) > 1.5*6*math.Ln2 {
			t.Errorf("%s: the loss rose to %g", name, slices.Max(loss))
		}
	}
}

func TestALightComponentIsTrained(t *testing.T) {
	g := weighted(t, 100, func(_ *rand.Rand, v int) float64 { return []float64{1e-12, 1}[min(v%5, 1)] })
	o := Defaults()
	o.Order, o.Dim, o.Samples, o.Smoothing = First, 16, 1_000_000, [2]int{}
	m := mustFit(t, g, o)
	for v := 5; v < 100; v += 5 {
		if near, far := m.cosine(0, v), m.cosine(1, v); near < 0.5 || near < far {
			t.Errorf("vertex %d has a cosine of %g within its component and %g outside", v, near, far)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	g := graphOf(t, 2, false, 0, 1)
	for word, spoil := range map[string]func(*Options){
		"n_components": func(o *Options) { o.Dim = 1 },
		"order":        func(o *Options) { o.Order = 0 },
		"samples":      func(o *Options) { o.Samples = -2 },
		"negative":     func(o *Options) { o.Negative = Auto },
		"sharing":      func(o *Options) { o.Sharing = MaxSharing + 1 },
		"rate":         func(o *Options) { o.Rate[1] = math.NaN() },
		"depth":        func(o *Options) { o.Depth[0] = 0 },
		"smoothing":    func(o *Options) { o.Smoothing[0] = 1000 },
		"damping":      func(o *Options) { o.Damping = 2 },
		"kernel":       func(o *Options) { o.Kernel = "mmx" },
	} {
		o := Defaults()
		spoil(&o)
		if _, err := Fit(t.Context(), g, o); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("bad %s gave %v", word, err)
		}
	}
}

func TestOnlyAThinBipartiteGraphGetsWalks(t *testing.T) {
	for want, s := range map[[2]int]Shape{
		{10, 3}: {Vertices: 30_000, Entries: 85_000, Fanout: 8, UsualFanout: 4, Bipartite: true},
		{1, 1}:  {Vertices: 30_000, Entries: 300_000, Fanout: 15, UsualFanout: 12, Bipartite: true},
	} {
		if o, err := Defaults().Resolve(s); err != nil || o.Depth != want {
			t.Errorf("%+v gave the depths %v, %v; want %v", s, o.Depth, err, want)
		}
	}
}
