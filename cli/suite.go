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
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/metric"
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

// place prints where a suite's methods stand. It keeps all the scores in a file, for a full report.
func (a *app) place(suite *sweep.Suite, dirs []string) error {
	placing, err := suite.Place(dirs...)
	if err != nil {
		return err
	}
	var scores, report bytes.Buffer
	file := filepath.Join(a.options.Out, "suite-"+suite.Name+".csv")
	if err := placing.Report.Write(&scores, "scores"); err != nil {
		return err
	}
	if err := atomicfile.WriteOutput(file, scores.Bytes()); err != nil {
		return err
	}
	if err := placing.Report.Write(&report, "json"); err != nil {
		return err
	}
	var shown map[string]json.RawMessage
	if err := json.Unmarshal(report.Bytes(), &shown); err != nil {
		return err
	}
	if shown["suite"], err = json.Marshal(placing); err != nil {
		return err
	}
	return a.print(shown, func(t *textTable) {
		for _, board := range placing.Boards {
			printTasks(t, board)
			printBoard(t, board)
		}
		t.line("Gains are points over the stored base, paired by seed, and times are multiples of base's on the")
		t.line("same machine. A method is ahead of another if it scores higher on the tasks that they share.")
		t.line("† saw clean labels or the rate of noise, and takes no other's place.")
		t.line("For a report on each task, give " + file + ` to "curbench report".`)
		for _, reason := range placing.Missing {
			t.line("Not run on " + reason)
		}
		for _, board := range placing.Boards {
			printPlaces(t, board)
		}
	})
}

func printTasks(t *textTable, board sweep.Board) {
	t.line(board.Setting + "\n")
	t.row("  task", "method", "base", "score", "gain", "time")
	for _, e := range board.Entries {
		for _, s := range e.Tasks {
			if e.New {
				t.row("  "+s.Task, e.Label, percent(s.Score-s.Gain), percent(s.Score), points(s.Gain), times(s.Time))
			}
		}
	}
	t.line("")
	if len(board.Unstored) > 0 {
		t.line("No other method is stored for " + strings.Join(board.Unstored, "; ") + ".\n")
	}
	if len(board.OtherBase) > 0 {
		t.line("Here base scored otherwise than its stored runs, as it can on another kind of processor, on " +
			strings.Join(board.OtherBase, "; ") + ".\n")
	}
}

func printBoard(t *textTable, board sweep.Board) {
	t.row("  place", "method", "tasks", "gain", "95% interval", "below base", "time")
	for _, e := range board.Entries {
		place, label := fmt.Sprint("  ", e.Place), e.Label
		if e.Privileged {
			place, label = fmt.Sprintf("  (%d)", e.Place), label+" †"
		}
		if e.New {
			place = ">" + place[1:]
		}
		t.row(place, label, len(e.Tasks), points(e.Gain), compare.ShowInterval(e.Low, e.High, 1),
			count(len(belowBase(e))), times(e.Time))
	}
	t.line("")
}

func printPlaces(t *textTable, board sweep.Board) {
	for _, e := range board.Entries {
		if !e.New {
			continue
		}
		field := slices.DeleteFunc(slices.Clone(board.Entries), func(other *sweep.Entry) bool {
			return other.Privileged && other != e
		})
		gain := points(e.Gain)
		if interval := compare.ShowInterval(e.Low, e.High, 1); interval != "" {
			gain += " (" + interval + ")"
		}
		t.line(fmt.Sprintf("\n%s: %s is in place %d of %d, on %s with %s.", board.Setting, e.Label, e.Place, len(field),
			quantity.Count(len(e.Tasks), "task"), quantity.Count(e.Seeds, "seed")))
		t.line(fmt.Sprintf("It gains %s over base, in %s its time.", gain, times(e.Time)))
		if below := belowBase(e); below != nil {
			t.line("It is below base on " + strings.Join(below, "; ") + ".")
		}
	}
}

func belowBase(e *sweep.Entry) (tasks []string) {
	const shown = 0.0005 // a smaller loss is printed as none
	for _, s := range e.Tasks {
		if s.Gain <= -shown {
			tasks = append(tasks, s.Task)
		}
	}
	return tasks
}

func percent(v metric.Value) string { return fmt.Sprintf("%.1f", 100*float64(v)) }

func points(v metric.Value) string {
	return strings.NewReplacer("-0.0", "0.0", "+0.0", "0.0", "-", "−").Replace(fmt.Sprintf("%+.1f", 100*float64(v)))
}

func times(v metric.Value) string {
	if !v.Defined() {
		return "-"
	}
	return fmt.Sprintf("%.1f×", float64(v))
}
