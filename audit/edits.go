package audit

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// edits tells what a person has changed in the audit's own CSV, by auditing again.
type edits struct {
	audited map[int]Example // by row
	weak    bool
	// unseen counts the audit's flags that the file has not been seen to keep.
	unseen  int
	changed bool
}

// readFlags takes a file with flagged and suggested.
func (s audited) readFlags(ctx context.Context, r *decisions.Reader, f *decisions.File) (err error) {
	var edits *edits
	if f.Has("doubt") {
		if edits, err = s.newEdits(ctx); err != nil {
			return err
		}
	}
	err = f.Each(func(l decisions.Line) error { return addFlag(r, l, edits) })
	if err == nil && edits != nil && !edits.any() {
		return fmt.Errorf("%s is the audit's own CSV, with no flag or suggestion changed, so it holds no "+
			"person's decision; edit it, or decide with \"curbench review\"", f.Path)
	}
	return err
}

func (s audited) newEdits(ctx context.Context) (*edits, error) {
	result, err := s.examine(ctx, false)
	if err != nil {
		return nil, err
	}
	e := &edits{audited: map[int]Example{}, weak: result.Weak, unseen: result.Flagged}
	for _, example := range result.Examples {
		e.audited[example.row] = example
	}
	return e, nil
}

// any takes a flagged line that was deleted for an edit too.
func (e *edits) any() bool { return e.changed || e.unseen > 0 }

// addFlag takes a line with flagged and suggested. edits is nil for a file that a person made. In the
// audit's own, a flag that was left as it was counts only where Files.AcceptSuggestions would take it.
func addFlag(r *decisions.Reader, l decisions.Line, edits *edits) error {
	if l.Flagged == "" {
		return nil
	}
	flagged, err := strconv.ParseBool(strings.ToLower(l.Flagged))
	if err != nil {
		return fmt.Errorf("flagged is %.40q, not true or false", l.Flagged)
	}
	l.Decision, l.NewLabel = "keep", l.Suggested
	l.Purpose = decisions.InBulk // nobody can tell which lines a person has seen
	if flagged {
		l.Decision = "relabel"
	}
	if edits == nil {
		return r.Add(l)
	}

	row, err := r.Row(l)
	if err != nil {
		return err
	}
	was := edits.audited[row]
	const rounding = 0.006 // a spreadsheet may save two decimals
	if doubt := labeltext.Number(strings.Replace(l.Doubt, ",", ".", 1)); math.Abs(doubt-was.Doubt) > rounding {
		return fmt.Errorf("the example %.80q has another doubt now, so your edits cannot be told from the judge's "+
			"flags; %s or, if you have checked every flag, delete the column doubt", l.ID, decisions.AsDecided)
	}
	suggested, known := r.Class(l.Suggested)
	switch {
	case flagged != was.Flagged || flagged && (!known || r.Dataset.Classes[suggested] != was.Suggested):
		edits.changed = true
		return r.Add(l)
	case !flagged:
		return nil
	}
	edits.unseen--
	if was.Split != userfiles.Train || edits.weak {
		return nil
	}
	return r.Add(l)
}
