package shard

import (
	"fmt"
	"math"
)

// Longer bursts on a pair of shards cost quality, and shorter ones cost traffic.
const (
	burst        = 24      // samples a vertex in a step
	shortestStep = 200_000 // samples that repay scheduling a step
	fewestRounds = 4
	mostSteps    = 96 // unless the fewest rounds take more

	stepsInLeg, fewestLegs, mostLegs = 12, 2, 8
)

// The steps of walks that are held for each vertex during a leg. Between these bounds there is one
// for every reuse samples.
const (
	fewestWalked, mostWalked = 32, 128
	reuse                    = 2
)

// Schedule divides training. A leg is some rounds on one set of walks, after which the shards are
// worth keeping safe.
type Schedule struct {
	Rounds, StepsInRound int
	Legs                 []int // the step at which each starts, and last the number of steps
}

// Steps is the number in all the rounds.
func (s Schedule) Steps() int { return s.Rounds * s.StepsInRound }

// Schedule is the same for every shard of a fit. It needs the census.
func (s Shard) Schedule() Schedule {
	inRound := s.Shards - 1 + s.Shards%2
	steps := min(float64(s.Samples)/max(float64(s.Shape().Vertices)*burst, shortestStep), mostSteps)
	rounds := max(fewestRounds, int(math.Ceil(steps/float64(inRound))))
	legs := min(rounds, mostLegs, max(fewestLegs, rounds*inRound/stepsInLeg))
	schedule := Schedule{Rounds: rounds, StepsInRound: inRound}
	for leg := range legs + 1 {
		schedule.Legs = append(schedule.Legs, leg*rounds/legs*inRound)
	}
	return schedule
}

func (s Schedule) legOf(step int) (int, error) {
	for leg, end := range s.Legs[1:] {
		if step >= 0 && step < end {
			return leg, nil
		}
	}
	return 0, fmt.Errorf("there is no step %d among %d", step, s.Steps())
}

// entries is the expected number of steps in all the walks of a leg.
func (s Shard) entries(schedule Schedule, leg int) float64 {
	samples := float64(s.Samples) * float64(schedule.Legs[leg+1]-schedule.Legs[leg]) / float64(schedule.Steps())
	vertices := float64(s.Shape().Vertices)
	return min(max(samples/reuse, min(samples, fewestWalked*vertices)), mostWalked*vertices)
}

// Order says what one of the orders that are trained takes its samples from.
type Order struct {
	Index      int
	Undirected bool // whether the edges are taken without their direction
	Depth      int  // above 1, the hops of its walks
	WalksOf    int  // the index of the order whose walks it uses
}

// Orders lists those that are trained.
func (s Shard) Orders() (orders []Order) {
	for index, width := range s.Widths() {
		order := Order{Index: index, Undirected: index == 0, Depth: s.Depth[index], WalksOf: index}
		if s.SameWalks() {
			order.WalksOf = 0
		}
		if width > 0 {
			orders = append(orders, order)
		}
	}
	return orders
}
