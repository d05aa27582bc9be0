package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestTheManualShowsTheFileOfScores(t *testing.T) {
	root := filepath.Join("..", "..")
	files, err := remake(root)
	testenv.Must(t, err)
	// The figure's coordinates round differently on other processors.
	delete(files, figureFile)
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(root, name))
		testenv.Must(t, err)
		if string(got) != want {
			t.Errorf("%s is not current; run go run ./internal/leaderboard", name)
		}
	}
}

func TestAnUnknownTableIsRefused(t *testing.T) {
	_, err := scores{}.fill("<!-- leaderboard: gains -->\n<!-- end -->")
	testenv.WantError(t, err, `there is no table "gains"`)
}

// rowOf has a run for each score, with the seeds a, b, c and so on.
func rowOf(method string, base *row, scores ...float64) *row {
	r := &row{Label: method, Method: method, base: base, runs: map[string]run{}}
	for i, score := range scores {
		r.runs[string(rune('a'+i))] = run{score: score}
	}
	return r
}

func TestGainsArePooledOverTasksBeforeSeeds(t *testing.T) {
	first := rowOf("base", nil, 0.50, 0.60, 0.70, 0.80)
	second := rowOf("base", nil, 0.90, 0.90, 0.90)
	s := scores{Tables: []*table{
		{Dataset: "nci1", Net: "gcn", Setting: noise.name, Rows: []*row{first, rowOf("spl", first, 0.52, 0.64, 0.76, 0.10)}},
		{Dataset: "nci1", Net: "gin", Setting: noise.name, Rows: []*row{second, rowOf("spl", second, 0.90, 0.90, 0.90)}},
	}}
	// The seeds' mean gains are 1, 2 and 3 points, and the fourth seed lacks a task.
	// So the interval is 2 ± 4.303/√3.
	e := entryOf(s.board(allTasks, noise.name), "spl")
	if got := e.markedGain() + ", " + interval(e.gain); got != "+2.0, −0.5 to +4.5" {
		t.Errorf("the gain is %s", got)
	}
}

func TestAdviceIsChosenOnValidationAndWithoutPrivilege(t *testing.T) {
	base := rowOf("base", nil, 0.5, 0.5)
	lucky := rowOf("lucky", base, 0.9, 0.9)
	good := rowOf("good", base, 0.6, 0.6)
	good.ValidGain = 0.2
	fair := rowOf("fair", base, 0.6, 0.6)
	fair.ValidGain = 0.1
	taught := rowOf("taught", base, 0.9, 0.9)
	taught.ValidGain = 0.4
	taught.Privileged = true
	rows := []*row{base, lucky, fair, good, taught}

	advice := scores{Tables: []*table{{Dataset: "nci1", Net: "gcn", Setting: noise.name, Rows: rows}}}.advice()
	lines := strings.Split(strings.TrimSpace(advice), "\n")
	if len(lines) != 4 || !strings.Contains(lines[2], "`good`") || !strings.Contains(lines[3], "`fair`") {
		t.Errorf("the advice is:\n%s", advice)
	}
}
