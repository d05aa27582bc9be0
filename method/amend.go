package method

import (
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "amend",
		Summary:  "a few checked labels, each spread to the examples that are alike",
		Needs:    []Need{NeedsJudge},
		Revision: judge.Revision + judge.InquiryRevision - 1,
		New:      func() any { return &amend{defaultTargets} },
	})
}

// amend trains on the probability of each example's true class, given its label, a judge that never saw that
// label, and the answers about other examples. Without answers it is crossfit.
type amend struct{ softTargets }

func (m *amend) Start(run *train.Run) error {
	if len(run.Answers()) > 0 {
		run.PreferLast()
		m.aim(run, run.Amended())
		return nil
	}
	scores, labels := run.JudgeScores(string(judge.Kernel)), run.Labels()
	calibration, _ := judge.Calibrate(scores, labels)
	m.aim(run, calibration.Posterior(scores, labels))
	return nil
}
