package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/train"
)

// fake returns a finished run of two epochs, whose validation score is its score.
func fake(name, net, method string, seed int64, score float64) *run {
	value := metric.Value(score)
	return &run{
		record: store.Record{
			Format: 1,
			Config: setup.Config{Data: name, Net: net, Method: method, Seed: seed, Epochs: 2, BatchSize: 50, LearningRate: 0.01},
			Hashes: map[string]string{"data": "d"},
		},
		Result: &store.Result{
			Format: 1, Data: name, Net: net, Method: method, Seed: seed, Epochs: 2, Last: value - 0.01, NoiseAUC: compare.Undefined,
			Evaluation:   store.Evaluation{Metric: "accuracy", Valid: value, Test: value, Score: value},
			TrainSeconds: 3, PeakMemoryBytes: 2e6, TrainSize: 100, DataStatus: data.Own, Jobs: 1,
		},
		epochs: []epoch{{50, score - 0.1, 1, 0.3}, {100, score, 2, 0.2}},
	}
}

// seeds returns a run for each score, with the seeds 0, 1, ….
func seeds(name, method string, scores ...float64) (runs []*run) {
	for seed, score := range scores {
		runs = append(runs, fake(name, "gcn", method, int64(seed), score))
	}
	return runs
}

func each(runs []*run, change func(r *run)) []*run {
	for _, r := range runs {
		change(r)
	}
	return runs
}

// noEffect returns base and 15 methods that are no different, with scores in steps of 1/size.
func noEffect(stream *rand.Rand, name string, seeds int, size float64) (runs []*run) {
	for seed := range seeds {
		split := 0.7 + 0.05*stream.NormFloat64()
		for m := range 16 {
			method := strings.Replace(fmt.Sprint("method_", m), "method_0", "base", 1)
			runs = append(runs, fake(name, "gcn", method, int64(seed), math.Round((split+0.04*stream.NormFloat64())*size)/size))
		}
	}
	return runs
}

func save(t testing.TB, out string, r *run) store.Folder {
	folder := store.Folder(filepath.Join(out, r.record.Name()))
	testenv.Must(t, os.MkdirAll(string(folder), 0o777))
	write := func(name string, values ...any) {
		var content bytes.Buffer
		for _, value := range values {
			testenv.Must(t, json.NewEncoder(&content).Encode(value))
		}
		testenv.Must(t, os.WriteFile(folder.Path(name), content.Bytes(), 0o666))
	}
	var epochs []any
	for i := range r.Epochs {
		e := r.epochs[i%2]
		epochs = append(epochs, train.Epoch{
			Epoch: i + 1, Examples: int(e.examples), Loss: 1.0 / 3, Valid: metric.Value(e.valid), Seconds: e.seconds, CorruptedShare: new(metric.Value(e.corrupted)),
		})
	}
	write(store.ConfigFile, r.record)
	write(store.ResultFile, r.Result)
	write(store.Epochs, epochs...)
	return folder
}

var defaults = Options{Against: "base", Margin: 0.01}

func reportOf(runs []*run) *Report { return newReport(runs, nil, defaults) }

func written(t testing.TB, r *Report, format string) string {
	var out strings.Builder
	testenv.Must(t, r.Write(&out, format))
	return out.String()
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}
