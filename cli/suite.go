package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/slurm"
	"github.com/curbench-go/curbench/report"
	"github.com/curbench-go/curbench/sweep"
)

// readSuite returns the plan of the tasks that can be read, and warns of the others. A dry run keeps those,
// since it has tried no download.
func (a *app) readSuite(ctx context.Context, suite *sweep.Suite, dryRun bool) (*sweep.Plan, error) {
	options := a.options
	options.Offline = options.Offline || dryRun
	plan, err := suite.Read(ctx, options)
	if err != nil {
		return nil, err
	}
	if len(plan.Runs) == 0 && !dryRun {
		return nil, fmt.Errorf("no task of the suite can be read:\n  %s", strings.Join(suite.Missing, "\n  "))
	}
	a.display.close()
	lacks := "the suite goes on without "
	if dryRun {
		plan, lacks = suite.Plan, "a dry run cannot read "
	}
	for _, reason := range suite.Missing {
		warn([]string{lacks + reason})
	}
	for _, name := range suite.OtherCopies {
		warn([]string{"the stored scores are for other files, and cannot be compared on " + name})
	}
	return plan, nil
}

// place prints where a suite's methods stand.
func (a *app) place(suite *sweep.Suite, dirs []string) error {
	file := filepath.Join(a.options.Out, "suite-"+suite.Name+".csv")
	placing, err := suite.Place(file, dirs...)
	if err != nil {
		return err
	}
	var whole bytes.Buffer
	var shown map[string]json.RawMessage
	if err := placing.Report.Write(&whole, "json"); err != nil {
		return err
	}
	if err := json.Unmarshal(whole.Bytes(), &shown); err != nil {
		return err
	}
	if shown["suite"], err = json.Marshal(placing); err != nil {
		return err
	}
	return a.print(shown, func(t *textTable) {
		for _, board := range placing.Boards {
			printBoard(t, board, placing.Places)
		}
		t.line("Gains are points over the stored base, on the seeds that you ran; ▲ and ▼ are beyond chance.")
		t.line("Each method leads the next on the tasks that both have. Times are multiples of base's on the")
		t.line("same machine. † saw clean labels or the rate of noise, and is placed apart.")
		t.line("For all of it: curbench report " + slurm.Quote(file, a.options.Out) + " --benchmark --output report.html")
		for _, reason := range placing.Missing {
			t.line("Not run on " + reason)
		}
		if len(placing.Unstored) > 0 {
			t.line("No other method is stored for " + strings.Join(placing.Unstored, "; ") + ".")
		}
		if len(placing.OtherBase) > 0 {
			t.line("Here base scored otherwise than its stored runs, as it can on another kind of processor: " +
				strings.Join(placing.OtherBase, "; ") + ".")
		}
		for _, place := range placing.Places {
			printPlace(t, place)
		}
	})
}

func printBoard(t *textTable, board *report.Board, own []sweep.Place) {
	t.line("Leaderboard: " + board.Setting + "\n")
	t.row("  place", "method", "tasks", "gain", "95% interval", "time")
	for _, e := range board.Entries {
		mark := "  "
		if slices.ContainsFunc(own, func(p sweep.Place) bool { return p.Entry == e }) {
			mark = "> "
		}
		t.row(fmt.Sprint(mark, sweep.PlaceOn(board, e).Place), e.Name(), len(e.Gains),
			compare.Marked(e.Gain, e.Verdict), compare.Span(e.Low, e.High), e.Times())
	}
	t.line("")
}

func printPlace(t *textTable, p sweep.Place) {
	t.line("\nGains of " + p.Name() + ":")
	for _, g := range p.Gains {
		t.row("  "+g.Task, compare.Points(g.Gain))
	}
	gain := compare.Points(p.Gain)
	if span := compare.Span(p.Low, p.High); span != "" {
		gain += " (" + span + ")"
	}
	t.line(fmt.Sprintf("In the mean of %s and %s it gains %s, in %s the time of base.",
		quantity.Count(len(p.Gains), "task"), quantity.Count(p.Seeds, "seed"), gain, p.Times()))
	t.line(fmt.Sprintf("In the setting %s, %s is in place %d of %d.", p.Setting, p.Name(), p.Place, p.Of))
}
