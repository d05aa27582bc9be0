package promises

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Rounding may change from one release to the next. Most runs then agree to 1e-7, but a ReLU that
// tips, or two examples that swap places in a ranking, can grow to a few thousandths.
const (
	lossLimit   = 1e-2 // of any epoch's mean loss
	weightLimit = 1e-2 // of the examples' weights, on average
)

func TestMethodsTrainAsInTheRelease(t *testing.T) {
	full(t)
	var methods []struct{ Name string }
	must(0, json.Unmarshal([]byte(must(call(".", old.curbench, "list", "methods", "--json"))), &methods))
	for net, data := range map[string]string{
		"gcn":   "motifs-noise-0.2",
		"lenet": "shapes-noise-0.2",
		"lstm":  "phrases-imbalance-50",
	} {
		dir := t.TempDir()
		run := func(t tree, out, flags string) (string, error) {
			common := fmt.Sprintf("run --json --epochs 4 --net %s --data %s --out %s ", net, data, out)
			output, err := call(dir, t.curbench, strings.Fields(common+flags)...)
			if err != nil {
				return "", err
			}
			var result struct{ Dir string }
			err = json.Unmarshal([]byte(output), &result)
			return filepath.Join(dir, result.Dir), err
		}
		base := must(run(old, "old", ""))
		scores := must(call(dir, old.curbench, "examples", "--all", base))
		must(0, os.WriteFile(filepath.Join(dir, "scores.csv"), []byte(scores), 0o666))

		for _, method := range methods {
			t.Run(net+"/"+method.Name, func(t *testing.T) {
				flags := "--method " + method.Name + map[string]string{
					"scores": " --set file=scores.csv --set column=loss",
					"c2f":    " --set cluster_K=2",
					"dcl":    " --set lr_data_param=20",
					"mcl":    " --set schedule_epoch=2",
				}[method.Name]
				before, err := run(old, "old", flags)
				if err != nil && strings.Contains(err.Error(), "does not apply") {
					t.Skip("it does not apply")
				}
				requireAlike(t, must(before, err), must(run(now, "now", flags)))
			})
		}
	}
}

func requireAlike(t *testing.T, before, after string) {
	if filepath.Base(before) != filepath.Base(after) {
		t.Errorf("the run moved from %s to %s", before, after)
	}
	if !bytes.Equal(content(before, "run.json"), content(after, "run.json")) {
		t.Error("run.json differs")
	}
	loss, weight := distances(before, after)
	t.Logf("the losses differ by %.1e, and the weights by %.1e", loss, weight)
	if !(loss <= lossLimit && weight <= weightLimit) {
		t.Fail()
	}
}

func content(run, name string) []byte { return must(os.ReadFile(filepath.Join(run, name))) }

func distances(a, b string) (loss, weight float64) {
	otherLosses := epochLosses(b)
	for i, value := range epochLosses(a) {
		loss = max(loss, math.Abs(value-otherLosses[i]))
	}
	otherWeights := exampleWeights(b)
	for i, value := range exampleWeights(a) {
		weight += math.Abs(value-otherWeights[i]) / float64(len(otherWeights))
	}
	return loss, weight
}

func epochLosses(run string) (losses []float64) {
	for line := range bytes.Lines(content(run, "epochs.jsonl")) {
		var epoch struct{ Loss float64 }
		must(0, json.Unmarshal(line, &epoch))
		losses = append(losses, epoch.Loss)
	}
	return losses
}

func exampleWeights(run string) (weights []float64) {
	rows := must(csv.NewReader(bytes.NewReader(content(run, "examples.csv"))).ReadAll())
	column := slices.Index(rows[0], "weight")
	for _, row := range rows[1:] {
		weights = append(weights, must(strconv.ParseFloat(row[column], 64)))
	}
	return weights
}
