package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/report"
)

func TestTheManualShowsTheFileOfScores(t *testing.T) {
	root := filepath.Join("..", "..")
	e, err := readEvidence(root)
	testenv.Must(t, err)
	files, err := e.pages(root) // the figures' coordinates round differently on other processors
	testenv.Must(t, err)
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(root, name))
		testenv.Must(t, err)
		if string(got) != want {
			t.Errorf("%s is not current; run go run ./internal/leaderboard", name)
		}
	}
}

func TestAnUnknownTableIsRefused(t *testing.T) {
	_, err := evidence{}.fill("<!-- leaderboard: gains -->\n<!-- end -->")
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
	return readText(t, "data,net,method,seed,score,valid,privileged\n"+strings.Join(lines, ""), report.Options{})
}

func readText(t *testing.T, content string, options report.Options) scores {
	folder := testenv.Folder(t, map[string]string{"scores.csv": content})
	s, err := read(filepath.Join(folder, "scores.csv"), options)
	testenv.Must(t, err)
	return s
}

// recipeHeader has the columns that tell whether a run follows the paper.
const recipeHeader = "data,net,method,seed,score,epochs,batch_size,learning_rate,data_status\n"

func TestAdviceIsChosenOnValidationAndWithoutPrivilege(t *testing.T) {
	board := scoresOf(t,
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
	).board(noise.name)
	if got := bestOn(board).Label; got != "good" {
		t.Errorf("the advice is %s", got)
	}
}

func TestACellDiffersByThePapersOwnSpread(t *testing.T) {
	// The paper has 69.59 ± 1.23 for GCN and 79.32 ± 1.40 for GIN, so a single seed agrees within 4.2 and
	// 4.8 points. The run of GAT has another recipe.
	const lines = recipeHeader +
		"nci1,gcn,base,42,0.73,200,50,0.01,official\nnci1,gin,base,42,0.70,200,50,0.01,official\n" +
		"nci1,gat,base,42,0.70,20,50,0.01,official\n"
	s := readText(t, lines, report.Options{})
	table := evidence{scores: s, paperCells: map[string]int{"3": 105}}.agreement()
	if want := "| 3: plain training | 105 | 2 | 0 | 1 | 6.4 | −3.0 |"; !strings.Contains(table, want) {
		t.Errorf("the table lacks %s:\n%s", want, table)
	}
}

func TestMoreSeedsAreASecondLookAtACellThatDiffers(t *testing.T) {
	ofScores := func(values ...string) scores {
		lines := recipeHeader
		for seed, value := range values {
			lines += fmt.Sprintf("nci1,gin,base,%d,%s,200,50,0.01,official\n", seed, value)
		}
		return readText(t, lines, report.Options{Benchmark: true})
	}
	// The paper has 79.32 ± 1.40.
	for want, studies := range map[string]scores{
		"| 70.0 | 79.3 ± 1.4 |  |":              ofScores("0.70"),
		"78.0 ± 7.2 with 3 seeds, which agree":  ofScores("0.70", "0.80", "0.84"),
		"71.0 ± 1.0 with 3 seeds, which differ": ofScores("0.70", "0.71", "0.72"),
	} {
		table := evidence{scores: ofScores("0.70"), studies: studies}.differing()
		if !strings.Contains(table, want) {
			t.Errorf("the table lacks %s:\n%s", want, table)
		}
	}
}
