package method

import (
	"slices"

	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "crossfit",
		Summary:  "labels corrected by a judge that never saw them, the surest examples first",
		Needs:    []Need{NeedsJudge, NeedsProbes},
		Cuts:     true,
		Revision: judge.Revision,
		New: func() any {
			return &crossfit{
				Judge:   "kernel",
				Trust:   "judge",
				First:   0.5,
				ranking: ranking{Order: "easy", Balanced: true},
				folds:   defaultFolds,
			}
		},
	})
}

// crossfit has each example scored by a judge that learned from the other examples alone. From those
// scores and the labels it works out how labels go wrong, and trains on the probability of each
// example's true class. Where the labels are right, that is all but the label itself.
type crossfit struct {
	Judge string  `param:"judge" choices:"kernel linear net" help:"ridge regression on fixed features, with a kernel or without; or probes of the run's net"`
	Trust string  `param:"trust" choices:"judge labels" help:"which to believe where the data cannot tell a weak judge from wrong labels"`
	First float64 `param:"start" range:"(0,1]" help:"share of the examples to start from; it reaches 1 halfway through the run"`
	ranking
	folds

	targets [][]float32 `state:"-"` // by id
	order   []int       `state:"-"`
}

func (m *crossfit) spares(need Need) bool {
	if m.Judge == "net" {
		return need == NeedsJudge
	}
	return need == NeedsProbes
}

func (m *crossfit) Start(run *train.Run) error {
	scores, labels := m.scores(run), run.Labels()
	calibration, cautious := judge.Calibrate(scores, labels)
	if m.Trust == "labels" {
		calibration = cautious
	}
	m.targets = calibration.Posterior(scores, labels)
	m.order = m.first(run, run.Size(), func() (doubts []float64) {
		for _, target := range m.targets {
			doubts = append(doubts, 1-float64(slices.Max(target)))
		}
		return doubts
	})
	return nil
}

func (m *crossfit) scores(run *train.Run) (scores [][]float32) {
	if m.Judge != "net" {
		return run.JudgeScores(m.Judge)
	}
	for _, p := range m.unseen(run) {
		scores = append(scores, convert[float32](p))
	}
	return scores
}

func (m *crossfit) Select(run *train.Run) []int {
	grown := min(2*float64(run.Epoch())/float64(run.Epochs()), 1)
	return m.order[:max(ceil(run.Size(), m.First+(1-m.First)*grown), 1)]
}

// Loss records, as an example's weight, the probability that its label is right.
func (m *crossfit) Loss(step *train.Step) *tensor.Tensor {
	rows := pick(m.targets, step.IDs)
	weights := make([]float64, len(rows))
	for i, label := range step.Labels {
		weights[i] = float64(rows[i][label])
	}
	values := slices.Concat(rows...)
	inDoubt := func(q float32) bool { return q != 0 && q != 1 }
	if slices.Min(weights) == 1 && !slices.ContainsFunc(values, inDoubt) {
		return step.Mean()
	}
	step.RecordWeights(weights)
	t := step.Tape
	targets := t.Constant(values, step.Logits.Shape()...)
	return t.Mean(t.CrossEntropy(step.Logits, targets))
}
