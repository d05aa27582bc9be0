package curbench_test

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// A writer returns the files of a dataset called "set", with an example for each label. Only an example's
// number decides its content.
type writer func(labels []string) map[string]string

func csvOf(header string, row func(i int, label string) string) writer {
	return func(labels []string) map[string]string {
		content := header
		for i, label := range labels {
			content += row(i, label) + "\n"
		}
		return map[string]string{"set/rows.csv": content}
	}
}

var oneThread = curbench.Options{Threads: 1}

func words(i int) string { return strings.Repeat([]string{"up ", "down ", "on "}[i%3], 1+i) }

func imagesOf(labels []string) map[string]string {
	files := map[string]string{}
	for i, label := range labels {
		grey := &image.Gray{Pix: []byte{byte(i%3*100 + i)}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}
		files[fmt.Sprintf("set/%s/%d.png", label, i)] = testenv.PNG(grey)
	}
	return files
}

func tuOf(labels []string) map[string]string {
	files := map[string]string{"set/X_A.txt": ""}
	for i, label := range labels {
		files["set/X_graph_indicator.txt"] += fmt.Sprintln(i + 1)
		files["set/X_node_attributes.txt"] += fmt.Sprintln(i % 3)
		files["set/X_graph_labels.txt"] += label + "\n"
	}
	return files
}

func ogbOf(labels []string) map[string]string {
	files := map[string]string{"set/raw/edge.csv": ""}
	for i, label := range labels {
		files["set/raw/num-node-list.csv"] += "1\n"
		files["set/raw/num-edge-list.csv"] += "0\n"
		files["set/raw/node-feat.csv"] += fmt.Sprintln(i % 3)
		files["set/raw/graph-label.csv"] += label + "\n"
	}
	return files
}

func setOf(t *testing.T, write writer, labels []string) string {
	return filepath.Join(testenv.Folder(t, write(labels)), "set")
}

// trainAndForget deletes the data after the run.
func trainAndForget(t *testing.T, config curbench.Config, write writer, labels []string) string {
	config.Data = setOf(t, write, labels)
	config.Epochs = 1
	if config.Net == "lstm" {
		const vocabulary = "[PAD]\n[UNK]\n[CLS]\n[SEP]\nup\ndown\non\n"
		config.Pretrained = testenv.Folder(t, map[string]string{"vocab.txt": vocabulary})
	}
	result, err := curbench.Run(t.Context(), config, curbench.Options{Out: t.TempDir(), Threads: 1})
	testenv.Must(t, err)
	testenv.Must(t, os.RemoveAll(config.Data))
	return result.Dir
}

func TestEvaluateFilesInEachDomain(t *testing.T) {
	text := csvOf("text,grade\n", func(i int, label string) string { return words(i) + "," + label })
	bareText := csvOf("", func(i int, label string) string { return label + "," + words(i) })
	numbers := csvOf("a,b,grade\n", func(i int, label string) string { return fmt.Sprint(i%3, ",", i, ",", label) })
	reordered := csvOf("b;truth;a\n", func(i int, label string) string {
		return fmt.Sprint(i, ";", label, ".0;", i%3)
	})
	labelFirst := csvOf("", func(i int, label string) string { return fmt.Sprint(label, ",", i%3, ",", i) })
	grade, bare := data.Options{LabelColumn: "grade"}, data.Options{NoHeader: true}
	truth, first := data.Options{LabelColumn: "truth"}, data.Options{NoHeader: true, LabelColumn: "1"}

	for name, c := range map[string]struct {
		net            string
		trained, fresh writer
		was, how       data.Options
	}{
		"text":          {net: "lstm", trained: text, fresh: text, was: grade},
		"bare text":     {net: "lstm", trained: bareText, fresh: bareText, was: bare, how: bare},
		"table":         {net: "linear", trained: numbers, fresh: numbers, was: grade},
		"reordered":     {net: "linear", trained: numbers, fresh: reordered, was: grade, how: truth},
		"label first":   {net: "linear", trained: numbers, fresh: labelFirst, was: grade, how: first},
		"images":        {net: "lenet", trained: imagesOf, fresh: imagesOf},
		"TU attributes": {net: "gcn", trained: tuOf, fresh: tuOf, was: data.Options{NodeAttributes: true}},
		"OGB":           {net: "gcn", trained: ogbOf, fresh: ogbOf},
	} {
		t.Run(name, func(t *testing.T) {
			classes := []string{"4", "5", "6"}
			config := curbench.Config{Net: c.net, DataOptions: c.was}
			dir := trainAndForget(t, config, c.trained, slices.Repeat(classes, 6))
			score := func(labels ...string) (*curbench.Evaluation, error) {
				return curbench.EvaluateFiles(t.Context(), dir, setOf(t, c.fresh, labels), c.how, oneThread)
			}

			// A set of one class scores the share of the examples that the net puts there.
			path := setOf(t, c.trained, slices.Repeat([]string{"4"}, 6))
			p, err := curbench.PredictFiles(t.Context(), dir, path, data.Options{NoHeader: c.was.NoHeader}, oneThread)
			testenv.Must(t, err)
			shares := make([]float64, len(classes))
			for _, class := range p.Labels {
				shares[class] += 1.0 / 6
			}
			for class, label := range classes {
				e, err := score(slices.Repeat([]string{label}, 6)...)
				testenv.Must(t, err)
				if math.Abs(float64(e.Score)-shares[class]) > 1e-9 || e.Scores["recall/"+label] != e.Score ||
					e.Valid.Defined() {
					t.Errorf("class %s scores %+v, and the shares are %v", label, e, shares)
				}
			}

			e, err := score("4", "4", "4", "4", "4", "77")
			testenv.Must(t, err)
			warnings := strings.Join(e.Warnings, ";")
			if !strings.Contains(warnings, `1 example with a label that the run never saw ("77`) {
				t.Errorf("the warnings are %q", warnings)
			}
			_, err = score("77", "77")
			testenv.WantError(t, err, `none of its labels ("77`, `"4" "5" "6"`)
		})
	}
}

func TestEvaluateFilesRepeatsTheRunOnItsOwnSplits(t *testing.T) {
	path := setOf(t, csvOf("x,split,label\n", func(i int, label string) string {
		return fmt.Sprint(i*i%17, ",", []string{"train", "val", "test"}[i%3], ",", label)
	}), slices.Repeat([]string{"ham", "Spam", "spam ", "ham", "HAM"}, 12))
	config := curbench.Config{Data: path, Net: "linear", Epochs: 1}
	config.DataOptions = data.Options{Metric: "roc_auc", Positive: "ham"}
	options := curbench.Options{Out: t.TempDir(), Threads: 1}
	result, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	e, err := curbench.EvaluateFiles(t.Context(), result.Dir, path, data.Options{}, options)
	testenv.Must(t, err)
	if e.Test != result.Test || e.Valid != result.Valid || e.Positive != "ham" {
		t.Errorf("it scores %+v, and the run %+v", e, result.Evaluation)
	}
}

func TestEvaluateFilesReadsLabelsAsTrainingDid(t *testing.T) {
	write := csvOf("x,label\n", func(i int, label string) string { return fmt.Sprint(i, ",", label) })
	var grades []string
	for i := range 60 {
		grades = append(grades, fmt.Sprint(i%3))
	}
	for _, c := range []struct {
		options      data.Options
		trained, new []string
		warning      string
	}{
		{data.Options{Metric: "spearman"}, grades, []string{"0.55", "2.95", "1", "3.1"}, `never saw ("3.1")`},
		{data.Options{ExactLabels: true}, slices.Repeat([]string{"a", "A", "b"}, 9), []string{"a", "A", "B"}, `never saw ("B")`},
		{data.Options{Unlabelled: []string{"?"}}, slices.Repeat([]string{"a", "?", "b"}, 9), []string{"A", "?"}, "1 row without a label"},
	} {
		dir := trainAndForget(t, curbench.Config{Net: "linear", DataOptions: c.options}, write, c.trained)
		e, err := curbench.EvaluateFiles(t.Context(), dir, setOf(t, write, c.new), data.Options{}, oneThread)
		testenv.Must(t, err)
		if len(e.Warnings) == 0 || !strings.Contains(e.Warnings[0], c.warning) {
			t.Errorf("the warnings are %q, want %q", e.Warnings, c.warning)
		}
	}
}
