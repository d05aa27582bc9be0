package metric_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

func TestScoresEqualScikitLearnAndSciPy(t *testing.T) {
	type sample struct {
		Labels []int
		Logits [][]float32
		Scores map[metric.Metric]metric.Value
	}
	for name, c := range testenv.Fixture[sample](t, "metrics") {
		for m, want := range c.Scores {
			got, err := m.Score(c.Labels, c.Logits)
			if want.Defined() && !(math.Abs(got-float64(want)) < 1e-12) || !want.Defined() && (!math.IsNaN(got) || err == nil) {
				t.Errorf("%s, %s: %v (%v), want %v", name, m, got, err, want)
			}
		}
	}
}

func TestAConventionalValueIsCalledUndefined(t *testing.T) {
	for _, m := range []metric.Metric{metric.F1, metric.Matthews} {
		if score, err := m.Score([]int{0, 0}, [][]float32{{1, 0}, {1, 0}}); score != 0 || !errors.Is(err, metric.ErrUndefined) {
			t.Errorf("%s: %v, %v", m, score, err)
		}
	}
}

func TestAUCRanksConfidentPredictions(t *testing.T) {
	if auc, _ := metric.ROCAUC.Score([]int{0, 1}, [][]float32{{0, 50}, {0, 60}}); auc != 1 {
		t.Errorf("ROC-AUC is %v", auc)
	}
}

func TestWeightsCountAsRepeats(t *testing.T) {
	labels := []int{0, 1, 1, 0, 1}
	logits := [][]float32{{1, 0}, {1, 0}, {0, 2}, {0, 1}, {0, 3}}
	for _, m := range slices.DeleteFunc(metric.All(), func(m metric.Metric) bool { return m == metric.Spearman }) {
		got, _ := m.Scorer(m.Sample(labels, logits))([]float64{2, 1, 1, 1, 0})
		want, _ := m.Score([]int{0, 0, 1, 1, 0}, slices.Concat(logits[:1], logits[:4]))
		if math.Abs(got-want) > 1e-12 {
			t.Errorf("%s is %v, not %v", m, got, want)
		}
	}
}

// The ends are SciPy's, from binomtest(right, 50).proportion_ci().
func TestTheIntervalOfAccuracyIsClopperAndPearsons(t *testing.T) {
	for right, want := range map[int][]float64{50: {0.929, 1}, 35: {0.554, 0.821}, 0: {0, 0.071}} {
		for _, copies := range []int{1, 4} {
			s := metric.Sample{Classes: 2}
			for i := range 50 * copies {
				s.Labels = append(s.Labels, 0)
				s.Predicted = append(s.Predicted, min(i%50/max(right, 1)+1-min(right, 1), 1))
				s.Groups = append(s.Groups, i%50)
			}
			low, high := metric.Accuracy.Interval(s)
			if math.Abs(low-want[0]) > 0.012 || math.Abs(high-want[1]) > 0.012 {
				t.Errorf("%d right, %d times each: %v to %v, not %v", right, copies, low, high, want)
			}
		}
	}
}

func TestIntervalsCoverTheScoreOnARareClass(t *testing.T) {
	stream := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) (labels []int, logits [][]float32) {
		for range n {
			label := stream.IntN(10) / 9
			labels = append(labels, label)
			logits = append(logits, [][]float32{{1.5, float32(2.5*float64(label) + stream.NormFloat64())}}...)
		}
		return labels, logits
	}
	allLabels, allLogits := draw(200_000)
	for _, m := range metric.All() {
		truth, _ := m.Score(allLabels, allLogits)
		missed := 0
		for range 40 {
			if low, high := m.Interval(m.Sample(draw(150))); !(low <= truth && truth <= high && high-low < 0.7) {
				missed++
			}
		}
		if missed > 4 {
			t.Errorf("%d of 40 intervals of %s miss %v, or say nothing", missed, m, truth)
		}
	}
}
