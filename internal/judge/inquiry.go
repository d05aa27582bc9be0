package judge

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/maths/lists"
)

// InquiryRevision is raised when a change alters an Inquiry's findings, or an Asker's questions.
const InquiryRevision = 1

// mostSpread is how many answers speak for other examples, since that takes their number cubed. Any more
// count for their own.
const mostSpread = 2000

// Inquiry works out the true labels from the given ones and a few answers. People and rules err alike on
// alike examples, and a judge learns those mistakes as the truth. So each answer is spread to the examples that
// look alike, that the judge sees alike, and most to those that were also labelled alike.
//
// It knows an example by its place in the task's Rows, and serves one goroutine at a time.
type Inquiry struct {
	task Task
	// unseen has the judge's probabilities, which never saw an example's label, and believed those of the true
	// classes once the label is known.
	unseen, believed [][]float32
	sketches         []sketch // nil until there is an answer
}

// Inquire takes the Scores that Fit found with Blend.
func (t Task) Inquire(scores [][]float32) *Inquiry {
	headroom.Require(4*4*int64(len(scores))*int64(t.Classes), 0)
	bold, _ := Calibrate(scores, t.Labels)
	q := &Inquiry{task: t, believed: bold.Posterior(scores, t.Labels)}
	for _, row := range scores {
		q.unseen = append(q.unseen, lists.Convert[float32](Calibration{Sharpness: 1}.Prior(row)))
	}
	return q
}

// Posterior returns the probability of each example's true class. That of an answered one is its answer.
func (q *Inquiry) Posterior(ctx context.Context, answers data.Answers) ([][]float32, error) {
	places := slices.DeleteFunc(slices.Sorted(maps.Keys(answers)), func(i int) bool { return answers[i] < 0 })
	if len(places) == 0 {
		return slices.Collect(slices.Chunk(slices.Concat(q.believed...), q.task.Classes)), nil
	}
	dev, err := q.task.open()
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	if err := q.draw(ctx, dev); err != nil {
		return nil, err
	}
	spread := places
	if len(places) > mostSpread {
		spread = lists.Pick(places, q.task.Key.For("spread").Rand().Perm(len(places))[:mostSpread])
	}
	fit, err := q.fit(dev, spread, answers)
	if err != nil {
		return nil, err
	}

	var posterior [][]float32
	for some := range slices.Chunk(data.Span(0, len(q.believed)), chunk/4) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		posterior = append(posterior, q.predict(dev, fit, some)...)
	}
	sharpen(posterior)
	for _, i := range places {
		clear(posterior[i])
		posterior[i][answers[i]] = 1
	}
	return posterior, nil
}

// draw makes a sketch of each kind of features, and one of the judge's probabilities.
func (q *Inquiry) draw(ctx context.Context, dev *cpu.CPU) error {
	if q.sketches != nil {
		return nil
	}
	const bandwidth = 0.6 // of the squared distances between the roots of the probabilities
	roots := slices.Concat(q.unseen...)
	for i, p := range roots {
		roots[i] = float32(math.Sqrt(max(float64(p), 1e-12) / bandwidth))
	}
	sketches := []sketch{{values: roots, width: q.task.Classes}}
	for _, features := range q.task.Features {
		s, err := q.task.sketchOf(ctx, dev, features)
		if err != nil {
			return err
		}
		sketches = append(sketches, s)
	}
	q.sketches = sketches
	return nil
}

// sharpen turns the estimates of a least-squares fit, which hedge and may be negative, into probabilities. It
// squares them, and then weighs the classes so that each has the same total as before. Or the large ones would
// grow at the cost of the small.
func sharpen(estimates [][]float32) {
	const rounds = 10
	classes := len(estimates[0])
	least := float32(min(1e-3, 0.01/float64(classes)))
	p, totals := make([]float64, classes), make([]float64, classes)
	for _, row := range estimates {
		for class, value := range row {
			row[class] = max(value, least)
			p[class] = float64(row[class])
		}
		floats.AddScaled(totals, 1/floats.Sum(p), p)
	}
	weights := slices.Repeat([]float64{1}, classes)
	square := func(row []float32) {
		for class, value := range row {
			p[class] = weights[class] * float64(value) * float64(value)
		}
		floats.Scale(1/floats.Sum(p), p)
	}
	for range rounds {
		reached := make([]float64, classes)
		for _, row := range estimates {
			square(row)
			floats.Add(reached, p)
		}
		floats.Mul(weights, totals)
		floats.Div(weights, reached)
	}
	for _, row := range estimates {
		square(row)
		copy(row, lists.Convert[float32](p))
	}
}
