package review_test

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/review"
)

// train returns a run's folder, and its answers with the true labels.
func (d *desk) train(change func(*curbench.Config)) (dir string, answers metric.Sample) {
	config := d.config
	config.Epochs = 1
	change(&config)
	_, err := curbench.Run(d.Context(), config, d.options)
	testenv.Must(d, err)
	dir, err = curbench.Locate(d.Context(), config, d.options)
	testenv.Must(d, err)
	lines, err := csv.NewReader(strings.NewReader(testenv.Read(d, dir, "predictions.csv"))).ReadAll()
	testenv.Must(d, err)
	answers.Classes = 3
	for _, cells := range lines[1:] {
		predicted, _ := strconv.Atoi(cells[4])
		answers.Labels = append(answers.Labels, trueClass(cells[0]))
		answers.Predicted = append(answers.Predicted, predicted)
	}
	return dir, answers
}

func badly(c *curbench.Config) { c.LearningRate = 1e-7 }

func TestMeasuringEndsAtTheTrueScore(t *testing.T) {
	for chosen, by := range map[metric.Metric]metric.Metric{
		metric.BalancedAccuracy: metric.BalancedAccuracy, metric.MacroF1: metric.Accuracy, "": metric.Accuracy,
	} {
		d := blobDesk(t, 400)
		d.config.DataOptions.Metric = chosen
		run, answers := d.train(badly)
		data := d.config
		d.config = curbench.Config{}
		s := d.open(run)
		if p := s.Progress(); p.Score != nil || p.Metric != string(by) || (len(s.About().Warnings) > 0) != (chosen == metric.MacroF1) {
			t.Errorf("%+v, %+v", p, s.About())
		}
		_, err := s.DecideAll(review.Filter{}, review.Keep, 0)
		testenv.WantError(t, err, "one by one")
		asked := d.answer(s, 50)
		if len(asked) != 40 || !asked[39].Random || asked[39].Suggested != nil {
			t.Errorf("%+v", asked)
		}
		want, _ := by.Scorer(answers)(nil)
		if p := s.Progress(); math.Abs(*p.Score-want) > 1e-12 || p.ScoreRange[1]-p.ScoreRange[0] > 1e-12 {
			t.Errorf("the %s is in %v, not %v", by, *p.ScoreRange, want)
		}

		d.config = data
		plain, _ := d.train(func(c *curbench.Config) { c.Seed = 1 })
		if told, _ := d.train(func(c *curbench.Config) { c.Seed, c.Decisions = 1, []string{d.file} }); told != plain {
			t.Errorf("the answers make %s of %s", told, plain)
		}
		cleaned, err := audit.Clean(t.Context(), data, d.file, filepath.Join(t.TempDir(), "copy.csv"), d.options)
		if err != nil || cleaned.Relabelled != 0 || cleaned.Measured != 40 || s.Progress().Relabelled == 0 {
			t.Errorf("the answers reach a copy to train on: %+v, %v", cleaned, err)
		}
	}
}

func TestTheGainIsTheSecondRunsOverTheFirsts(t *testing.T) {
	d := blobDesk(t, 400)
	first, a := d.train(badly)
	second, b := d.train(func(c *curbench.Config) { c.Net = "linear"; c.Epochs = 20 })
	disputed, gain := 0, 0.0
	for i, class := range a.Labels {
		switch {
		case a.Predicted[i] == b.Predicted[i]:
			continue
		case b.Predicted[i] == class:
			gain += 1.0 / 40
		case a.Predicted[i] == class:
			gain -= 1.0 / 40
		}
		disputed++
	}
	s := d.open(first, second)
	if asked := d.answer(s, 40); len(asked) != disputed || gain <= 0 || math.Abs(*s.Progress().Gain-gain) > 1e-12 {
		t.Errorf("%d questions, not %d; %+v, not %v", len(asked), disputed, s.Progress(), gain)
	}
	same, err := d.try(review.Request{Measure: []string{first, first}})
	testenv.Must(t, err)
	if *same.Progress().Gain != 0 || len(d.next(same, 1)) != 0 || filepath.Base(same.About().File) != "rows-measured.csv" {
		t.Errorf("%+v, %+v", same.Progress(), same.About())
	}
}

func TestARunWithoutStoredPredictionsIsMeasured(t *testing.T) {
	d := blobDesk(t, 200)
	run, answers := d.train(badly)
	for _, name := range []string{store.Predictions, store.Checksums} {
		testenv.Must(t, os.Remove(filepath.Join(run, name)))
	}
	s := d.open(run)
	d.answer(s, 20)
	if want, _ := metric.Accuracy.Scorer(answers)(nil); math.Abs(*s.Progress().Score-want) > 1e-12 {
		t.Errorf("the score is %v, not %v", *s.Progress().Score, want)
	}
}

func TestRunsThatDoNotFitAreRefused(t *testing.T) {
	d := blobDesk(t, 100)
	run, _ := d.train(badly)
	reseeded, _ := d.train(func(c *curbench.Config) { c.Seed = 1 })
	foreign, _ := blobDesk(t, 110).train(badly)
	path := d.config.Data
	d.config.Data = ""
	refuses := func(want string, runs ...string) {
		t.Helper()
		_, err := d.try(review.Request{Measure: runs})
		testenv.WantError(t, err, want)
	}
	refuses("different test sets", run, reseeded)
	refuses("different data", run, foreign)
	refuses("or of two", run, run, run)

	d.config.Data = filepath.Join(t.TempDir(), "moved.csv")
	testenv.Must(t, os.Rename(path, d.config.Data))
	testenv.Must(t, d.open(run).Close())
	refuses("other data", foreign)
	d.config.Data = ""
	refuses("no longer at", run)
}

func TestARunTakesTheAnswersOnItsNoise(t *testing.T) {
	// A run leaves the copy of a test example out, which moves its noise.
	const twin = "r999,1.5,1.5,1.5,1.5,k0\n"
	d := deskWith(t, "set", "mlp", map[string]string{
		"set/train.csv": strings.Replace(blobLines(0, 90), "\n", "\n"+twin, 1),
		"set/test.csv":  blobLines(90, 120) + twin,
	})
	d.config.Noise = 0.4
	s := d.open()
	if asked := d.answer(s, 100); len(asked) != 91 {
		t.Errorf("%d questions", len(asked))
	}
	config := d.config
	config.Decisions, config.Epochs = []string{d.file}, 1
	_, err := curbench.Run(t.Context(), config, d.options)
	testenv.Must(t, err)
}
