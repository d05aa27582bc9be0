package train

import (
	"context"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/judge"
)

// Judge scores examples by a model of fixed features, each without its own label.
type Judge interface {
	// Scores is given the training split's rows with the labels to train on, and no other labels. The
	// findings hold the scores in Last.
	Scores(ctx context.Context, kind string, rows, labels []int) (*Findings, error)
}

// JudgeScores returns, by id, an estimate of each example's one-hot label from the examples outside its group, by
// ridge regression on fixed features. Its kind is "kernel" or "linear". The scores are stored and
// shared as a probe's findings are, and their time counts as a teacher's.
func (r *Run) JudgeScores(kind string) [][]float32 {
	switch {
	case r.job.Judge == nil:
		fail("the method asks for a judge's scores, and the loop was given no Judge")
	case kind != string(judge.Kernel) && kind != string(judge.Linear):
		fail("a judge is %q or %q, not %q", judge.Kernel, judge.Linear, kind)
	}
	r.tick()
	findings := must(r.job.Judge.Scores(r.ctx, kind, slices.Clone(r.job.Split.Train), r.Labels()))
	r.charge("judge "+kind, findings)
	return findings.Last
}

// Amender is a Judge that can use answers.
type Amender interface {
	// Amend is given the labels without the answers, and those by id. The findings hold the probability of each
	// example's true class in Last.
	Amend(ctx context.Context, rows, labels []int, answers data.Answers) (*Findings, error)
}

// Answers returns, by id, the true classes of the examples that were checked. Labels has them in place.
func (r *Run) Answers() data.Answers { return maps.Clone(r.job.Split.Answers) }

// Amended returns, by id, the probability of each example's true class, from the labels as they were given and
// the Answers. Its time counts as a teacher's.
func (r *Run) Amended() [][]float32 {
	amender, ok := r.job.Judge.(Amender)
	if !ok || len(r.job.Split.Answers) == 0 {
		fail("amending needs answers, and a Judge that is an Amender")
	}
	r.tick()
	split := r.job.Split
	findings := must(amender.Amend(r.ctx, slices.Clone(split.Train), slices.Clone(split.GivenLabels), r.Answers()))
	r.charge("amend", findings)
	return findings.Last
}

// taughtByJudge reports whether the method's teacher is the judge.
func (r *Run) taughtByJudge() bool {
	return r.parts.Teacher != nil && r.parts.Teacher() == judge.Teacher
}

// judgeLogits returns the judge's scores, scaled so that their softmax is the probability of each
// true class.
func (r *Run) judgeLogits(ids []int) [][]float32 {
	if r.judged == nil {
		r.judged = r.JudgeScores(string(judge.Kernel))
		bold, _ := judge.Calibrate(r.judged, r.Labels())
		r.sharpness = float32(bold.Sharpness)
	}
	logits := make([][]float32, len(ids))
	for i, id := range ids {
		for _, score := range r.judged[id] {
			logits[i] = append(logits[i], r.sharpness*score)
		}
	}
	return logits
}
