package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/survey"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// Progress returns what the answers have bought so far.
func (s *Session) Progress() Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	sample := s.asker.Sample(s.counted)
	p := Progress{Reviewed: len(s.answers), Sample: len(sample), CanUndo: len(s.steps) > 0, Commands: s.commands}
	s.count(&p)
	if s.measure != nil {
		s.measure.report(&p, s.asked.Labels, s.counted, sample)
		return p
	}

	p.wrong = s.asked.Wrong(s.counted, sample)
	p.Wrong, p.WrongRange = p.wrong.Value, p.wrong.Range
	for _, place := range s.choice.disputed {
		if _, answered := s.answers[s.asked.Rows[place]]; !answered {
			p.Otherwise++
		}
	}
	spare := s.spareCopies()
	p.Copies, p.CopiesInTest = len(spare[KeepOne]), len(spare[DropInTest])
	p.Advice = s.advice(p)
	return p
}

// Summary gives the Progress in a few sentences.
func (s *Session) Summary() []string {
	p := s.Progress()
	if p.Reviewed == 0 {
		return []string{fmt.Sprintf("There is no answer in %s yet.", s.about.File)}
	}
	sentences := []string{fmt.Sprintf("%s has %s: %d kept, %d relabelled, %d dropped and %d skipped.",
		s.about.File, quantity.Count(p.Reviewed, "answer"), p.Kept, p.Relabelled, p.Dropped, p.Skipped)}
	runs := s.about.Measuring
	switch {
	case p.Wrong != nil:
		sentences = append(sentences, p.wrong.String())
	case p.Score != nil:
		sentences = append(sentences, fmt.Sprintf("On true labels, the %s of %s is %.4f (95%% interval %.4f to %.4f).",
			p.Metric, runs[0], *p.Score, p.ScoreRange[0], p.ScoreRange[1]))
	case p.Gain != nil:
		sentences = append(sentences, fmt.Sprintf("On true labels, the %s of %s minus that of %s is %+.4f "+
			"(95%% interval %+.4f to %+.4f).", p.Metric, runs[1], runs[0], *p.Gain, p.GainRange[0], p.GainRange[1]))
	}
	if p.Advice != "" {
		sentences = append(sentences, p.Advice)
	}
	return sentences
}

func (s *Session) count(p *Progress) {
	moved := map[[2]int]int{}
	for row, answer := range s.answers {
		switch answer.Class {
		case s.label(row):
			p.Kept++
		case data.Dropped:
			p.Dropped++
		case data.Skipped:
			p.Skipped++
		default:
			p.Relabelled++
			if answer.Counts() {
				moved[[2]int{s.label(row), answer.Class}]++
			}
		}
	}
	p.Confusions = []Confusion{}
	for pair, count := range moved {
		p.Confusions = append(p.Confusions, Confusion{Label: pair[0], True: pair[1], Count: count})
	}
	slices.SortFunc(p.Confusions, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, a.Label-b.Label, a.True-b.True)
	})
}

// advice goes by the last answers in the file, since the judge cannot see the mistakes that it has learnt.
func (s *Session) advice(p Progress) string {
	const recent, worthwhile = 50, 5
	seen, changed := 0, 0
	for _, l := range slices.Backward(s.ledger.sheet.lines) {
		if seen == recent {
			break
		}
		if answer, answered := s.answers[l.row]; answered && answer.Purpose == "" && answer.Class != data.Skipped {
			seen++
			if answer.Class != s.label(l.row) {
				changed++
			}
		}
	}
	switch {
	case len(s.upcoming(1)) == 0:
		return "Every example has an answer."
	case s.choice.err != nil:
		return fmt.Sprintf("The questions no longer follow your answers, which are safe: %v.", s.choice.err)
	case p.Wrong == nil:
		return fmt.Sprintf("Go on: the first estimate needs %d answers to random questions.", survey.Fewest)
	case len(s.counted) < recent:
		return "Go on: the first questions are random, and later ones are chosen to find the mistakes."
	case seen == 0:
		return ""
	case changed >= worthwhile:
		return fmt.Sprintf("Worth going on: %d of your last %d answers changed a label.", changed, seen)
	case len(s.counted) < 2*recent:
		return "Few labels were wrong so far. The chosen questions, which follow the random ones, may find more."
	}
	return fmt.Sprintf("You may stop: %d of your last %d answers changed a label.", changed, seen)
}
