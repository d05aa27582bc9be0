package curbench_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/train"
)

func TestARefitTrainsOnAllRowsAndHasTheFirstRunsScores(t *testing.T) {
	config, dir := ruled(t)
	config.DataOptions.Truth = ""
	config.Decisions = []string{writeIn(t, dir, "d.csv", "id,label,decision,new_label\nr0,ant,drop,\nr3,bee,relabel,ant\n")}
	config.Refit = true
	options := curbench.Options{Out: t.TempDir()}
	refit := trainWith(t, config, options)
	config.Refit = false
	first := trainWith(t, config, options)
	if !first.Stored || refit.RefitOf != filepath.Base(first.Dir) || refit.Score != first.Score || refit.Valid != first.Valid {
		t.Errorf("the refit has %+v, and the first run %+v", refit, first)
	}
	if testenv.Read(t, refit.Dir, "predictions.csv") != testenv.Read(t, first.Dir, "predictions.csv") {
		t.Error("its held-out predictions are not the first run's")
	}
	if epochs := testenv.Read(t, refit.Dir, "epochs.jsonl"); strings.Count(epochs, `"valid":null`) != refit.BestEpoch {
		t.Errorf("its epochs have scores:\n%s", epochs)
	}
	listed := testenv.Read(t, refit.Dir, "examples.csv")
	if refit.TrainSize != ruledRows-1 || strings.Contains(listed, "\nr0,") || !strings.Contains(listed, "\nr3,0,") {
		t.Errorf("it trained on %d examples:\n%.300s", refit.TrainSize, listed)
	}
	if all := examples(t, refit.Dir, curbench.All); len(all) < ruledRows {
		t.Errorf("%d examples are listed", len(all))
	}

	scored, err := curbench.Evaluate(t.Context(), refit.Dir, options)
	testenv.Must(t, err)
	if scored.RefitOf == "" || scored.Score != first.Score {
		t.Errorf("evaluate gives %+v", scored)
	}
	if report := reportOf(t, options.Out); strings.Contains(report, "refit") {
		t.Errorf("the report counts it:\n%s", report)
	}
	config.Method, config.Params = "ttcl", map[string]any{"teacher": refit.Dir}
	_, err = curbench.Run(t.Context(), config, options)
	testenv.WantError(t, err, "is a refit")
}

func TestARefitIsNotScoredOnItsOwnExamples(t *testing.T) {
	table, _ := ruled(t)
	texts := wordRuns(t)
	for _, config := range []curbench.Config{table, texts.config} {
		config.Refit = true
		options := curbench.Options{Out: t.TempDir(), FeatureDir: texts.cache}
		refit := trainWith(t, config, options)
		evaluate := func(lines ...string) (*curbench.Evaluation, error) {
			path := writeIn(t, t.TempDir(), "new.csv", strings.Join(lines, "\n"))
			return curbench.EvaluateFiles(t.Context(), refit.Dir, path, data.Options{}, options)
		}
		_, err := curbench.EvaluateFiles(t.Context(), refit.Dir, config.Data, data.Options{}, options)
		testenv.WantError(t, err, "was trained on the examples")
		lines := strings.Split(testenv.Read(t, config.Data), "\n")
		_, err = evaluate(slices.Concat(lines[:1], lines[100:150])...)
		testenv.WantError(t, err, "was trained on the examples")

		changed := func(line string) string { return strings.Replace(line, ",", ",10", 1) }
		if config.Net == "linear" {
			changed = func(line string) string { return strings.Replace(line, ".", ".10", 1) }
		}
		scored, err := evaluate(lines[0], lines[1], changed(lines[2]), changed(lines[3]))
		testenv.Must(t, err)
		if !strings.Contains(strings.Join(scored.Warnings, "\n"), "copies of 1 of these 3") {
			t.Errorf("the warnings are %q", scored.Warnings)
		}
	}
}

func TestARefitKnowsItsRowsWhereAFileHasOtherCategories(t *testing.T) {
	lines := []string{"x,colour,label"}
	for row := range 60 {
		lines = append(lines, fmt.Sprintf("%.3f,%s,c%d", math.Sqrt(float64(row)), []string{"blue", "green", "red"}[row/20], row%2))
	}
	dir := t.TempDir()
	config := curbench.Config{Data: writeIn(t, dir, "t.csv", strings.Join(lines, "\n")), Net: "linear", Epochs: 1, Refit: true}
	refit := trainWith(t, config, curbench.Options{Out: t.TempDir()})
	red := writeIn(t, dir, "red.csv", strings.Join(slices.Concat(lines[:1], lines[41:]), "\n"))
	_, err := curbench.EvaluateFiles(t.Context(), refit.Dir, red, data.Options{}, curbench.Options{})
	testenv.WantError(t, err, "was trained on the examples")
}

func TestARefitKnowsNoTrueLabelBeyondTheAnswers(t *testing.T) {
	config, dir := ruled(t)
	config.Method, config.Reviews, config.Refit = "amend", 30, true
	simulated := trainWith(t, config, curbench.Options{Out: t.TempDir()})

	config.DataOptions.Truth, config.Reviews = "", 0
	config.Decisions = []string{writeIn(t, dir, "d.csv", testenv.Read(t, simulated.Dir, "decisions.csv"))}
	answered := trainWith(t, config, curbench.Options{Out: t.TempDir()})
	if testenv.Read(t, simulated.Dir, "best.safetensors") != testenv.Read(t, answered.Dir, "best.safetensors") {
		t.Error("the same answers give other weights without the truth")
	}
	fitted := testenv.Read(t, simulated.Dir, "calibration.json")
	if fitted != testenv.Read(t, answered.Dir, "calibration.json") {
		t.Error("the truth has changed the calibration")
	}
	if !strings.Contains(strings.Join(strings.Fields(fitted), ""), `"biases":[0,0,0]`) {
		t.Errorf("the labels that it corrects have given it biases: %s", fitted)
	}
}

func TestEveryMethodRefitsAlikeAfterAStop(t *testing.T) {
	config, _ := ruled(t)
	config.Reviews, config.Epochs, config.Refit = 20, 4, true
	whole, stopped := t.TempDir(), t.TempDir()
	for _, spec := range method.Specs() {
		config.Method = spec.Name
		if _, err := config.Check(); err != nil || spec.Name == "c2f" { // it needs other data, or a file
			continue
		}
		want := trainWith(t, config, curbench.Options{Out: whole})

		ctx, stop := context.WithCancel(t.Context())
		options := curbench.Options{Out: stopped}
		options.OnEpoch = func(epoch train.Epoch, _ int) {
			if !epoch.Valid.Defined() {
				stop()
			}
		}
		_, err := curbench.Run(ctx, config, options)
		stop()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s was not stopped: %v", spec.Name, err)
		}
		got := trainWith(t, config, curbench.Options{Out: stopped, Threads: 1})
		if testenv.Read(t, got.Dir, "best.safetensors") != testenv.Read(t, want.Dir, "best.safetensors") {
			t.Errorf("%s has other weights after a stop", spec.Name)
		}
	}
}

func TestARefitWithoutDecayEndsAtTheFirstRunsBestEpoch(t *testing.T) {
	config, _ := ruled(t)
	config.Schedule, config.Epochs = "constant", 30
	options := curbench.Options{Out: t.TempDir()}
	first := trainWith(t, config, options)
	config.Refit = true
	refit := trainWith(t, config, options)
	if first.BestEpoch == 30 || refit.BestEpoch != first.BestEpoch || refit.ExamplesSeen != int64(first.BestEpoch*ruledRows) {
		t.Errorf("the best epoch was %d, and the refit is %+v", first.BestEpoch, refit)
	}
	testenv.Must(t, os.RemoveAll(first.Dir))
	if report := reportOf(t, options.Out); !strings.Contains(report, "those of its first run") || strings.Contains(report, "damaged") {
		t.Errorf("alone it is reported as\n%s", report)
	}
}

func TestARefitTakesNothingMadeUp(t *testing.T) {
	for want, config := range map[string]curbench.Config{
		"made-up noise-0.2":    {Noise: 0.2},
		"made-up imbalance-10": {Imbalance: 10},
		"a control is for":     {Method: "gce", Control: true},
	} {
		config.Data, config.Net, config.Refit = "motifs", "gcn", true
		_, err := config.Check()
		testenv.WantError(t, err, want)
	}
}

// logit_adjust moves the threshold for balanced accuracy, and with it the net's own probabilities.
func TestProbabilitiesAreCalibratedAndTheClassesStay(t *testing.T) {
	for _, refit := range []bool{false, true} {
		config := uneven(t, 10)
		config.Method, config.Params, config.Refit = "logit_adjust", map[string]any{"tau": 1}, refit
		run := trainWith(t, config, curbench.Options{Out: t.TempDir()})
		predict := func() (mean float64, classes []int) {
			p, err := curbench.PredictFiles(t.Context(), run.Dir, config.Data, data.Options{}, curbench.Options{})
			testenv.Must(t, err)
			for _, shares := range p.Probabilities {
				mean += shares[slices.Index(p.Classes, "alarm")] / float64(len(p.Probabilities))
			}
			return mean, p.Labels
		}
		mean, classes := predict()

		testenv.Must(t, os.Remove(filepath.Join(run.Dir, "calibration.json")))
		_, err := curbench.PredictFiles(t.Context(), run.Dir, config.Data, data.Options{}, curbench.Options{})
		testenv.WantError(t, err, "calibration.json", "missing")
		testenv.Must(t, os.Remove(filepath.Join(run.Dir, "SHA256SUMS"))) // it is now like a run of the first release
		raw, rawClasses := predict()
		if mean < 0.09 || mean > 0.11 || raw < 0.2 || !slices.Equal(classes, rawClasses) {
			t.Errorf("a tenth are alarms; their mean probability is %v, and was %v", mean, raw)
		}
	}
}
