package judge

import (
	"context"

	"github.com/curbench-go/curbench/data"
)

// Inquiry works out the true labels from the given ones and a few answers. It knows an example by its place
// in the task's Rows, and serves one goroutine at a time.
type Inquiry struct {
	task        Task
	scores      [][]float32
	calibration Calibration
}

// Inquire takes the Scores that Fit found.
func (t Task) Inquire(scores [][]float32) *Inquiry {
	bold, _ := Calibrate(scores, t.Labels)
	return &Inquiry{task: t, scores: scores, calibration: bold}
}

// Posterior returns the probability of each example's true class. That of an answered one is its answer.
func (q *Inquiry) Posterior(ctx context.Context, answers data.Answers) ([][]float32, error) {
	posterior := q.calibration.Posterior(q.scores, q.task.Labels)
	for i, class := range answers {
		if class >= 0 {
			clear(posterior[i])
			posterior[i][class] = 1
		}
	}
	return posterior, ctx.Err()
}
