package metric

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// counts holds, by class, the weight of the examples that have its label, that are predicted as it, and
// that are both.
type counts struct{ actual, guessed, right []float64 }

func (s Sample) count(weights []float64) counts {
	classes := max(s.Classes, slices.Max(s.Labels)+1, 2) // a head may have fewer outputs for a while
	c := counts{make([]float64, classes), make([]float64, classes), make([]float64, classes)}
	for i, label := range s.Labels {
		weight := weightOf(weights, i)
		c.actual[label] += weight
		c.guessed[s.Predicted[i]] += weight
		if s.Predicted[i] == label {
			c.right[label] += weight
		}
	}
	return c
}

var byCounts = map[Metric]func(counts) (float64, error){
	Accuracy:         counts.accuracy,
	BalancedAccuracy: counts.balancedAccuracy,
	F1:               counts.positiveF1,
	MacroF1:          counts.macroF1,
	Matthews:         counts.matthews,
}

func (c counts) accuracy() (float64, error) { return floats.Sum(c.right) / floats.Sum(c.actual), nil }

func (c counts) balancedAccuracy() (float64, error) { return c.mean(c.recall), nil }

func (c counts) macroF1() (float64, error) { return c.mean(c.f1), nil }

func (c counts) positiveF1() (float64, error) {
	if math.IsNaN(c.f1(1)) {
		return 0, undefined(F1, "the positive class is neither present nor predicted")
	}
	return c.f1(1), nil
}

func (c counts) recall(class int) float64 { return c.right[class] / c.actual[class] }

func (c counts) f1(class int) float64 {
	return 2 * c.right[class] / (c.actual[class] + c.guessed[class])
}

// mean is over the classes for which a score is defined.
func (c counts) mean(score func(class int) float64) float64 {
	sum, defined := 0.0, 0.0
	for class := range c.actual {
		if value := score(class); !math.IsNaN(value) {
			sum += value
			defined++
		}
	}
	return sum / defined
}

const oneClass = "the labels or the predictions are all of one class"

func (c counts) matthews() (float64, error) {
	n := floats.Sum(c.actual)
	if slices.Max(c.actual) == n || slices.Max(c.guessed) == floats.Sum(c.guessed) {
		return 0, undefined(Matthews, oneClass)
	}
	covariance := floats.Sum(c.right)*n - floats.Dot(c.actual, c.guessed)
	actualSpread := n*n - floats.Dot(c.actual, c.actual)
	guessedSpread := n*n - floats.Dot(c.guessed, c.guessed)
	return covariance / math.Sqrt(actualSpread*guessedSpread), nil
}

// Class is how a net does on one class.
type Class struct {
	Name string `json:"name"`
	// Size counts its examples. Precision is undefined if it is never predicted, and Recall if it has none.
	Size      int   `json:"size"`
	Precision Value `json:"precision"`
	Recall    Value `json:"recall"`
}

// ByClass takes the classes' names. The sample must have an example.
func (s Sample) ByClass(names []string) (classes []Class) {
	c := s.count(nil)
	for class, name := range names {
		classes = append(classes, Class{
			Name:      name,
			Size:      int(c.actual[class]),
			Precision: Value(c.right[class] / c.guessed[class]),
			Recall:    Value(c.recall(class)),
		})
	}
	return classes
}

// NamingLargest returns the sample as a net would answer it that always names its largest class.
func (s Sample) NamingLargest() Sample {
	s.Predicted = slices.Repeat([]int{floats.MaxIdx(s.count(nil).actual)}, len(s.Labels))
	if s.LogOdds != nil {
		s.LogOdds = make([]float64, len(s.Labels))
	}
	return s
}
