package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/decisions"
)

// List returns the examples that pass a filter, the most doubtful first. Copies come group by group.
func (s *Session) List(filter Filter) (Listing, error) {
	const usual, most = 50, 1000
	found := s.search(filter.Search)
	s.mu.Lock()
	rows, err := s.filtered(filter, found)
	s.mu.Unlock()
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Total: len(rows)}
	rows = rows[min(max(filter.Offset, 0), len(rows)):]
	listing.Items = s.items(rows[:min(cmp.Or(max(filter.Limit, 0), usual), most, len(rows))])
	for i := range listing.Items {
		listing.Items[i].Preview = listing.Items[i].Shortened()
	}
	return listing, nil
}

// search says of each row whether it has all the words. It returns nil if there are none.
func (s *Session) search(query string) (found []bool) {
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 {
		return nil
	}
	found = make([]bool, len(s.indexOf))
	for _, row := range s.all.Rows {
		parts := []string{s.all.Dataset.RowID(row)}
		if s.previews.held != nil {
			parts = append(parts, s.previews.held[row].Texts...)
			for _, cell := range s.previews.held[row].Cells {
				parts = append(parts, cell[1])
			}
		}
		content := strings.ToLower(strings.Join(parts, "\n"))
		found[row] = !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(content, word) })
	}
	return found
}

// filtered needs the lock.
func (s *Session) filtered(filter Filter, found []bool) ([]int, error) {
	isOpen := func(row int) bool {
		_, answered := s.answers[row]
		return !answered
	}
	shows := map[string]func(row int) bool{
		"all":      func(int) bool { return true },
		"copies":   func(int) bool { return true },
		"open":     isOpen,
		"answered": func(row int) bool { return !isOpen(row) },
		"changed": func(row int) bool {
			class := s.answers[row].Class
			return !isOpen(row) && class != s.label(row) && class != data.Skipped
		},
		"doubtful": func(row int) bool {
			class, ok := s.suggestion(row)
			return ok && class != s.label(row) && isOpen(row)
		},
	}[cmp.Or(filter.Show, "all")]
	if shows == nil {
		return nil, usage.Errorf("a list shows all, open, answered, changed, doubtful or copies, not %.40q", filter.Show)
	}

	var rows []int
	if filter.Show == "copies" {
		rows = slices.Concat(s.copies.groups...)
	} else {
		for _, place := range s.choice.byDoubt {
			rows = append(rows, s.asked.Rows[place])
		}
		for _, row := range s.all.Rows {
			if s.measure != nil || s.placeOf[row] < 0 {
				rows = append(rows, row)
			}
		}
	}
	return slices.DeleteFunc(rows, func(row int) bool {
		return found != nil && !found[row] || filter.Label != nil && s.label(row) != *filter.Label || !shows(row)
	}), nil
}

// DecideAll gives one decision to all examples that pass a filter, whatever its Offset and Limit, as one step. It
// returns how many have changed. The answers are marked as given in bulk, and count in no estimate.
func (s *Session) DecideAll(filter Filter, decision string, class int) (n int, err error) {
	if s.measure != nil && decision != Withdraw {
		return 0, errInBulk
	}
	found := s.search(filter.Search)
	return s.take(func() (edit, error) {
		rows, err := s.filtered(filter, found)
		if err != nil {
			return nil, err
		}
		e := edit{}
		for _, row := range rows {
			before, answered := s.answers[row]
			own, ownClass := decision, class
			if decision == Suggested {
				suggested, ok := s.suggestion(row)
				if !ok || answered && before.Class == data.Dropped {
					continue
				}
				own, ownClass = Relabel, suggested
			}
			answer, err := s.answerOf(row, own, ownClass, decisions.InBulk)
			if err != nil {
				return nil, err
			}
			// An answer that stays the same stays one that a person has seen, and so must all that measure.
			if answer == nil || answer.Purpose == decisions.InBulk && (!answered || before.Class != answer.Class) {
				e[row] = answer
			}
		}
		return e, nil
	})
}

var errInBulk = usage.Errorf("a run is measured by answers that a person has seen, so give them one by one")
