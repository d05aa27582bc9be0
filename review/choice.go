package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/metric"
)

// choice is what the judge made of the answers at one time. It is replaced, and never changed. That of a session
// which measures is empty.
type choice struct {
	// These are by place.
	suggested []int
	doubts    []float64
	// These list places: in the order of asking, with the most doubtful first, and those that seem wrong.
	ranking, byDoubt, disputed []int

	changes  int // of the session, when it was begun
	err      error
	replaced chan struct{}
}

// startJudge makes the first choice. The judge sees only the examples that are asked about, so that a test set
// has no say in what is trained on.
func (s *Session) startJudge(ctx context.Context, readOnly bool) error {
	twins, err := s.all.FindCopies(ctx)
	if err != nil {
		return err
	}
	s.copies = s.copiesOf(twins)
	task, err := s.asked.JudgeTask(ctx, s.copies.original)
	if err != nil {
		return err
	}
	findings, err := task.Fit(ctx)
	if err != nil {
		return fmt.Errorf("the judge: %w", err)
	}
	if agreement := judge.Agree(findings.Scores, task.Labels); agreement.Weak() {
		warning := fmt.Sprintf("the judge is too weak to trust its suggestions: %s; %s", agreement, s.asked.Remedy())
		s.about.Warnings = append(s.about.Warnings, warning)
	}
	for _, features := range task.Features {
		s.about.Warnings = append(s.about.Warnings, features.Warnings...)
	}
	if !readOnly {
		if s.neighbours, err = newNeighbours(ctx, s.asked, task.Features[0]); err != nil {
			return err
		}
		s.habits = newHabits(s.asked, s.previews.held)
	}

	inquiry := task.Inquire(findings.Scores)
	if s.choice = s.choose(ctx, inquiry); s.choice.err != nil {
		return s.choice.err
	}
	s.background.Go(func() {
		for s.await(s.answered) {
			next := s.choose(s.ctx, inquiry)
			s.mu.Lock()
			close(s.choice.replaced)
			s.choice = next
			s.mu.Unlock()
			wake(s.nextUsed)
		}
	})
	return nil
}

// choose keeps the last choice if it fails, so that a person can go on.
func (s *Session) choose(ctx context.Context, inquiry *judge.Inquiry) (c *choice) {
	s.mu.Lock()
	c = new(*cmp.Or(s.choice, &choice{}))
	c.changes, c.replaced = s.changes, make(chan struct{})
	seen := data.Answers{}
	for place, class := range s.counted {
		if s.answers[s.asked.Rows[place]].Purpose == "" {
			seen[place] = class
		}
	}
	s.mu.Unlock()

	defer device.Recover(&c.err)
	posterior, err := inquiry.Posterior(ctx, seen)
	if c.err = err; err != nil {
		return c
	}
	c.suggested, c.doubts, c.disputed = make([]int, len(posterior)), make([]float64, len(posterior)), nil
	for place, q := range posterior {
		label := s.asked.Labels[place]
		c.suggested[place] = metric.Predict(q)
		c.doubts[place] = float64(1 - q[label])
		if c.suggested[place] != label {
			c.disputed = append(c.disputed, place)
		}
	}
	c.ranking = s.asker.Rank(posterior)
	c.byDoubt = data.Span(0, len(posterior))
	slices.SortFunc(c.byDoubt, func(a, b int) int { return cmp.Or(cmp.Compare(c.doubts[b], c.doubts[a]), a-b) })
	return c
}

// Settle waits until the choice of questions follows from all answers.
func (s *Session) Settle(ctx context.Context) error {
	for s.measure == nil {
		s.mu.Lock()
		c, changes := s.choice, s.changes
		s.mu.Unlock()
		if c.changes == changes {
			return c.err
		}
		select {
		case <-c.replaced:
		case <-s.ctx.Done():
			return errClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
