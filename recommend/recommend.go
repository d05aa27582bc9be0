// Package recommend answers "what should I train with, and is it really better?" within a budget of time.
//
// Candidates race on validation scores. The winner is then compared with the best plain training on
// test scores, over seeds that took no part in the race:
//
//	lineup.go    which candidates suit the data, with methods.go for the methods' parameters
//	contest.go   the runs that are known, and how more are made in the time that is left
//	race.go      choose one candidate with a method, and one without
//	confirm.go   add seeds until the gain is clear, by the rule of internal/compare
//	workers.go   train the runs, side by side
//	refit.go     train the winner on all examples
//	journal.go   what a later call needs to go on
//	answer.go    the result, with offer.go for its run, and words.go, command.go and page.go to present it
package recommend

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// Question is what to choose among, and how long that may take.
type Question struct {
	// Config gives the data, its setting and what is not to be tuned, such as Epochs or LearningRate.
	// The race counts its seeds from Seed, and the confirmation from Seed + 100. Net, Method, Params
	// and Control must be left out. Refit is about the run that is handed over alone, and is taken as set
	// for own data without made-up noise or imbalance.
	Config curbench.Config
	// Nets and Methods default to those that suit the data. Methods may name a group, such as "paper".
	Nets    []string
	Methods []string
	// Budget defaults to ten minutes. It covers the earlier calls with this question and Options.Out.
	Budget time.Duration
	// Margin is the least difference in score that matters. It defaults to 0.01.
	Margin float64
}

// Run answers a question. It makes ordinary runs in Options.Out, with Options.Jobs of them side by side,
// by default as many as the cores and memory allow. Of the callbacks it uses Log, Progress and OnWait,
// one at a time.
//
// A budget that runs out is no error, and gives the verdict Undecided. After that, or after the
// context has ended, another call goes on from the stored runs.
func Run(ctx context.Context, question Question, options curbench.Options) (*Answer, error) {
	began := time.Now()
	question, err := question.checked()
	if err != nil {
		return nil, err
	}
	options.Out = cmp.Or(options.Out, "runs")
	w, err := newWorkers(ctx, options, began, question.Budget.Seconds())
	if err != nil {
		return nil, err
	}
	defer w.close()

	field, err := within(ctx, began.Add(question.Budget), w.grace(), func(ctx context.Context) (*lineup, error) {
		return lineUp(ctx, question, w)
	})
	if errors.Is(err, errOutOfTime) {
		return unread(question, time.Since(began).Seconds()), nil
	}
	if err != nil {
		return nil, err
	}

	c := &contest{
		track:       w,
		candidates:  field.candidates,
		jobs:        w.hire(field.candidates),
		budget:      question.Budget.Seconds(),
		margin:      question.Margin,
		firstSeed:   question.Config.Seed,
		withoutTest: field.outline.TestSize == 0,
		validErrs:   field.outline.ValidErrs,
		testErrs:    field.outline.TestErrs,
		refits:      question.Config.Refit || field.isReal(),
	}
	j, err := openJournal(field, c, w)
	if err != nil {
		return nil, err
	}
	defer j.unlock()
	c.save = j.save

	final, err := c.decide()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	answer := newAnswer(c, final, field, w)
	if err := cmp.Or(ctx.Err(), c.fault); err != nil {
		return nil, err
	}
	answer.Seconds = time.Since(began).Seconds()
	return answer, nil
}

// checked fills in the defaults.
func (q Question) checked() (Question, error) {
	q.Budget = cmp.Or(q.Budget, 10*time.Minute)
	c := q.Config
	switch {
	case q.Budget < 0:
		return q, usage.Errorf("the budget must be above 0, not %v", q.Budget)
	case c.Net != "" || c.Method != "" || len(c.Params) > 0 || c.Control:
		return q, usage.Errorf("a question's config takes no Net, Method, Params or Control; use Nets and Methods")
	}
	var err error
	q.Margin, err = compare.CheckMargin(q.Margin)
	return q, err
}
