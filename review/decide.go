package review

import (
	"maps"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/subject"
)

// edit gives some rows an answer, or with nil takes theirs away.
type edit map[int]*subject.Answer

// step is what Undo needs.
type step struct {
	back edit
	// question is the one that it answered, or nil.
	question *judge.Question
}

// Decide takes some answers as one step. They are on the disk when it returns. After an error nothing has changed.
func (s *Session) Decide(all ...Decision) error {
	_, err := s.take(func() (edit, error) {
		e := edit{}
		for _, d := range all {
			row, err := s.find(d.ID)
			if err != nil {
				return nil, err
			}
			if e[row], err = s.answerOf(row, d.Decision, d.Class, ""); err != nil {
				return nil, err
			}
		}
		return e, nil
	})
	return err
}

// answerOf needs the lock. What has once measured a run stays apart from training.
func (s *Session) answerOf(row int, decision string, class int, purpose string) (*subject.Answer, error) {
	if s.measure != nil || s.answers[row].Purpose == decisions.ToMeasure {
		purpose = decisions.ToMeasure
	}
	switch decision {
	case Withdraw:
		return nil, nil
	case Keep:
		class = s.label(row)
	case Drop:
		class = data.Dropped
	case Skip:
		class = data.Skipped
	case Relabel:
		if class < 0 || class >= len(s.about.Classes) {
			return nil, usage.Errorf("there is no class with the number %d", class)
		}
	default:
		return nil, usage.Errorf("the decision is %.40q, not keep, relabel, drop or skip", decision)
	}
	return &subject.Answer{Class: class, Purpose: purpose}, nil
}

// take makes an edit under the lock, as one step. It returns how many answers have changed.
func (s *Session) take(plan func() (edit, error)) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.refresh(); err != nil {
		return 0, err
	}
	e, err := plan()
	if err != nil {
		return 0, err
	}
	maps.DeleteFunc(e, func(row int, answer *subject.Answer) bool {
		before, had := s.answers[row]
		return answer == nil && !had || answer != nil && had && *answer == before
	})
	if len(e) == 0 {
		return 0, nil
	}
	back, err := s.apply(e)
	if err != nil {
		return 0, err
	}
	taken := step{back: back}
	if s.current != nil && e[s.asked.Rows[s.current.Place]] != nil {
		taken.question, s.current = s.current, nil
	}
	s.steps = append(s.steps, taken)
	return len(e), nil
}

// Undo takes the last step back, and returns the ids of its examples. A single one becomes the current question,
// if it is now open. The steps are those since Open, or since the file was changed from outside.
func (s *Session) Undo() (ids []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.refresh(); err != nil || len(s.steps) == 0 {
		return nil, err
	}
	last := s.steps[len(s.steps)-1]
	if _, err := s.apply(last.back); err != nil {
		return nil, err
	}
	s.steps = s.steps[:len(s.steps)-1]

	rows := slices.Sorted(maps.Keys(last.back))
	switch place := s.placeOf[rows[0]]; {
	case last.question != nil:
		s.current = last.question
	case len(rows) == 1 && place >= 0 && last.back[rows[0]] == nil:
		s.current = &judge.Question{Place: place, Random: s.measure != nil}
	case s.current != nil && last.back[s.asked.Rows[s.current.Place]] != nil:
		s.current = nil
	}
	for _, row := range rows {
		ids = append(ids, s.all.Dataset.RowID(row))
	}
	return ids, nil
}

// apply returns the edit that reverses it.
func (s *Session) apply(e edit) (back edit, _ error) {
	if err := s.ledger.write(e); err != nil {
		return nil, err
	}
	back = edit{}
	for row, answer := range e {
		back[row] = nil
		if before, had := s.answers[row]; had {
			back[row] = &before
		}
		s.set(row, answer)
	}
	s.changes++
	wake(s.answered)
	return back, nil
}

func (s *Session) set(row int, answer *subject.Answer) {
	place := s.placeOf[row]
	delete(s.answers, row)
	delete(s.counted, place)
	if answer == nil {
		return
	}
	s.answers[row] = *answer
	if place >= 0 && answer.Counts() {
		s.counted[place] = answer.Class
	}
}

// refresh takes over what another program has done to the file.
func (s *Session) refresh() error {
	if err := s.ledger.writable(); err != nil || !s.ledger.isStale() {
		return err
	}
	if err := s.load(); err != nil {
		return err
	}
	s.steps = nil
	if s.current != nil {
		if _, answered := s.counted[s.current.Place]; answered {
			s.current = nil
		}
	}
	s.changes++
	wake(s.answered)
	return nil
}

func (s *Session) load() error {
	answers, err := s.ledger.read()
	if err != nil {
		return err
	}
	s.answers, s.counted = map[int]subject.Answer{}, data.Answers{}
	for row, answer := range answers {
		// A run is measured only by answers that a person has seen.
		if s.indexOf[row] >= 0 && (s.measure == nil || answer.Counts()) {
			s.set(row, &answer)
		}
	}
	return nil
}
