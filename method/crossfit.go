package method

import (
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/maths/lists"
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
				Judge:       "kernel",
				Trust:       "judge",
				softTargets: defaultTargets,
				folds:       defaultFolds,
			}
		},
	})
}

// crossfit has each example scored by a judge that learned from the other examples alone. From those
// scores and the labels it works out how labels go wrong, and trains on the probability of each
// example's true class. Where the labels are right, that is all but the label itself.
type crossfit struct {
	Judge string `param:"judge" choices:"kernel linear net" help:"ridge regression on fixed features, with a kernel or without; or probes of the run's net"`
	Trust string `param:"trust" choices:"judge labels" help:"which to believe where the data cannot tell a weak judge from wrong labels"`
	softTargets
	folds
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
	m.aim(run, calibration.Posterior(scores, labels))
	return nil
}

func (m *crossfit) scores(run *train.Run) (scores [][]float32) {
	if m.Judge != "net" {
		return run.JudgeScores(m.Judge)
	}
	for _, p := range m.unseen(run) {
		scores = append(scores, lists.Convert[float32](p))
	}
	return scores
}
