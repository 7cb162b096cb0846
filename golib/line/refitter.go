package line

import (
	"math"
	"slices"

	"linevec/golib/kernel"
	"linevec/golib/mem"
	"linevec/golib/sample"
	"linevec/golib/smooth"
)

// refitter is one worker's state for one role in one round.
type refitter struct {
	*Shard
	*role
	round   int
	perGain float64 // samples
	dotter  *kernel.Dotter
	summer  kernel.Summer

	starts, steps []int32   // of the walks; steps has all their first steps, then their second
	ends          []int32   // the other ends of one vertex's samples,
	weights       []float64 // and how often each such sample is drawn, as a share of all
	lines         []int64   // to prefetch
}

// walks is how many walks a vertex takes in a round.
func (r *refitter) walks(c change) int {
	if targets, _ := r.graph.Row(int(c.v)); len(targets) == 0 {
		return 0
	}
	samples := r.perGain * float64(c.gained)
	if c.share == 1 {
		samples += samplesIfNew
	}
	return int(math.Ceil(min(samples, mostRefit) / float64(refitRounds*r.Depth[r.index])))
}

// train fills rows with the vertices' vectors after this round.
func (r *refitter) train(random sample.Rand, changes []change, rows []float32) {
	r.starts = r.starts[:0]
	for _, c := range changes {
		for range r.walks(c) {
			r.starts = append(r.starts, c.v)
		}
	}
	n, depth := len(r.starts), r.Depth[r.index]
	r.steps = slices.Grow(r.steps[:0], n*depth)[:n*depth]
	for lo := 0; lo < n; lo += sample.Block {
		hi := min(lo+sample.Block, n)
		for step, at := 0, r.starts[lo:hi]; step < depth; step++ {
			to := r.steps[step*n:][lo:hi]
			random, at = r.walker.Step(random, r.starts[lo:hi], at, to), to
		}
	}
	first := 0
	for i, c := range changes {
		walks, row := r.walks(c), rows[i*r.own.Dim:][:r.own.Dim]
		r.ends = r.ends[:0]
		for walk := first; walk < first+walks; walk++ {
			for step := range depth {
				r.ends = append(r.ends, r.steps[step*n+walk])
			}
		}
		first += walks
		if copy(row, r.own.Row(int(c.v))); walks > 0 {
			r.ascend(row, c, uint(random.Uint64()%refitPool))
		}
	}
}

// weigh fills in how much each of a vertex's samples counts, with a mean of 1, and returns how many
// negative terms it has for each of them.
func (r *refitter) weigh(v int) (negatives float64) {
	source, leaving := r.source[r.index], r.leaving[r.view(r.index)]
	var starts, arriving float64
	if r.asSource {
		starts = source[v] / r.sources
		negatives = starts
	}
	if r.asTarget {
		if arriving = leaving[v]; r.index == 1 && (r.Directed || r.balances(r.Cut)) {
			arriving = r.arriving[v]
		}
		negatives += r.noise[v] / r.noises
	}
	r.weights = r.weights[:0]
	for _, t := range r.ends {
		weight := starts
		if r.asTarget {
			// A walk from t ends here as often as one from here ends there, over their weights' ratio.
			weight += arriving * source[t] / leaving[t] / r.sources
		}
		r.weights = append(r.weights, weight)
	}
	mean := total(r.weights) / float64(len(r.weights))
	for i := range r.weights {
		r.weights[i] /= mean
	}
	return float64(r.Negative) * negatives / mean
}

// ascend trains one vector on r.ends, and on the round's negatives from the given one on.
func (r *refitter) ascend(x []float32, c change, negative uint) {
	r.prefetch(r.ends)
	push := r.weigh(int(c.v))
	// The rate falls linearly from round to round.
	part := 2 * float64(refitRounds-r.round) / float64(refitRounds*(refitRounds+1))
	distance := refitStride * math.Sqrt(r.perGain*float64(c.share))
	rate := part * min(distance/float64(len(r.ends)), fastestRefit*float64(refitRounds)) * min(1, 6/(1+push))
	pool := r.negatives[r.round*refitPool:][:refitPool]

	var rows [refitBatch * (1 + refitNegatives)]*float32
	var gradients [len(rows)]float32
	data, stride, offset := r.other.Data, r.other.Stride, float32(r.Offset)
	longest := max(smooth.Length(x), longestRefit)
	kept := float32(1) // the decay so far, which is applied to x at the end
	for lo := 0; lo < len(r.ends); lo += refitBatch {
		ends := r.ends[lo:min(lo+refitBatch, len(r.ends))]
		r.prefetch(r.ends[lo+len(ends):])
		n, terms := len(ends), len(ends)*(1+refitNegatives)
		for i, t := range ends {
			rows[i] = &data[int(t)*stride]
		}
		for i := n; i < terms; i++ {
			rows[i] = &data[int(pool[(negative+uint(i))%refitPool])*stride]
		}
		negative += uint(terms - n)
		scores, _ := r.dotter.Cross(&x[0], nil, rows[:terms])
		after := kept * float32(max(1-rate*r.Decay*float64(n), leastKept))
		pull := float32(rate) / after
		for i, score := range scores[:n] {
			gradients[i] = pull * float32(r.weights[lo+i]) * sigmoid(offset-kept*score)
		}
		pull *= float32(-push / refitNegatives)
		for i, score := range scores[n:] {
			gradients[n+i] = pull * sigmoid(kept*score-offset)
		}
		r.summer.Add(x, rows[:terms], gradients[:terms])
		kept = after
	}
	kept = min(kept, longest/smooth.Length(x))
	for i := range x {
		x[i] *= kept
	}
}

const (
	leastKept = 0.5 // bounds the decay of one batch
	// No sound fit gives so long a vector. Without decay, those that overshoot would otherwise
	// lengthen one another from update to update.
	longestRefit = 16
)

// prefetch starts to fetch the rows of the next batch.
func (r *refitter) prefetch(ends []int32) {
	const line = 16 // values
	r.lines = r.lines[:0]
	for _, t := range ends[:min(len(ends), refitBatch)] {
		for i := 0; i < r.other.Dim; i += line {
			r.lines = append(r.lines, int64(int(t)*r.other.Stride+i))
		}
	}
	mem.Prefetch(r.other.Data, r.lines)
}

// sigmoid is the nearest entry of a table, as in the reference, which is many times quicker than Exp.
func sigmoid(x float32) float32 {
	at := int32(x*sigmoidSteps + (sigmoidBound*sigmoidSteps + 0.5))
	return sigmoids[min(max(at, 0), int32(len(sigmoids)-1))]
}

const sigmoidBound, sigmoidSteps = 16, 32 // of the table; entries for each unit

var sigmoids = func() (table [2*sigmoidBound*sigmoidSteps + 1]float32) {
	for i := range table {
		table[i] = float32(1 / (1 + math.Exp(sigmoidBound-float64(i)/sigmoidSteps)))
	}
	return table
}()
