package model_test

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
)

// compareLogits has Transformers lay weights over a checkpoint, and score the rows that net scores.
func compareLogits(t *testing.T, net *model.Net, set *text.Set, rows []int, checkpoint string, file *weights.File, strict bool) {
	path := filepath.Join(t.TempDir(), "best.safetensors")
	testenv.Must(t, atomicfile.Write(path, file.Write))
	var examples [][]string
	for _, row := range rows {
		examples = append(examples, []string{set.First[row], set.Second[row]})
	}
	got, err := net.Logits(t.Context(), rows, 5)
	testenv.Must(t, err)
	want := testenv.Oracle[[][]float64](t, "logits", map[string]any{
		"model": checkpoint, "weights": path, "strict": strict, "classes": net.Classes(), "examples": examples,
	})
	worst := 0.0
	for i := range got {
		for c := range got[i] {
			worst = max(worst, math.Abs(float64(got[i][c])-want[i][c]))
		}
	}
	if t.Logf("the logits differ by up to %.1e", worst); !(worst <= 1e-3) {
		t.Fail()
	}
}

func TestRealWeightsGiveTransformersLogits(t *testing.T) {
	testenv.Full(t)
	testenv.Python(t)
	d, err := testenv.Load(t, "rte", testenv.Data(t))
	testenv.Must(t, err)
	for _, name := range []string{"bert", "gpt2"} {
		t.Run(name, func(t *testing.T) {
			spec, err := model.Lookup(name)
			testenv.Must(t, err)
			plan, err := spec.Plan(t.Context(), model.Task{Dataset: d})
			testenv.Must(t, err)
			net, err := plan.Build(testenv.Device(t, 0), 2, 1)
			testenv.Must(t, err)
			var head weights.File
			net.Save(&head)
			maps.DeleteFunc(head.Arrays, func(name string, _ weights.Array) bool { return !strings.HasPrefix(name, plan.Head.Name) })
			compareLogits(t, net, d.Examples.(*text.Set), d.Valid[:20], spec.Pretrained, &head, false)
		})
	}
}

func TestTrainedBERTLoadsIntoTransformers(t *testing.T) {
	testenv.Python(t)
	job := testnet.Job(t, "bert", &struct{}{}, 3, data.Setting{})
	job.Recipe.Rate = 0.01
	o := testnet.Fit(t, job)
	testenv.Must(t, o.Net.Load(o.Best))
	compareLogits(t, o.Net, job.Split.Dataset.Examples.(*text.Set), job.Split.Valid, testnet.Checkpoint(t, "bert"), o.Best, true)
}

func TestUnusableCheckpoints(t *testing.T) {
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_HUB_CACHE", "")
	edited := func(name string, edit func(string) string) string {
		dir := testnet.Checkpoint(t, "bert")
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(edit(testenv.Read(t, dir, name))), 0o666))
		return dir
	}
	for dir, want := range map[string][]string{
		"":                            {"bert-base-uncased", "config.json is not in", "downloads are off"},
		"no/such/folder":              {"neither a folder nor a name"},
		t.TempDir():                   {"has no config.json"},
		testnet.Checkpoint(t, "gpt2"): {"config.json", `its architecture is "gpt2", and this net needs "bert"`},
		edited("config.json", func(s string) string { return strings.Replace(s, "48", "40", 1) }): {"model.safetensors does not fit its config.json", "shape"},
		edited("config.json", func(s string) string { return strings.Replace(s, "48", "-1", 1) }): {"intermediate_size cannot be -1"},
		edited("model.safetensors", func(s string) string { return s[:len(s)/2] }):                {"model.safetensors is cut short"},
	} {
		spec, err := model.Lookup("bert")
		testenv.Must(t, err)
		plan, err := spec.Plan(t.Context(), model.Task{Dataset: &data.Dataset{Examples: &text.Set{}}, Store: data.Store{Offline: true}, Pretrained: dir})
		if err == nil {
			_, err = plan.Build(testenv.Device(t, 1), 2, 0)
		}
		testenv.WantError(t, err, want...)
	}
}
