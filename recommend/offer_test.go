package recommend_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/recommend"
)

func commandWith(answer *recommend.Answer, part string) string {
	for _, step := range answer.Next {
		if strings.Contains(step.Command, part) {
			return step.Command
		}
	}
	return ""
}

func TestTheRunThatIsHandedOverIsARefit(t *testing.T) {
	q, out := question(t, "gce"), t.TempDir()
	q.Config.Imbalance, q.Margin = 0, 0.2
	answer := ask(t, q, out)
	refit, err := curbench.ReadResult(answer.Run)
	testenv.Must(t, err)
	first, err := curbench.ReadResult(answer.RefitOf)
	testenv.Must(t, err)
	if refit.TrainSize != 1000 || first.TrainSize != 800 || *answer.RunScore != first.Score || !strings.Contains(answer.Command, "--refit") {
		t.Errorf("%+v", answer)
	}
	if !strings.HasPrefix(answer.Summary[0], "Use linear with") || commandWith(answer, "predict "+answer.Run) == "" {
		t.Errorf("it says %q and %q", answer.Summary, answer.Next)
	}

	before := finished(t, out)
	q.Budget = 1e9 // a second, which is spent or nearly so
	if again := ask(t, q, out); again.Run != answer.Run || len(finished(t, out)) != len(before) {
		t.Errorf("a second call hands over %s", again.Run)
	}
}

// ruledQuestion is about six clusters of three classes, of which one is labelled wrongly throughout, and has
// the answers for the first 60 rows.
func ruledQuestion(t *testing.T) (q recommend.Question, truthFile string) {
	random := rand.New(rand.NewPCG(1, 2))
	table, truth := "id,a,b,c,d,e,f,label\n", []string{"id,label"}
	for row := range 600 {
		table += fmt.Sprint("r", row)
		for column := range 6 {
			table += fmt.Sprintf(",%.3f", 0.2*random.NormFloat64()+map[bool]float64{true: 2}[column == row%6])
		}
		table += fmt.Sprintf(",c%d\n", []int{0, 1, 2, 1, 1, 2}[row%6])
		truth = append(truth, fmt.Sprintf("r%d,c%d", row, row%3))
	}
	dir := testenv.Folder(t, map[string]string{
		"t.csv": table, "truth.csv": strings.Join(truth, "\n"), "answers.csv": strings.Join(truth[:61], "\n"),
	})
	q = recommend.Question{Nets: []string{"linear"}, Methods: []string{"gce", "amend"}}
	q.Config = curbench.Config{Data: filepath.Join(dir, "t.csv"), Epochs: 5, LearningRate: 0.1, Seed: 1}
	q.Config.Decisions = []string{filepath.Join(dir, "answers.csv")}
	return q, filepath.Join(dir, "truth.csv")
}

func TestUncheckedTestLabelsDoNotJudgeAmend(t *testing.T) {
	q, _ := ruledQuestion(t)
	answer := ask(t, q, t.TempDir())
	rival := slices.IndexFunc(answer.Race, func(c recommend.Candidate) bool { return c.Method == "gce" })
	if answer.Challenger.Method != "amend" || answer.Race[rival].Valid <= answer.Challenger.Valid {
		t.Errorf("the race is %+v", answer.Race)
	}
	if answer.Verdict != recommend.Undecided || answer.Method != "amend" || answer.Gain >= 0 || answer.MoreSeconds.Defined() {
		t.Errorf("%+v", answer)
	}
	_, runs, _ := strings.Cut(commandWith(answer, "review --measure"), "--measure ")
	base, challenger, _ := strings.Cut(runs, ",")
	if !strings.Contains(base, "_base_") || !strings.Contains(challenger, "_amend_") || commandWith(answer, "review --data") == "" {
		t.Errorf("the next steps are %q", answer.Next)
	}
}

func TestNorDoTheyJudgeAStackWithIt(t *testing.T) {
	q, _ := ruledQuestion(t)
	q.Methods = []string{"gce", "amend+logit_adjust"}
	if answer := ask(t, q, t.TempDir()); answer.Verdict != recommend.Undecided || answer.Method != q.Methods[1] {
		t.Errorf("%+v", answer)
	}
}

func TestTrueTestLabelsDo(t *testing.T) {
	q, truth := ruledQuestion(t)
	q.Config.Decisions, q.Config.Reviews, q.Config.DataOptions.Truth = nil, 60, truth
	answer := ask(t, q, t.TempDir())
	if answer.Verdict != recommend.Better || answer.Method != "amend" || commandWith(answer, "review") != "" {
		t.Errorf("%+v", answer)
	}
}
