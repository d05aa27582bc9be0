package judge

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/metric"
)

// suspicion is the least share of each class's labels, on average, that the doubts take to be wrong. A
// judge learns the mistakes that follow from the content, and then blames itself for nearly all that it
// disputes. Without this it would flag next to nothing where people have erred alike.
const suspicion = 0.1

// Doubt is what the judge makes of one label.
type Doubt struct {
	Suggested int
	Doubt     float64
	Flagged   bool
}

// Doubts is what scores say of the labels.
type Doubts struct {
	Labels    []Doubt
	Agreement Agreement
	// Weakness says why the judge cannot be trusted, or is empty.
	Weakness string
	// Spared lists the classes that would have lost nearly all their examples.
	Spared []int
}

// Weigh takes scores that never saw their labels.
func Weigh(scores [][]float32, labels []int) *Doubts {
	f := &Doubts{Agreement: Agree(scores, labels)}
	bold, cautious := Calibrate(scores, labels)
	switch {
	case f.Agreement.Weak():
		f.Weakness = fmt.Sprintf("the judge is too weak to trust: %s", f.Agreement)
	case math.Abs(bold.Wrong-cautious.Wrong) > Undecided:
		f.Weakness = "the judge is too weak to trust: it cannot tell its own mistakes from those of the labels"
	}

	if f.Weakness == "" {
		// On few examples the bold one is so sure of everything that its doubts give no order.
		between := bold.Smoothed(labels)
		between.Sharpness = math.Sqrt(bold.Sharpness * cautious.Sharpness)
		f.Labels = doubtsOf(between, scores, labels, raise(between, scores, labels))
	} else {
		f.Labels = doubtsOf(cautious, scores, labels, 1)
	}
	if f.Agreement.ByChance() {
		for i := range f.Labels {
			f.Labels[i].Flagged = false
		}
	}
	f.spare(labels, len(scores[0]))
	return f
}

// doubtsOf applies Bayes' rule, with the odds of a wrong label multiplied by a factor. A label is flagged
// if the judge disputes it, and another class is still likelier once the label is known.
func doubtsOf(c Calibration, scores [][]float32, labels []int, factor float64) []Doubt {
	all := make([]Doubt, len(labels))
	for i, label := range labels {
		others := c.joint(scores[i], label)
		own := others[label] / factor
		others[label] = 0
		wrong := floats.Sum(others)
		all[i] = Doubt{Suggested: metric.Predict(scores[i]), Doubt: wrong / (wrong + own)}
		likeliest := floats.MaxIdx(others)
		if all[i].Suggested != label && others[likeliest] > own {
			all[i].Suggested = likeliest
			all[i].Flagged = true
		}
	}
	return all
}

// raise returns the factor that brings the odds of a wrong label up to those of suspicion. Each class
// counts alike, or all the suspicion would fall on a rare one.
func raise(c Calibration, scores [][]float32, labels []int) float64 {
	sums, sizes := make([]float64, len(c.Transition)), make([]float64, len(c.Transition))
	for i, v := range doubtsOf(c, scores, labels, 1) {
		sums[labels[i]] += v.Doubt
		sizes[labels[i]]++
	}
	wrong, classes := 0.0, 0.0
	for class, size := range sizes {
		if size > 0 {
			wrong += sums[class] / size
			classes++
		}
	}
	odds := func(p float64) float64 { return p / (1 - p) }
	return max(odds(suspicion)/odds(max(wrong/classes, c.Wrong)), 1)
}

// spare takes the flags off a class that would be lost, unless it has just one example, which is likely a
// slip.
func (f *Doubts) spare(labels []int, classes int) {
	keeps, sizes := make([]bool, len(labels)), make([]int, classes)
	for i, label := range labels {
		keeps[i] = !f.Labels[i].Flagged
		sizes[label]++
	}
	for class, lost := range lostClasses(labels, keeps, classes) {
		if lost && sizes[class] > 1 {
			f.Spared = append(f.Spared, class)
		}
	}
	for i, label := range labels {
		f.Labels[i].Flagged = !keeps[i] && !slices.Contains(f.Spared, label)
	}
}
