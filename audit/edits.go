package audit

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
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

func (d *decisions) newEdits(ctx context.Context) (*edits, error) {
	result, err := d.examine(ctx, false)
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
func (d *decisions) addFlag(l line, edits *edits) error {
	if l.flagged == "" {
		return nil
	}
	flagged, err := strconv.ParseBool(strings.ToLower(l.flagged))
	if err != nil {
		return fmt.Errorf("flagged is %.40q, not true or false", l.flagged)
	}
	l.decision, l.newLabel = "keep", l.suggested
	if flagged {
		l.decision = "relabel"
	}
	if edits == nil {
		return d.add(l)
	}

	row, err := d.rowOf(l)
	if err != nil {
		return err
	}
	was := edits.audited[row]
	const rounding = 0.006 // a spreadsheet may save two decimals
	if doubt := labeltext.Number(strings.Replace(l.doubt, ",", ".", 1)); math.Abs(doubt-was.Doubt) > rounding {
		return fmt.Errorf("the example %.80q has another doubt now, so your edits cannot be told from the judge's "+
			"flags; %s or, if you have checked every flag, delete the column doubt", l.id, asAudited)
	}
	switch {
	case flagged != was.Flagged || flagged && d.class(l.suggested) != was.Suggested:
		edits.changed = true
		return d.add(l)
	case !flagged:
		return nil
	}
	edits.unseen--
	if was.Split != userfiles.Train || edits.weak {
		return nil
	}
	return d.add(l)
}
