package judge

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
)

// Simulate has the truth answer n of an Asker's questions, as a person would in a review. The asker knows
// the examples at some places, and truth is called for those that it asks about, and no others.
func (q *Inquiry) Simulate(
	ctx context.Context, asker *Asker, places []int, n int, truth func(place int) int,
) (asked []int, err error) {
	answers, byPlace := data.Answers{}, data.Answers{}
	for len(asked) < n {
		ranking, round := asker.Order, firstRandom
		if len(asked) > 0 {
			posterior, err := q.Posterior(ctx, byPlace)
			if err != nil {
				return nil, err
			}
			ranking = asker.Rank(lists.Pick(posterior, places))
			round = max(roundSize, len(asked)/8) // later answers change the choice less
		}
		for _, question := range asker.Next(answers, ranking, min(round, n-len(asked))) {
			place := places[question.Place]
			answers[question.Place] = truth(place)
			byPlace[place] = answers[question.Place]
			asked = append(asked, place)
		}
	}
	return asked, nil
}
