package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestGainsArePooledOverTasksBeforeSeeds(t *testing.T) {
	r := reportOf(slices.Concat(
		seeds("a", "base", 0.50, 0.60, 0.70, 0.80), seeds("a", "mine", 0.52, 0.64, 0.76, 0.10),
		seeds("b", "base", 0.90, 0.90, 0.90), seeds("b", "mine", 0.90, 0.90, 0.90),
	))
	// The seeds' mean gains are 1, 2 and 3 points, and the fourth seed lacks a task.
	// So the interval is 2 ± 4.303/√3.
	wantParts(t, r.boards[0].Markdown(), "| mine | +2.0 | −0.5 to +4.5 |")
}

func TestATaskWithOneSeedLeavesTheIntervalToTheOthers(t *testing.T) {
	board := reportOf(slices.Concat(
		seeds("a", "base", 0.5, 0.5, 0.5), seeds("a", "mine", 0.51, 0.52, 0.53),
		seeds("b", "base", 0.5), seeds("b", "mine", 0.9),
		seeds("c", "base", 0.5), seeds("c", "once", 0.6),
	)).boards[0]
	wantParts(t, board.Markdown(), "| mine | +2.0 | −0.5 to +4.5 | 3 | 1 |", "| once | +10.0 | | 1 | 1 |")
	if got := mapped(board.Tasks, func(t *Table) string { return t.Task }); !slices.Equal(got, []string{"a", "c"}) {
		t.Errorf("the tasks are %q", got)
	}
}

// uneven has a method on the easy task alone, one with two seeds, and one that loses on the hard task.
func uneven() []*run {
	return slices.Concat(
		seeds("easy", "base", 0.5, 0.5, 0.5), seeds("hard", "base", 0.5, 0.5, 0.5),
		each(seeds("easy", "good+fast", 0.70, 0.71, 0.72), func(r *run) { r.TeacherSeconds = 45 }),
		seeds("hard", "good+fast", 0.51, 0.51, 0.51),
		seeds("easy", "small_loss", 0.65, 0.65),
		seeds("easy", "mixed", 0.60, 0.61, 0.59), seeds("hard", "mixed", 0.46, 0.46, 0.46),
		each(seeds("easy", "knows", 0.9, 0.91, 0.92), func(r *run) { r.Privileged = true }),
	)
}

func TestABoardLeavesNoneOutAndComparesOnSharedTasks(t *testing.T) {
	r := reportOf(uneven())
	wantParts(t, written(t, r, "text"),
		"Answer In the setting standard, good+fast is better than base, by 11.0 points in the mean of 2 tasks "+
			"(95% interval +9.8 to +12.2, 3 seeds). It loses on no task. It takes 4.0× the time of base, "+
			"and at most 16×. Leaderboard: standard",
		"good+fast ▲ +11.0 +9.8 to +12.2 3 2 0 +1.0 hard 4.0× 16× "+
			"small_loss +15.0 2 1 0 +15.0 easy 1.0× 1.0× −5.5 "+
			"mixed ▲ +3.0 +1.8 to +4.2 3 2 1 −4.0 hard 1.0× 1.0× −8.0 knows † ▲ +41.0")

	var decoded struct {
		Leaderboards []struct {
			Methods []struct{ Tasks []struct{ Task string } }
		}
	}
	testenv.Must(t, json.Unmarshal([]byte(written(t, r, "json")), &decoded))
	if got := fmt.Sprint(decoded.Leaderboards); got != "[{[{[{hard} {easy}]} {[{easy}]} {[{hard} {easy}]} {[{easy}]}]}]" {
		t.Errorf("the JSON's tasks are %s", got)
	}
}

func TestAMeanOverFewOwnDatasetsHasNoVerdict(t *testing.T) {
	for datasets, want := range map[int]string{4: compare.Unclear, 5: compare.Better} {
		var runs []*run
		for name := range strings.SplitSeq("abcde"[:datasets], "") {
			runs = slices.Concat(runs, seeds(name, "base", 0.5, 0.5, 0.5), seeds(name, "m", 0.6, 0.61, 0.62))
		}
		if e := reportOf(each(runs, predicting)).boards[0].Entries[0]; e.Verdict != want {
			t.Errorf("on %d datasets the verdict is %s", datasets, e.Verdict)
		}
	}
}

func TestTimeIsSetAgainstBaseOnTheSameMachine(t *testing.T) {
	on := func(machine string, seconds float64, runs []*run) []*run {
		return each(runs, func(r *run) { r.Machine, r.TrainSeconds, r.listed = machine, seconds, seconds < 10 })
	}
	for _, machine := range []string{"theirs", "mine"} { // two machines may have one description
		runs, _ := withoutCopies(slices.Concat(
			on("theirs", 2, seeds("d", "base", 0.5, 0.6)),
			on("theirs", 6, seeds("d", "stored", 0.5, 0.6)),
			on("third", 8, seeds("d", "far", 0.5, 0.6)),
			on(machine, 20, seeds("d", "base", 0.5, 0.6)),
			on(machine, 30, seeds("d", "new", 0.5, 0.6)),
		))
		if got := fmt.Sprint(mapped(reportOf(runs).tables[0].Rows, (*Row).times)); got != "[1.0× ≈4.0× 1.5× 3.0×]" {
			t.Errorf("the times are %s", got)
		}
	}
}

func TestTwoVersionsOfAMethodAreTwoEntries(t *testing.T) {
	var runs []*run
	for _, name := range []string{"a", "b"} {
		changed := each(seeds(name, "m", 0.7), func(r *run) { r.record.MethodRevision = 2 })
		runs = slices.Concat(runs, seeds(name, "base", 0.5), seeds(name, "m", 0.6), changed)
	}
	entries := reportOf(runs).boards[0].Entries
	if len(entries) != 2 || len(entries[0].Gains) != 2 {
		t.Errorf("there are %d entries", len(entries))
	}
}
