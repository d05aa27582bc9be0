package method

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// Need is something that a method asks of the loop. Our own nets meet them all, and a net that lives
// elsewhere only some.
type Need string

// The needs.
const (
	// NeedsLogits is scoring examples apart from a step, as Run.Logits and Run.Losses do.
	NeedsLogits Need = "logits"
	// NeedsFeatures is Run.Features.
	NeedsFeatures Need = "features"
	// NeedsTeacher is Run.TeacherLogits, and what is made from it.
	NeedsTeacher Need = "teacher"
	// NeedsJudge is Run.JudgeScores.
	NeedsJudge Need = "judge"
	// NeedsProbes is Run.Probe and Run.Folds.
	NeedsProbes Need = "probes"
	// NeedsNet is changing the net, the gradients by its weights, or a second net of its kind.
	NeedsNet Need = "net"
	// NeedsImages is the hook Transform.
	NeedsImages Need = "images"
	// NeedsTexts is Run.Texts.
	NeedsTexts Need = "texts"
	// NeedsAnswers is Run.Answers, for a method that cannot do without.
	NeedsAnswers Need = "answers"
)

var needsInWords = map[Need]string{
	NeedsLogits:   "the net's logits for any example",
	NeedsFeatures: "the net's features",
	NeedsTeacher:  "a teacher's logits",
	NeedsJudge:    "fixed features for a judge",
	NeedsProbes:   "further trainings of the net",
	NeedsNet:      "the net's own layers and weights",
	NeedsImages:   "the training images",
	NeedsTexts:    "the training texts",
	NeedsAnswers:  "checked labels",
}

// sparing is a method whose parameters can leave it without one of its Spec's needs.
type sparing interface{ spares(need Need) bool }

// Narrow returns a copy of the spec, with only the needs that a method from Configure has.
func (s *Spec) Narrow(method any) *Spec {
	narrow := *s
	if m, ok := method.(sparing); ok {
		narrow.Needs = slices.DeleteFunc(slices.Clone(s.Needs), m.spares)
	}
	return &narrow
}

// WorksWith says why the method cannot run in a loop that meets only some needs, if so. The error
// wraps ErrNotApplicable.
func (s *Spec) WorksWith(met ...Need) error {
	for _, need := range s.Needs {
		if !slices.Contains(met, need) {
			return usage.Errorf("%s %w: it needs %s", s.Name, ErrNotApplicable, needsInWords[need])
		}
	}
	return nil
}

func (s *Spec) checkNeeds() error {
	for _, need := range s.Needs {
		if needsInWords[need] == "" {
			return fmt.Errorf("%q is not a need; use a constant such as method.NeedsLogits", need)
		}
	}
	return nil
}
