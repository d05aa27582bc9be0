package review

import (
	"fmt"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/survey"
	"github.com/curbench-go/curbench/metric"
)

// measure estimates a run's score on the true labels of its test examples. Of two runs it estimates the second's
// accuracy minus the first's, which lies only in the examples on which they disagree.
type measure struct {
	// predicted has each run's classes, by place.
	predicted [][]int
	// tested counts all test examples.
	tested  int
	classes int
	metric  metric.Metric
}

// value is an example's part in the score, from 0 to 1. With two runs it is ½ if neither is right.
func (m *measure) value(place, class int) float64 {
	switch {
	case class == m.predicted[len(m.predicted)-1][place]:
		return 1
	case len(m.predicted) == 2 && class != m.predicted[0][place]:
		return 0.5
	}
	return 0
}

// mean is that of the values. The one that the given label would bring foretells the true one, so it sorts the
// examples into strata. A dropped example still counts in the run's score, so its value is unknown.
func (m *measure) mean(labels []int, answers data.Answers, sample []int) survey.Estimate {
	strata := make([]survey.Stratum, 3)
	of := func(place int) *survey.Stratum { return &strata[int(2*m.value(place, labels[place]))] }
	for place := range labels {
		of(place).Size++
	}
	for _, place := range sample {
		if class := answers[place]; class >= 0 {
			of(place).Add(m.value(place, class))
		} else {
			of(place).Unknown++
		}
	}
	return survey.Mean(strata...)
}

// balanced is the mean recall of the true classes. Examples without an answer are left out.
func (m *measure) balanced(labels []int, answers data.Answers, sample []int) survey.Estimate {
	classes, known := make([]survey.Stratum, m.classes), 0
	for _, place := range sample {
		if class := answers[place]; class >= 0 {
			classes[class].Add(m.value(place, class))
			known++
		}
	}
	for _, label := range labels {
		classes[label].Size++
	}
	for place, class := range answers { // a class is left out once it has no example
		classes[labels[place]].Size--
		if class >= 0 {
			classes[class].Size++
		}
	}
	classes = slices.DeleteFunc(classes, func(class survey.Stratum) bool { return class.Size == 0 })
	return survey.Balanced(classes, 1-float64(known)/float64(len(labels)))
}

func (m *measure) estimate(labels []int, answers data.Answers, sample []int) survey.Estimate {
	switch share := float64(len(labels)) / float64(m.tested); {
	case share == 0:
		return survey.Estimate{Value: new(0.0), Range: &[2]float64{}}
	case len(m.predicted) == 2:
		return m.mean(labels, answers, sample).Between(-share, share)
	case m.metric == metric.BalancedAccuracy:
		return m.balanced(labels, answers, sample)
	}
	return m.mean(labels, answers, sample)
}

func (m *measure) report(p *Progress, labels []int, answers data.Answers, sample []int) {
	e := m.estimate(labels, answers, sample)
	if len(m.predicted) == 1 {
		p.Score, p.ScoreRange = e.Value, e.Range
	} else {
		p.Gain, p.GainRange = e.Value, e.Range
	}
	p.Metric = string(m.metric)

	switch {
	case len(labels) == 0:
		p.Advice = "The runs agree on every test example, so there is nothing to ask."
	case len(sample) == len(labels):
		p.Advice = "Every example has an answer."
	case e.Value == nil:
		p.Advice = fmt.Sprintf("Go on: the first estimate needs %d answers.", survey.Fewest)
	default:
		// The width goes with √(1/n − 1/N).
		n, all := float64(len(sample)), float64(len(labels))
		more := math.Ceil(4*n*all/(all+3*n) - n)
		p.Advice = fmt.Sprintf("The interval is %.1f points wide, and about %.0f more answers would halve it.",
			100*(e.Range[1]-e.Range[0]), more)
	}
}
