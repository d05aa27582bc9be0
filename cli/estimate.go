package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/sweep"
)

// estimatePatience is how long a dry run may read data and time steps.
const estimatePatience = 5 * time.Second

func estimate(ctx context.Context, plan *sweep.Plan, options sweep.Options) *sweep.Estimate {
	ctx, cancel := context.WithTimeout(ctx, estimatePatience)
	defer cancel()
	return new(plan.Estimate(ctx, options))
}

// logEstimate is for a sweep that is about to start.
func (a *app) logEstimate(ctx context.Context, plan *sweep.Plan, options sweep.Options) {
	if a.display == nil {
		return
	}
	var text strings.Builder
	t := newTextTable(&text)
	printEstimate(t, plan, estimate(ctx, plan, options))
	_ = t.flush() // into memory
	a.display.log(quantity.Count(len(plan.Runs), "run") + "; " + strings.TrimSpace(text.String()))
}

func printEstimate(t *textTable, plan *sweep.Plan, e *sweep.Estimate) {
	switch {
	case e.Seconds > 0 && e.Unknown > 0:
		t.line("time left: more than " + quantity.Roughly(e.Seconds))
	case e.Seconds > 0:
		t.line("time left: about " + quantity.Roughly(e.Seconds) + ", which may be off by a factor of 2 or more")
	case e.Unknown > 0:
		t.line("time left: cannot tell")
	default:
		t.line("time left: none")
	}
	basis := func(runs int, what string) {
		if runs > 0 {
			t.line(fmt.Sprintf("  %s %s", quantity.Count(runs, "run"), what))
		}
	}
	basis(e.Finished, "finished")
	basis(e.Stored, "judged by stored runs of the same data and net")
	basis(e.Timed, "judged by a few timed steps")
	basis(e.Published, "judged by the leaderboard's times, on another machine")
	basis(e.AsBase, "counted as base, though a method can take several times as long")
	basis(e.Unchecked, "counted whether finished or not, since the data was not read in time")
	basis(e.Unknown, fmt.Sprintf("not counted: no similar run is stored, and the data and the net could "+
		"not be tried within %v and without a download", estimatePatience))
	if e.Seconds > 0 && slices.ContainsFunc(plan.Runs, func(c curbench.Config) bool { return c.Freeze }) {
		t.line("  computing a frozen net's features, which is done once, is not counted")
	}
}
