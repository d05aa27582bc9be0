package review

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/subject"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

const simulatedReviews, mostAnswers = 2000, 500

// stop is a rule by which a simulated person ends a review, who looks after every answer.
type stop struct {
	name  string
	stops func(answers int, value, width float64) bool
}

var stops = []stop{
	{"at 50", func(n int, _, _ float64) bool { return n >= 50 }},
	{"at 200", func(n int, _, _ float64) bool { return n >= 200 }},
	{"at 500", func(int, float64, float64) bool { return false }},
	{"30 wide", func(_ int, _, width float64) bool { return width < 0.3 }},
	{"25 wide", func(_ int, _, width float64) bool { return width < 0.25 }},
	{"20 wide", func(_ int, _, width float64) bool { return width < 0.2 }},
	{"15 wide", func(_ int, _, width float64) bool { return width < 0.15 }},
	{"10 wide", func(_ int, _, width float64) bool { return width < 0.1 }},
	{"as wide as its value", func(_ int, value, width float64) bool { return width < math.Abs(value) }},
}

// checkCoverage starts a review for each seed. A call of the function that begin returns gives one more answer.
func checkCoverage(
	t *testing.T, what string, truth float64, examples int, begin func(seed int) func() (*float64, *[2]float64),
) (widest float64) {
	covered, meanWidth, last := make([]int, len(stops)), 0.0, min(mostAnswers, examples)
	for seed := range simulatedReviews {
		answer, stopped := begin(seed), make([]bool, len(stops))
		for n := 1; n <= last; n++ {
			value, interval := answer()
			if value == nil {
				continue
			}
			width := interval[1] - interval[0]
			if n == 200 {
				widest = max(widest, width)
				meanWidth += width / simulatedReviews
			}
			for i, rule := range stops {
				if !stopped[i] && (n == last || rule.stops(n, *value, width)) {
					stopped[i] = true
					if interval[0] <= truth+1e-9 && truth-1e-9 <= interval[1] {
						covered[i]++
					}
				}
			}
		}
	}
	var shares []string
	for i, rule := range stops {
		share := float64(covered[i]) / simulatedReviews
		shares = append(shares, fmt.Sprintf("%.1f", 100*share))
		if share < 0.93 {
			t.Errorf("%s, stopping %s: the interval holds the truth in %.3f of the reviews", what, rule.name, share)
		}
	}
	t.Logf("%s %.3f, of %d: covered %s; after 200 answers %.1f points wide, at most %.1f",
		what, truth, examples, strings.Join(shares, " "), 100*meanWidth, 100*widest)
	return widest
}

// withTruth returns the examples of a set with real mistakes, and their true labels.
func withTruth(t *testing.T, name string) (asked *subject.Subject, truth []int) {
	path := filepath.Join(testenv.MistakesDir(t), name)
	config := curbench.Config{Data: path, Net: "lstm"}
	if name == "music" {
		config.Net = "mlp"
	}
	all, err := subject.Read(t.Context(), config, curbench.Options{Offline: true, Threads: 1, FeatureDir: t.TempDir()})
	testenv.Must(t, err)
	reader := all.NewReader()
	testenv.Must(t, reader.ReadTruth(path+"-truth.csv"))
	asked = all.Asked()
	for _, row := range asked.Rows {
		truth = append(truth, reader.Answers[row])
	}
	return asked, truth
}

// The chosen questions are the worst for an estimate: all of them find a mistake.
func TestTheIntervalHoldsTheShareOfWrongLabels(t *testing.T) {
	testenv.Full(t)
	for _, name := range testenv.Mistakes {
		t.Run(name, func(t *testing.T) {
			asked, truth := withTruth(t, name)
			var wrong, right []int
			for place, class := range truth {
				if class != asked.Labels[place] {
					wrong = append(wrong, place)
				} else {
					right = append(right, place)
				}
			}
			share := float64(len(wrong)) / float64(len(truth))
			widest := checkCoverage(t, "wrong", share, len(truth), func(seed int) func() (*float64, *[2]float64) {
				asker := &judge.Asker{Order: random.Seed(int64(seed)).Rand().Perm(len(truth))}
				answers := data.Answers{}
				questions := asker.Next(answers, slices.Concat(wrong, right), mostAnswers)
				return func() (*float64, *[2]float64) {
					place := questions[len(answers)].Place
					answers[place] = truth[place]
					estimate := asked.Wrong(answers, asker.Sample(answers))
					return estimate.Value, estimate.Range
				}
			})
			if widest >= 0.25 {
				t.Errorf("after 200 answers an interval is %.3f wide", widest)
			}
		})
	}
}

// Two judges stand for runs, one fitted to the labels as given and one to the true ones. They are tested on 700
// examples with real mistakes, none of whose labels they saw.
func TestTheIntervalHoldsTheTrueScore(t *testing.T) {
	testenv.Full(t)
	for _, name := range testenv.Mistakes {
		t.Run(name, func(t *testing.T) {
			const tested = 700
			asked, truth := withTruth(t, name)
			some := random.Seed(1).Rand().Perm(len(truth))[:tested]
			pick := func(all, places []int) (picked []int) {
				for _, place := range places {
					picked = append(picked, all[place])
				}
				return picked
			}
			var runs [][]int
			for _, labels := range [][]int{asked.Labels, truth} {
				task, err := asked.JudgeTask(t.Context(), nil)
				testenv.Must(t, err)
				task.Labels = labels
				findings, err := task.Fit(t.Context())
				testenv.Must(t, err)
				var predicted []int
				for _, scores := range findings.Scores {
					predicted = append(predicted, metric.Predict(scores))
				}
				runs = append(runs, predicted)
			}

			classes := len(asked.Dataset.Classes)
			score := func(m metric.Metric, run []int) float64 {
				sample := metric.Sample{Classes: classes, Labels: pick(truth, some), Predicted: pick(run, some)}
				value, err := m.Scorer(sample)(nil)
				testenv.Must(t, err)
				return value
			}
			check := func(what string, want float64, by metric.Metric, places []int, runs ...[]int) {
				m := &measure{tested: tested, classes: classes, metric: by}
				for _, run := range runs {
					m.predicted = append(m.predicted, pick(run, places))
				}
				labels := pick(asked.Labels, places)
				checkCoverage(t, what, want, len(places), func(seed int) func() (*float64, *[2]float64) {
					order, answers := random.Seed(int64(seed)).Rand().Perm(len(places)), data.Answers{}
					return func() (*float64, *[2]float64) {
						next := order[len(answers)]
						answers[next] = truth[places[next]]
						e := m.estimate(labels, answers, order[:len(answers)])
						return e.Value, e.Range
					}
				})
			}
			for _, m := range []metric.Metric{metric.Accuracy, metric.BalancedAccuracy} {
				check(string(m), score(m, runs[0]), m, some, runs[0])
			}
			disputed := slices.DeleteFunc(slices.Clone(some), func(i int) bool { return runs[0][i] == runs[1][i] })
			gain := score(metric.Accuracy, runs[1]) - score(metric.Accuracy, runs[0])
			check("gain", gain, metric.Accuracy, disputed, runs...)
		})
	}
}
