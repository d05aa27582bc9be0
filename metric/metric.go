// Package metric provides the benchmark's five scores, and three for uneven classes. Ties and degenerate samples give what
// scikit-learn and SciPy give.
package metric

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrUndefined is wrapped by the error of a score whose formula divides by zero on the sample. The
// value returned beside it is the conventional one: 0 for F1 and Matthews, NaN for the others.
var ErrUndefined = errors.New("undefined")

// Metric names a score. Higher is better for all.
type Metric string

// The metrics.
const (
	Accuracy Metric = "accuracy"
	F1       Metric = "f1"       // of class 1: 2TP/(2TP + FP + FN)
	Matthews Metric = "matthews" // for any number of classes
	Spearman Metric = "spearman" // between the predicted and the true class, with tied ranks averaged
	ROCAUC   Metric = "roc_auc"  // of class 1's probability, against all other classes

	BalancedAccuracy Metric = "balanced_accuracy" // the mean recall of the classes that are present
	MacroF1          Metric = "macro_f1"          // the mean F1 of those that are present or predicted
	AveragePrecision Metric = "average_precision" // of class 1: the mean precision at each of its examples
)

// All lists the metrics.
func All() []Metric {
	return []Metric{Accuracy, BalancedAccuracy, MacroF1, F1, Matthews, Spearman, ROCAUC, AveragePrecision}
}

// IsBinary reports whether the metric is about one positive class, which is class 1.
func (m Metric) IsBinary() bool { return m == F1 || m == ROCAUC || m == AveragePrecision }

// Score compares labels with a row of logits for each. It panics on an unknown metric.
func (m Metric) Score(labels []int, logits [][]float32) (float64, error) {
	return m.Scorer(m.Sample(labels, logits))(nil)
}

// Sample is what a metric needs of a net's answers on some examples.
type Sample struct {
	Classes           int
	Labels, Predicted []int
	// LogOdds are class 1's, or nil for a metric that does not rank.
	LogOdds []float64
	// Groups has a number for each example, which those share that are not independent. It may be nil.
	Groups []int
}

// Sample takes a row of logits for each label.
func (m Metric) Sample(labels []int, logits [][]float32) Sample {
	s := Sample{Labels: labels, Predicted: make([]int, len(labels))}
	for i := range labels {
		s.Classes = len(logits[i])
		s.Predicted[i] = Predict(logits[i])
		if m == ROCAUC || m == AveragePrecision {
			s.LogOdds = append(s.LogOdds, logOdds(logits[i]))
		}
	}
	return s
}

// Scorer scores a sample whose examples count by their weights, or with nil each once. A call takes time
// in proportion to the examples.
type Scorer func(weights []float64) (float64, error)

// Scorer panics on an unknown metric.
func (m Metric) Scorer(s Sample) Scorer {
	if len(s.Labels) == 0 {
		return func([]float64) (float64, error) { return math.NaN(), undefined(m, "there are no examples") }
	}
	switch m {
	case Spearman:
		return spearman(s)
	case ROCAUC:
		return newRanking(s.positives(), s.LogOdds).auc
	case AveragePrecision:
		return newRanking(s.positives(), s.LogOdds).averagePrecision
	}
	formula, known := byCounts[m]
	if !known {
		panic("metric: unknown metric " + string(m))
	}
	return func(weights []float64) (float64, error) { return formula(s.count(weights)) }
}

func (s Sample) positives() []bool {
	positive := make([]bool, len(s.Labels))
	for i, label := range s.Labels {
		positive[i] = label == 1
	}
	return positive
}

func weightOf(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}

// Predict returns the class with the largest logit, the first among equals.
func Predict(logits []float32) int { return max(0, slices.Index(logits, slices.Max(logits))) }

// logOdds ranks as class 1's probability does, but does not round to 1 for confident predictions.
func logOdds(logits []float32) float64 {
	others := float64(logits[0])
	for _, logit := range logits[2:] {
		v := float64(logit)
		others = max(others, v) + math.Log1p(math.Exp(-math.Abs(others-v)))
	}
	return float64(logits[1]) - others
}

func undefined(m Metric, why string) error { return fmt.Errorf("%s is %w: %s", m, ErrUndefined, why) }
