package main

import (
	"fmt"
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

// runsOf has a line for each score under noise, with the seeds 0, 1, 2 and so on.
func runsOf(net, method string, valid float64, scores ...float64) (lines string) {
	for seed, score := range scores {
		lines += fmt.Sprintf("nci1-noise-0.4,%s,%s,%d,%v,%v,%t\n", net, method, seed, score, valid, method == "taught")
	}
	return lines
}

func scoresOf(t *testing.T, lines ...string) scores {
	content := "data,net,method,seed,score,valid,privileged\n" + strings.Join(lines, "")
	s, err := read(filepath.Join(testenv.Folder(t, map[string]string{"scores.csv": content}), "scores.csv"))
	testenv.Must(t, err)
	return s
}

func TestAdviceIsChosenOnValidationAndWithoutPrivilege(t *testing.T) {
	advice := scoresOf(t,
		runsOf("gcn", "base", 0, 0.5, 0.5),
		runsOf("gcn", "lucky", 0, 0.9, 0.9),
		runsOf("gcn", "fair", 0.1, 0.6, 0.6),
		runsOf("gcn", "good", 0.2, 0.6, 0.6),
		runsOf("gcn", "taught", 0.4, 0.9, 0.9),
		runsOf("gin", "base", 0, 0.5, 0.5),
		runsOf("gin", "lucky", 0, 0.9, 0.9),
		runsOf("gin", "fair", 0.1, 0.6, 0.6),
		runsOf("gin", "good", 0.2, 0.6, 0.6),
		runsOf("gin", "taught", 0.4, 0.9, 0.9),
		runsOf("gin", "rare", 0.9, 0.9, 0.9),
	).bestFor(2, randomErrors)
	lines := strings.Split(strings.TrimSpace(advice), "\n")
	if len(lines) != 4 || !strings.Contains(lines[2], "`good`") || !strings.Contains(lines[3], "`fair`") {
		t.Errorf("the advice is:\n%s", advice)
	}
}
