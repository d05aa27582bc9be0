package review

import (
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/decisions"
)

// Next returns at most n open questions. The first is the current one, and stays so until it is answered.
func (s *Session) Next(n int) ([]Question, error) {
	s.mu.Lock()
	upcoming := s.upcoming(n)
	if len(upcoming) > 0 {
		s.current = &upcoming[0]
	}
	s.mu.Unlock()
	defer wake(s.nextUsed)

	questions := make([]Question, len(upcoming))
	for i, q := range upcoming {
		var err error
		if questions[i], err = s.question(s.asked.Rows[q.Place], q.Random); err != nil {
			return nil, err
		}
	}
	return questions, nil
}

// upcoming needs the lock. An example that was decided in bulk is still asked when the sample comes to it.
func (s *Session) upcoming(n int) (questions []judge.Question) {
	ranking := s.choice.ranking
	if s.measure != nil {
		ranking = s.asker.Order
	}
	var open []int
	for _, place := range ranking {
		if len(open) >= n {
			break
		}
		if _, answered := s.answers[s.asked.Rows[place]]; !answered {
			open = append(open, place)
		}
	}
	if s.measure == nil {
		questions = s.asker.Next(s.counted, open, len(open))
	} else {
		for _, place := range open {
			questions = append(questions, judge.Question{Place: place, Random: true})
		}
	}
	if s.current != nil && n > 0 {
		questions = slices.DeleteFunc(questions, func(q judge.Question) bool { return q.Place == s.current.Place })
		questions = slices.Insert(questions, 0, *s.current)
	}
	return questions[:min(len(questions), max(n, 0))]
}

// prepareQuestions finds the neighbours and the thumbnails of the coming questions, before a key asks for them.
func (s *Session) prepareQuestions() {
	const ahead = 8
	for s.await(s.nextUsed) {
		s.mu.Lock()
		upcoming := s.upcoming(ahead)
		s.mu.Unlock()
		for _, q := range upcoming {
			_, _ = s.question(s.asked.Rows[q.Place], q.Random) // Next reports a failure
		}
	}
}

func (s *Session) find(id string) (row int, err error) {
	row, ok := s.rowOf[id]
	if !ok {
		return 0, usage.Errorf("no example under review has the id %.80q", id)
	}
	return row, nil
}

// Example returns any example in full.
func (s *Session) Example(id string) (Question, error) {
	row, err := s.find(id)
	if err != nil {
		return Question{}, err
	}
	s.mu.Lock()
	random := s.measure != nil || s.current != nil && s.current.Random && s.current.Place == s.placeOf[row]
	s.mu.Unlock()
	return s.question(row, random)
}

// Picture returns an image at its full size, in a type that browsers show.
func (s *Session) Picture(id string) (content []byte, mediaType string, err error) {
	row, err := s.find(id)
	if err != nil {
		return nil, "", err
	}
	pictures, ok := s.all.Dataset.Examples.(describe.Pictured)
	if !ok {
		return nil, "", usage.Errorf("the example %.80q is no image", id)
	}
	return pictures.Picture(row)
}

func (s *Session) question(row int, random bool) (q Question, err error) {
	defer device.Recover(&err)
	rows := []int{row}
	if !random && s.neighbours != nil {
		rows = append(rows, s.neighbours.of(row)...)
	}
	items := s.items(rows)
	q = Question{Item: items[0], Random: random, Neighbours: items[1:], Unusual: []Cell{}}
	for i := range q.Neighbours {
		q.Neighbours[i].Preview = q.Neighbours[i].Shortened()
	}
	_, q.HasPicture = s.all.Dataset.Examples.(describe.Pictured)
	if random {
		q.Suggested, q.Doubt = nil, nil
	} else {
		q.Unusual = s.habits.broken(q.Cells, q.Label)
	}
	return q, nil
}

// items have their whole previews.
func (s *Session) items(rows []int) []Item {
	previews := s.previews.of(s.ctx, rows)
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.all.Dataset
	items := make([]Item, len(rows))
	for i, row := range rows {
		item := Item{ID: d.RowID(row), Split: s.all.Splits[s.indexOf[row]], Label: s.label(row), Preview: previews[i]}
		if answer, answered := s.answers[row]; answered {
			item.Decision, _ = decisions.Words(answer.Class, item.Label, d.Classes)
			if item.Decision == Relabel {
				item.NewLabel = &answer.Class
			}
		}
		if class, ok := s.suggestion(row); ok {
			item.Suggested, item.Doubt = &class, new(s.choice.doubts[s.placeOf[row]])
		}
		if s.measure == nil && s.copies.original[row] != row {
			item.CopyOf = d.RowID(s.copies.original[row])
		}
		items[i] = item
	}
	return items
}

// suggestion needs the lock. There is none where a person has named the class.
func (s *Session) suggestion(row int) (class int, ok bool) {
	place := s.placeOf[row]
	if answer, checked := s.counted[place]; s.measure != nil || place < 0 || checked && answer >= 0 {
		return 0, false
	}
	return s.choice.suggested[place], true
}
