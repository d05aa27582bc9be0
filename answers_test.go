package curbench_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/train"
)

const ruledRows = 360

var ruledClasses = []string{"ant", "bee", "cat"}

// ruledLabel is wrong for all of one of the six clusters. The true class of a row is row % 3.
func ruledLabel(row int) string { return ruledClasses[[]int{0, 1, 2, 1, 1, 2}[row%6]] }

// ruled returns a config for a table with those labels, and the folder of its files.
func ruled(t *testing.T) (config curbench.Config, dir string) {
	stream := random.Seed(3).Rand()
	table, truth := "id,a,b,c,d,e,f,label\n", "id,label\n"
	for row := range ruledRows {
		table += fmt.Sprint("r", row)
		for column := range 6 {
			table += fmt.Sprintf(",%.3f", 0.2*stream.NormFloat64()+map[bool]float64{true: 2}[column == row%6])
		}
		table += "," + ruledLabel(row) + "\n"
		truth += fmt.Sprintf("r%d,%s\n", row, ruledClasses[row%3])
	}
	dir = testenv.Folder(t, map[string]string{"t.csv": table, "truth.csv": truth})
	config = curbench.Config{Data: filepath.Join(dir, "t.csv"), Net: "linear", Seed: 1, Epochs: 10, BatchSize: 16}
	config.DataOptions.Truth = filepath.Join(dir, "truth.csv")
	return config, dir
}

func trainWith(t *testing.T, config curbench.Config, options curbench.Options) *curbench.Result {
	t.Helper()
	result, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	return result
}

func writeIn(t *testing.T, dir, name, content string) string {
	testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	return filepath.Join(dir, name)
}

func TestAmendBeatsARulesMistakes(t *testing.T) {
	config, _ := ruled(t)
	options := curbench.Options{Out: t.TempDir()}
	config.Reviews = 30
	base := trainWith(t, config, options)
	config.Method = "amend"
	amend := trainWith(t, config, options)
	if base.Score > 0.95 || amend.Score != 1 || amend.Privileged || !amend.TrueTest || amend.BestEpoch != config.Epochs {
		t.Errorf("base scores %v, and amend has %+v", base.Score, amend)
	}
	if testenv.Read(t, base.Dir, "decisions.csv") != testenv.Read(t, amend.Dir, "decisions.csv") {
		t.Error("the methods had other answers")
	}
	again, err := curbench.Evaluate(t.Context(), amend.Dir, options)
	if testenv.Must(t, err); again.Score != amend.Score || again.Valid != amend.Valid {
		t.Errorf("it is scored again as %+v", again)
	}
}

// Each method is run twice. The second time, every true label that was not asked for is another.
func TestNoTrueLabelCountsBeyondTheAnswers(t *testing.T) {
	config, dir := ruled(t)
	config.Reviews = 80
	options := curbench.Options{Out: t.TempDir()}
	for _, by := range []string{"amend", "doubt", "random"} {
		config.ReviewBy = by
		asked := testenv.Read(t, trainWith(t, config, options).Dir, "decisions.csv")
		other := "id,label\n"
		for row := range ruledRows {
			shift := map[bool]int{false: 1 + row/6%2}[strings.Contains(asked, fmt.Sprintf("\nr%d,", row))]
			other += fmt.Sprintf("r%d,%s\n", row, ruledClasses[(row+shift)%3])
		}
		otherTruth := writeIn(t, dir, by+".csv", other)
		for _, spec := range ourMethods {
			first := config
			first.Method, first.Params = spec.Name, honestAndNot(t, spec)[0]
			if _, err := first.Check(); err != nil || spec.Name == "scores" || by != "amend" && spec.Name != "amend" {
				continue
			}
			second := first
			second.DataOptions.Truth = otherTruth
			a, b := trainWith(t, first, options), trainWith(t, second, options)
			if testenv.Read(t, a.Dir, "best.safetensors") != testenv.Read(t, b.Dir, "best.safetensors") ||
				a.BestEpoch != b.BestEpoch || a.Valid != b.Valid || a.Privileged || a.Dir == b.Dir {
				t.Errorf("%s, with questions by %s: the other true labels counted", spec.Name, by)
			}
		}
		if by == "amend" { // the test can tell
			first := config
			first.Method, first.Params = "lre", map[string]any{"meta_labels": "clean"}
			second := first
			second.DataOptions.Truth = otherTruth
			a, b := trainWith(t, first, options), trainWith(t, second, options)
			if !a.Privileged || testenv.Read(t, a.Dir, "best.safetensors") == testenv.Read(t, b.Dir, "best.safetensors") {
				t.Error("a method that reads the truth was not told apart")
			}
		}
	}
}

func TestReviewsOnMadeUpNoiseLeaveNoCleanValidationLabels(t *testing.T) {
	config, err := curbench.Config{Data: "motifs-noise-0.4", Net: "gcn", Reviews: 10}.Check()
	if testenv.Must(t, err); config.ValidLabels != "noisy" {
		t.Errorf("the config is %+v", config)
	}
	config.ValidLabels = "clean"
	_, err = config.Check()
	testenv.WantError(t, err, "leave --valid-labels out")
}

func TestAmendHasTheSameBitsOnAnyThreadsAndAfterAStop(t *testing.T) {
	config, _ := ruled(t)
	config.Method, config.Reviews = "amend", 80
	whole := trainWith(t, config, curbench.Options{Out: t.TempDir(), Threads: 1})

	ctx, stop := context.WithCancel(t.Context())
	options := curbench.Options{Out: t.TempDir(), Threads: 2}
	stopping := options
	stopping.OnEpoch = func(train.Epoch, int) { stop() }
	if _, err := curbench.Run(ctx, config, stopping); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	resumed := trainWith(t, config, options)
	for _, name := range []string{"best.safetensors", "decisions.csv", "examples.csv"} {
		if testenv.Read(t, whole.Dir, name) != testenv.Read(t, resumed.Dir, name) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestARunKeepsThePersonsAnswersThatItHad(t *testing.T) {
	config, dir := ruled(t)
	config.DataOptions.Truth, config.Method = "", "amend"
	lines := "id,label,decision,new_label\nr100,bee,skip,\nr101,cat,drop,\n"
	for row := range 60 {
		lines += fmt.Sprintf("r%d,%s,relabel,%s\n", row, ruledLabel(row), ruledClasses[row%3])
	}
	config.Decisions = []string{writeIn(t, dir, "d.csv", lines)}
	options := curbench.Options{Out: t.TempDir()}
	result := trainWith(t, config, options)
	if result.Reviews != 61 || result.ReviewBy != "person" || strings.Contains(testenv.Read(t, result.Dir, "examples.csv"), "r101,") {
		t.Errorf("the result is %+v", result)
	}
	if !strings.Contains(strings.Join(result.Warnings, " "), "most test labels are unchecked") {
		t.Errorf("the warnings are %q", result.Warnings)
	}

	config.Decisions = []string{writeIn(t, dir, "moved.csv", strings.ReplaceAll("ID,Label,Decision,New Label\n"+lines[28:], ",", ";"))}
	if same := trainWith(t, config, options); !same.Stored {
		t.Error("the same answers in another file made another run")
	}
	writeIn(t, dir, "d.csv", lines+"r200,cat,drop,\n")
	again, err := curbench.Evaluate(t.Context(), result.Dir, options)
	if testenv.Must(t, err); again.Score != result.Score || again.Valid != result.Valid {
		t.Errorf("after more answers it is scored as %+v", again)
	}
}

func TestDecisionsInBulkChangeTrainingLabelsAndNoTestLabel(t *testing.T) {
	config, dir := ruled(t)
	config.DataOptions.Truth = ""
	lines := "id,decision,new_label,purpose\n"
	for row := 3; row < ruledRows; row += 6 {
		lines += fmt.Sprintf("r%d,relabel,ant,bulk\n", row)
	}
	config.Decisions = []string{writeIn(t, dir, "d.csv", lines)}
	options := curbench.Options{Out: t.TempDir()}
	result := trainWith(t, config, options)
	again, err := curbench.Evaluate(t.Context(), result.Dir, options)
	if testenv.Must(t, err); result.Score > 0.95 || again.Score != result.Score {
		t.Errorf("it scores %v, and again %v", result.Score, again.Score)
	}
	config.Method = "reviewed_only"
	_, err = curbench.Run(t.Context(), config, options)
	testenv.WantError(t, err, "needs checked labels")
}

func TestBadAnswersAreRefused(t *testing.T) {
	config, dir := ruled(t)
	const header = "id,label,decision,new_label\nr0,ant,keep,\n"
	for content, message := range map[string]string{
		header + "x9,ant,keep,\n":        `line 3: no example has the id "x9"`,
		header + "r1,bee,relabel,dog\n":  `line 3: the new label "dog" is none of the data's classes`,
		header + "r0,ant,relabel,bee\n":  `line 3: the example "r0" has two different decisions`,
		header + "r1,cat,keep,\n":        `line 3: the example "r1" has the label "bee", not "cat"`,
		"id,label\nr0,ant\nr0,cat\n":     `line 3: the example "r0" has two different decisions`,
		"id,label,suggested\nr0,ant,a\n": `no header with the columns "id" and "decision"`,
	} {
		config.Decisions = []string{writeIn(t, dir, "d.csv", content)}
		_, err := curbench.Run(t.Context(), config, curbench.Options{Out: t.TempDir()})
		testenv.WantError(t, err, message)
	}
	for message, change := range map[string]func(c *curbench.Config){
		"choose one":                 func(c *curbench.Config) { c.Decisions = []string{"d.csv"} },
		"give it as --truth FILE":    func(c *curbench.Config) { c.DataOptions.Truth = "" },
		"only 288 have a known true": func(c *curbench.Config) { c.Reviews = 300 },
		"it needs checked labels":    func(c *curbench.Config) { c.Method, c.Reviews = "glc", 0 },
	} {
		c := config
		c.Decisions, c.Reviews = nil, 10
		change(&c)
		_, err := curbench.Run(t.Context(), c, curbench.Options{Out: t.TempDir()})
		testenv.WantError(t, err, message)
	}
}
