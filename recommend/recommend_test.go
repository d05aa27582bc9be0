package recommend_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/recommend"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// peeking trains as base does, and looks at the true labels.
type peeking struct{}

func (*peeking) Select(run *train.Run) []int {
	run.TrueLabels()
	return run.All()
}

// stuck never ends its first step.
type stuck struct{}

func (*stuck) Loss(*train.Step) *tensor.Tensor { select {} }

// idle trains as base does.
type idle struct{}

func (*idle) Adjust(*train.Run) {}

func init() {
	method.Register(method.Spec{Name: "idle", Revision: 1, New: func() any { return &idle{} }})
	method.Register(method.Spec{Name: "peeking", Revision: 1, New: func() any { return &peeking{} }})
	method.Register(method.Spec{Name: "stuck", Revision: 1, New: func() any { return &stuck{} }})
}

// blobs writes two classes that overlap. Under imbalance plain training all but ignores the smaller,
// and logit_adjust does not.
func blobs(t *testing.T, name string) string {
	random := rand.New(rand.NewPCG(1, 2))
	table := "a,b,label\n"
	for i := range 1000 {
		class := i % 2
		table += fmt.Sprintf("%.3f,%.3f,c%d\n", float64(class)+random.NormFloat64(), float64(class)+random.NormFloat64(), class)
	}
	return filepath.Join(testenv.Folder(t, map[string]string{name: table}), name)
}

func question(t *testing.T, methods ...string) recommend.Question {
	return recommend.Question{
		Config:  curbench.Config{Data: blobs(t, "blobs.csv"), Imbalance: 10, Epochs: 4, LearningRate: 0.1, Seed: 1},
		Nets:    []string{"linear"},
		Methods: methods,
	}
}

func ask(t *testing.T, q recommend.Question, out string) *recommend.Answer {
	t.Helper()
	answer, err := recommend.Run(t.Context(), q, curbench.Options{Out: out, Device: "cpu"})
	testenv.Must(t, err)
	return answer
}

// finished gives the time at which each run in a folder was stored.
func finished(t *testing.T, out string) map[string]time.Time {
	times := map[string]time.Time{}
	paths, _ := filepath.Glob(filepath.Join(out, "*", "result.json"))
	for _, path := range paths {
		info, err := os.Stat(path)
		testenv.Must(t, err)
		times[path] = info.ModTime()
	}
	return times
}

func TestTheAnswerIsThatOfItsRuns(t *testing.T) {
	q, out := question(t, "peeking", "label_smoothing", "logit_adjust", "cbs"), t.TempDir()
	answer := ask(t, q, out)
	if answer.Verdict != recommend.Better || answer.Method != "logit_adjust" || answer.Interval[0] <= 0 {
		t.Fatalf("%+v", answer)
	}

	// The same configs, trained anew.
	gain := 0.0
	for _, seed := range answer.Seeds {
		for sign, winner := range map[float64]*recommend.Candidate{1: answer.Challenger, -1: answer.Base} {
			config := q.Config
			config.Net = winner.Net
			config.Method = winner.Method
			config.Params = winner.Params
			config.Schedule = winner.Schedule
			config.Seed = seed
			result, err := curbench.Run(t.Context(), config, curbench.Options{Out: t.TempDir(), Device: "cpu"})
			testenv.Must(t, err)
			gain += sign * float64(result.Test) / float64(len(answer.Seeds))
		}
	}
	if !testenv.Near([]float64{float64(answer.Gain), float64(answer.Score - answer.BaseScore)}, []float64{gain, gain}, 1e-9) {
		t.Errorf("the gain is %v, and %v by the runs", answer.Gain, gain)
	}

	predictions, err := curbench.PredictFiles(t.Context(), answer.Run, q.Config.Data, data.Options{}, curbench.Options{})
	if err != nil || predictions == nil {
		t.Errorf("the run does not predict: %v", err)
	}
	if _, err := os.Stat(filepath.Join(answer.Run, "sequential")); err != nil {
		t.Errorf("a report would take the number of seeds as fixed: %v", err)
	}
	last := answer.Race[len(answer.Race)-1]
	if last.Method != "peeking" || !strings.Contains(last.Failure, "privileged") {
		t.Errorf("the last of the race is %+v", last)
	}
	if !strings.Contains(strings.Join(answer.Warnings, "\n"), "left out: cbs does not apply") {
		t.Errorf("the warnings are %q", answer.Warnings)
	}
}

func TestItGoesOnAfterAnInterruption(t *testing.T) {
	q, out := question(t, "logit_adjust", "gce"), t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := recommend.Run(ctx, q, curbench.Options{Out: out, Device: "cpu", Jobs: 1, Log: func(message string) {
		if strings.HasPrefix(message, "2 seeds") {
			interrupt()
		}
	}})
	interrupt()
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v", err)
	}

	before := finished(t, out)
	resumed := ask(t, q, out)
	after := finished(t, out)
	for path, stored := range before {
		if !after[path].Equal(stored) {
			t.Errorf("%s was trained again", path)
		}
	}
	whole := ask(t, q, t.TempDir())
	if resumed.Gain != whole.Gain || !slices.Equal(resumed.Seeds, whole.Seeds) {
		t.Errorf("it gains %v over %v, and without the interruption %v over %v", resumed.Gain, resumed.Seeds, whole.Gain, whole.Seeds)
	}

	q.Budget = 30 * time.Second
	again := ask(t, q, out)
	if !reflect.DeepEqual(finished(t, out), after) || again.Run != resumed.Run || again.Interval != resumed.Interval {
		t.Errorf("a second call trained more, or answers %+v", again)
	}

	testenv.Must(t, os.RemoveAll(resumed.Run))
	if mended := ask(t, q, out); mended.Gain != resumed.Gain {
		t.Errorf("without one of its runs it gains %v", mended.Gain)
	}
	journals, _ := filepath.Glob(filepath.Join(out, "races", "*.json"))
	testenv.Must(t, os.WriteFile(journals[0], []byte("{"), 0o666))
	if mended := ask(t, q, out); mended.Gain != resumed.Gain {
		t.Errorf("with a damaged journal it gains %v", mended.Gain)
	}
}

// If it waited for the run, the test would never end.
func TestARunThatDoesNotStopIsLeftBehind(t *testing.T) {
	q := question(t, "stuck")
	q.Budget = time.Second
	answer := ask(t, q, t.TempDir())
	if answer.Verdict != recommend.Undecided || answer.Challenger != nil || answer.Gain.Defined() {
		t.Errorf("%+v", answer)
	}
}

func TestWrongQuestions(t *testing.T) {
	for want, change := range map[string]func(*recommend.Question){
		"budget must be above 0":   func(q *recommend.Question) { q.Budget = -1 },
		"fraction between 0 and 1": func(q *recommend.Question) { q.Margin = 1 },
		"use Nets and Methods":     func(q *recommend.Question) { q.Config.Method = "spl" },
		"base always takes part":   func(q *recommend.Question) { q.Methods = []string{"base"} },
		"no method is left to try": func(q *recommend.Question) { q.Methods = []string{"lgl"} },
		"unknown method":           func(q *recommend.Question) { q.Methods = []string{"spll"} },
		"gcn does not apply":       func(q *recommend.Question) { q.Nets = []string{"linear", "gcn"} },
	} {
		q, out := question(t), filepath.Join(t.TempDir(), "runs")
		change(&q)
		_, err := recommend.Run(t.Context(), q, curbench.Options{Out: out})
		testenv.WantError(t, err, want)
		if _, missing := os.Stat(out); missing == nil || !errors.Is(err, curbench.ErrConfig) {
			t.Errorf("%s: it wrote something, or does not blame the question", want)
		}
	}
}
