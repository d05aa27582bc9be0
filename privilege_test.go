package curbench_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/engine/checkvalues"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/train"
)

// ourMethods is taken before any test registers its own.
var ourMethods = method.Specs()

// The rows of the twin datasets: for training up to the first, then for validation, then for the test.
const twinValid, twinTest, twinRows = 48, 60, 72

// twinExamples makes each row from its name, and from its class so that there is something to learn.
func twinExamples(t *testing.T, domain data.Domain, names []string, classes []int) data.Examples {
	const letters = "a b c d e f g h"
	images := &vision.Set{Side: 32, Crop: true, Flip: true}
	texts := &text.Set{Words: strings.Fields(letters)}
	graphs := graph.NewSet([]int{8}, nil)
	var table []float32
	for row, name := range names {
		var words []string
		var nodes []int32
		for _, value := range checkvalues.Integers(name, 3+row%4, 4) {
			words = append(words, texts.Words[value+2*classes[row]])
			nodes = append(nodes, int32(value+2*classes[row]))
		}
		texts.First = append(texts.First, strings.Join(words, " "))
		testenv.Must(t, graphs.Add(nodes, []graph.Edge{{From: 0, To: 1}, {From: 1, To: 0}}))
		for column, value := range checkvalues.Integers(name, 3, 100) {
			table = append(table, float32(value+100*((column+classes[row])%3)))
		}
		var image []byte
		for _, level := range checkvalues.Integers(name, 32*32*3, 128) {
			image = append(image, byte(level+60*classes[row]))
		}
		images.Images = append(images.Images, image)
	}
	return map[data.Domain]data.Examples{
		data.Vision: images, data.Text: texts, data.Graph: graphs, data.Tabular: tabular.NewSet(table, 3),
	}[domain]
}

// registerTwins returns the names of two datasets that give a method the same examples and labels to
// train and validate on. In the first, noise made some of those labels wrong. In the second they are
// the true ones, and the test split has other examples and labels.
func registerTwins(t *testing.T, domain data.Domain, seed int64) (noisy, twin string) {
	dataset := func(names []string, classes []int) *data.Dataset {
		return &data.Dataset{
			Examples: twinExamples(t, domain, names, classes),
			Labels:   classes,
			Classes:  []string{"x", "y", "z"},
			Train:    data.Span(0, twinValid),
			Valid:    data.Span(twinValid, twinTest),
			Test:     data.Span(twinTest, twinRows),
		}
	}
	var names []string
	for row := range twinRows {
		names = append(names, fmt.Sprint("row ", row))
	}
	classes := checkvalues.Integers("classes", twinRows, 3)
	first := dataset(names, slices.Clone(classes))
	split, err := first.Split(data.Setting{Noise: 0.4}, seed)
	testenv.Must(t, err)

	for _, row := range first.Test {
		names[row] += " changed"
		classes[row] = 0
	}
	second := dataset(names, classes)
	copy(second.Labels, split.TrainLabels)

	noisy, twin = fmt.Sprint("first_", domain), fmt.Sprint("second_", domain)
	data.RegisterDataset(noisy, first)
	data.RegisterDataset(twin, second)
	return noisy + "-noise-0.4", twin
}

// honestAndNot lists each method with its defaults and, where a parameter decides whether it is
// privileged, with the other value too.
func honestAndNot(t *testing.T, spec *method.Spec) []map[string]any {
	params := map[string]any{}
	switch spec.Name {
	case "c2f":
		params["cluster_K"] = 2
	case "scores":
		table := "id,score\n"
		for row := range twinRows {
			table += fmt.Sprintln(row, ",", row%5)
		}
		params["file"] = filepath.Join(testenv.Folder(t, map[string]string{"s.csv": table}), "s.csv")
	}
	others := map[string][]string{
		"teacher": {"same", "crossfit"}, "meta_labels": {"clean"}, "forget_rate": {"0.3"}, "judge": {"linear", "net"},
	}
	all := []map[string]any{params}
	for _, field := range param.Fields(spec.New()) {
		for _, value := range others[field.Name] {
			other := map[string]any{field.Name: value}
			maps.Copy(other, params)
			all = append(all, other)
		}
	}
	return all
}

// The privileged runs, such as those of ttcl, lre with clean labels and coteaching, show that the test
// can tell.
func TestOnlyPrivilegedRunsDependOnTrueLabelsOrTheTestSplit(t *testing.T) {
	const seed = 7
	for domain, net := range map[data.Domain]string{
		data.Tabular: "linear", data.Vision: "lenet", data.Text: "lstm", data.Graph: "gcn",
	} {
		noisy, twin := registerTwins(t, domain, seed)
		out := t.TempDir()
		// fit returns the best weights and, as those may be early ones, the loss of each epoch.
		fit := func(t *testing.T, config curbench.Config, name string) (trace string, _ *curbench.Result) {
			config.Data = name
			options := curbench.Options{Out: out, Threads: 1}
			result, err := curbench.Run(t.Context(), config, options)
			testenv.Must(t, err)
			for line := range strings.Lines(testenv.Read(t, result.Dir, "epochs.jsonl")) {
				var epoch train.Epoch
				testenv.Must(t, json.Unmarshal([]byte(line), &epoch))
				trace += fmt.Sprintln(epoch.Loss)
			}
			return trace + testenv.Read(t, result.Dir, "best.safetensors"), result
		}
		for _, spec := range ourMethods {
			if cmp.Or(spec.Domain, domain) != domain || slices.Contains(spec.Needs, method.NeedsAnswers) { // see answers_test.go
				continue
			}
			for _, params := range honestAndNot(t, spec) {
				t.Run(net+"/"+spec.Name, func(t *testing.T) {
					if cmp.Or(spec.Domain, data.Tabular) != domain {
						testenv.Full(t)
					}
					config := curbench.Config{
						Net: net, Method: spec.Name, Params: params, Seed: seed, Epochs: 4, BatchSize: 16,
					}
					first, result := fit(t, config, noisy)
					second, _ := fit(t, config, twin)
					switch {
					case first != second && !result.Privileged:
						t.Errorf("with %v it saw what it must not, and is not flagged", params)
					case first == second && result.Privileged && spec.Name != "c2f": // both teachers may cluster alike
						t.Errorf("with %v it is privileged, and the test cannot tell", params)
					}
				})
			}
		}
	}
}
