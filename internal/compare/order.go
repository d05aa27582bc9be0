package compare

import (
	"cmp"
	"slices"

	"github.com/curbench-go/curbench/metric"
)

// Entrant is a method on each of a list of tasks. Its pair is empty where it has not run.
type Entrant []Pair

// Comparison sets it against its rival, on the tasks where the two share a seed.
func (e Entrant) Comparison() Comparison {
	return slices.DeleteFunc(slices.Clone(Comparison(e)), func(p Pair) bool {
		return !Comparison{p}.Gain().Defined()
	})
}

// Lead is its mean gain over another, on the tasks and seeds that both have. It is undefined without any.
func (e Entrant) Lead(other Entrant) metric.Value { return e.against(other).Gain() }

func (e Entrant) against(other Entrant) Comparison {
	duel := make(Entrant, len(e))
	for i := range e {
		duel[i] = Pair{Method: e[i].Method, Rival: other[i].Method}
	}
	return duel.Comparison()
}

// Order returns the entrants' places in the list, so that none trails the next on the tasks and seeds that
// both have. Thus none profits from having run on easier ones. Two that share nothing are compared by
// their gains over the rival, and if all ran on the same, it is the order of those gains.
//
// Leads can form a circle. So it starts from each one's share of wins, in which a duel counts once for each
// of its tasks, and then moves each up past those that it leads.
func Order(all []Entrant) []int {
	order := make([]int, len(all))
	gains := make([]metric.Value, len(all))
	for i, e := range all {
		order[i], gains[i] = i, e.Comparison().Gain()
	}
	leads := map[[2]int]bool{}
	shares := make([]float64, len(all))
	for i, e := range all {
		wins, duels := 0, 0
		for j, other := range all {
			shared := e.against(other)
			lead := shared.Gain()
			if len(shared) == 0 {
				lead = gains[i] - gains[j]
			}
			leads[[2]int{i, j}] = lead > 0
			wins += len(shared) * cmp.Compare(lead, 0)
			duels += len(shared)
		}
		shares[i] = float64(wins) / float64(duels)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(shares[j], shares[i]) })
	for next := range order {
		for at := next; at > 0 && leads[[2]int{order[at], order[at-1]}]; at-- {
			order[at], order[at-1] = order[at-1], order[at]
		}
	}
	return order
}
