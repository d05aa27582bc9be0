package curbench_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// frozenRuns trains heads on 1,200 texts, whose features take three files.
type frozenRuns struct {
	t      *testing.T
	config curbench.Config
	cache  string
}

func newFrozenRuns(t *testing.T) *frozenRuns {
	config := curbench.Config{Data: lettersTable(t, 1200), Net: testnet.Checkpoint(t, "sentence"), Freeze: true, Epochs: 3}
	return &frozenRuns{t: t, config: config, cache: t.TempDir()}
}

// run returns the head's weights, and for how many batches it computed features.
func (f *frozenRuns) run(threads int) (result *curbench.Result, weights string, batches int) {
	f.t.Helper()
	options := curbench.Options{Out: f.t.TempDir(), FeatureDir: f.cache, Threads: threads}
	options.Progress = func(task string, _, _ int64) {
		if task == "computing features" {
			batches++
		}
	}
	result, err := curbench.Run(f.t.Context(), f.config, options)
	testenv.Must(f.t, err)
	return result, testenv.Read(f.t, result.Dir, "best.safetensors"), batches
}

func TestFeaturesAreComputedOnceForAModelAndSomeTexts(t *testing.T) {
	f := newFrozenRuns(t)
	result, weights, all := f.run(1)
	if all == 0 || !result.Freeze || result.Parameters != 2*(33+result.Words) || result.Score < 0.9 {
		t.Fatalf("after %d batches of features: %+v", all, result)
	}
	if _, again, batches := f.run(2); batches > 0 || again != weights {
		t.Errorf("the second run computed %d batches, or has other weights", batches)
	}

	table := testenv.Read(t, f.config.Data)
	rewrite := func(from, to string) {
		f.config.Data = filepath.Join(testenv.Folder(t, map[string]string{"other.csv": strings.Replace(table, from, to, 1)}), "other.csv")
	}
	rewrite(",no\n", ",yes\n")
	f.config.Seed, f.config.Method, f.config.Noise, f.config.BatchSize = 7, "ttcl", 0.2, 20
	if _, _, batches := f.run(1); batches > 0 {
		t.Error("another path, label, seed, method, noise or batch size should need no new features")
	}
	rewrite("a c c c", "a c c z")
	if _, _, batches := f.run(1); batches != all {
		t.Error("another text needs new features")
	}
	f.config.Net = testnet.Checkpoint(t, "distilbert")
	if _, _, batches := f.run(1); batches != all {
		t.Error("another model needs new features")
	}
}

func TestFeaturesSurviveInterruptionAndDamage(t *testing.T) {
	f := newFrozenRuns(t)
	_, weights, all := f.run(2)

	f.cache = t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	options := curbench.Options{Out: t.TempDir(), FeatureDir: f.cache}
	options.Progress = func(_ string, done, _ int64) {
		if done > 700 {
			stop()
		}
	}
	if _, err := curbench.Run(ctx, f.config, options); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if _, resumed, batches := f.run(1); batches == 0 || batches >= all || resumed != weights {
		t.Errorf("after an interruption, %d of %d batches were computed, or the weights differ", batches, all)
	}

	parts, _ := filepath.Glob(filepath.Join(f.cache, "*", "*.safetensors"))
	content := []byte(testenv.Read(t, parts[0]))
	content[len(content)-9] ^= 1
	testenv.Must(t, os.WriteFile(parts[0], content, 0o666))
	if _, mended, batches := f.run(1); batches == 0 || batches >= all || mended != weights {
		t.Errorf("after one changed bit, %d of %d batches were computed, or the weights differ", batches, all)
	}

	f.cache = parts[0] // no folder can be made there
	if _, uncached, _ := f.run(1); uncached != weights {
		t.Error("without a cache the weights differ")
	}
}

func TestAFrozenRunFindsItsModelAgain(t *testing.T) {
	f := newFrozenRuns(t)
	result, _, _ := f.run(1)
	options := curbench.Options{FeatureDir: t.TempDir()}
	d, err := testenv.LoadPath(t, f.config.Data, data.Options{})
	testenv.Must(t, err)
	predict := func() (*curbench.Predictions, error) {
		return curbench.Predict(t.Context(), result.Dir, d.Examples, options)
	}
	p, err := predict()
	testenv.Must(t, err)
	right := 0
	for row, label := range d.Labels {
		if p.Labels[row] == label {
			right++
		}
	}
	if kept, _ := os.ReadDir(options.FeatureDir); right < len(d.Labels)*9/10 || len(kept) > 0 {
		t.Errorf("it predicts %d rows right, and kept %v", right, kept)
	}
	again, err := curbench.Evaluate(t.Context(), result.Dir, options)
	testenv.Must(t, err)
	if again.Score != result.Score || again.Valid != result.Valid {
		t.Errorf("it scored %v, and now %v", result.Score, again.Score)
	}

	pooling := filepath.Join(f.config.Net, "1_Pooling", "config.json")
	testenv.Must(t, os.WriteFile(pooling, []byte(`{"pooling_mode": "cls"}`), 0o666))
	_, err = predict()
	testenv.WantError(t, err, "has changed since")
	_, err = curbench.Export(result.Dir, t.TempDir())
	testenv.WantError(t, err, "has changed since")
	testenv.Must(t, os.RemoveAll(f.config.Net))
	_, err = predict()
	testenv.WantError(t, err, "needs its pretrained model", f.config.Net)
}

func TestOnlyPretrainedNetsFreeze(t *testing.T) {
	for net, dataset := range map[string]string{"gcn": "motifs", "lstm": "phrases", "lenet": "shapes"} {
		_, err := curbench.Config{Data: dataset, Net: net, Freeze: true}.Check()
		if !errors.Is(err, curbench.ErrNotApplicable) {
			t.Errorf("%s: %v", net, err)
		}
	}
}
