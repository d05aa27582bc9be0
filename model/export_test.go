package model_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
)

// withFiles returns a net without weights.
func withFiles(files map[string]string) model.Trained {
	trained := model.Trained{Files: map[string][]byte{}, Weights: &model.Snapshot{}, Classes: []string{"a", "b"}}
	for name, content := range files {
		trained.Files[name] = []byte(content)
	}
	return trained
}

func wantExported(t *testing.T, files, want map[string]string) {
	t.Helper()
	dir := t.TempDir()
	_, err := withFiles(files).Export(dir)
	testenv.Must(t, err)
	for name, part := range want {
		if content := testenv.Read(t, dir, name); !strings.Contains(content, part) {
			t.Errorf("%s lacks %s:\n%s", name, part, content)
		}
	}
}

func TestAnExportKeepsTheTypesOfNumbers(t *testing.T) {
	wantExported(t, map[string]string{
		"config.json":              `{"model_type": "dinov2", "layerscale_value": 1.0}`,
		"preprocessor_config.json": `{"rescale_factor": 1.0}`,
		"image_processor.json":     `{}`,
	}, map[string]string{"config.json": `"layerscale_value": 1.0`, "preprocessor_config.json": `"rescale_factor": 1.0`})
}

func TestAnExportOfGPT2CanPad(t *testing.T) {
	files := map[string]string{"config.json": `{"model_type": "gpt2"}`, "vocab.json": `{"a": 0, "<|endoftext|>": 7}`}
	wantExported(t, files, map[string]string{"config.json": `"pad_token_id": 7`, "tokenizer_config.json": "|endoftext|"})
	files["tokenizer.json"] = `{"added_tokens": [{"id": 8, "content": "[PAD]"}]}`
	files["tokenizer_config.json"] = `{"pad_token": {"content": "[PAD]"}}`
	wantExported(t, files, map[string]string{"config.json": `"pad_token_id": 8`, "tokenizer_config.json": `"[PAD]"`})
}

func TestAFailedExportLeavesNothing(t *testing.T) {
	files := map[string]string{"config.json": `{"model_type": "bert"}`}
	failing := withFiles(files)
	failing.Files["config.json/below"] = nil
	dir := filepath.Join(t.TempDir(), "export")
	_, err := failing.Export(dir)
	testenv.WantError(t, err, filepath.Join(dir, "config.json"))
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder is left")
	}
	_, err = withFiles(files).Export(dir)
	testenv.Must(t, err)

	t.Chdir(dir)
	for _, taken := range []string{"", "new/..", "config.json"} {
		_, err = withFiles(files).Export(taken)
		testenv.WantError(t, err, "not an empty folder")
	}
}

func TestExportsOfRealImageModelsGiveOurLogits(t *testing.T) {
	testenv.Full(t)
	testenv.Python(t)
	var names []string
	for _, spec := range model.Models() {
		if spec.Domain == data.Vision {
			names = append(names, spec.Name)
		}
	}
	dev, folder := testenv.Device(t, 1), photoFolder(t)
	var cases []*photoCase
	for _, name := range names {
		cases = append(cases, newPhotoCase(t, dev, name, folder, 0).export(t))
	}
	testenv.Oracle[any](t, "photos", map[string]any{"cases": cases})
	for i, c := range cases {
		t.Run(names[i], func(t *testing.T) { c.compare(t, "logits") })
	}
}

func TestAnExportCutsTextsWhereThePositionsEnd(t *testing.T) {
	for config, want := range map[string]string{
		`{"model_type": "bert"}`:                                   "128",
		`{"model_type": "bert", "max_position_embeddings": 64}`:    "64",
		`{"model_type": "roberta", "max_position_embeddings": 66}`: "64",
		`{"model_type": "gpt2", "n_positions": 64}`:                "64",
	} {
		trained, dir := withFiles(map[string]string{"config.json": config}), t.TempDir()
		trained.MaxTokens = 128
		_, err := trained.Export(dir)
		testenv.Must(t, err)
		if got := testenv.Read(t, dir, "tokenizer_config.json"); !strings.Contains(got, `"model_max_length": `+want+",") {
			t.Errorf("%s: %s", config, got)
		}
	}
}

func TestGPT2sLastNormTakesTheBiasThatItsHeadLacks(t *testing.T) {
	trained, dir := withFiles(map[string]string{"config.json": `{"model_type": "gpt2"}`}), t.TempDir()
	trained.Scale, trained.Biases = 2, []float64{2, 10}
	trained.Weights.Metadata = map[string]string{"logit_offset": "[1, -1]"}
	trained.Weights.Arrays = map[string]weights.Array{
		"score.weight":          {Shape: []int{2, 3}, Values: []float32{1, 0, 0, 0, 0, 4}},
		"transformer.ln_f.bias": {Shape: []int{3}, Values: []float32{5, 5, 5}},
	}
	_, err := trained.Export(dir)
	testenv.Must(t, err)
	file, err := weights.Read(filepath.Join(dir, "model.safetensors"))
	testenv.Must(t, err)
	// The logits lack 2·1 + 2 and 2·(−1) + 10, and the weights are now 2 and 8.
	if len(file.Arrays) != 2 || !slices.Equal(file.Arrays["transformer.ln_f.bias"].Values, []float32{7, 5, 6}) ||
		!slices.Equal(file.Arrays["score.weight"].Values, []float32{2, 0, 0, 0, 0, 8}) {
		t.Errorf("it wrote %v", file.Arrays)
	}

	trained.Weights.Arrays["score.weight"] = weights.Array{Shape: []int{2, 3}, Values: []float32{1, 0, 0, 1, 0, 0}}
	_, err = trained.Export(t.TempDir())
	testenv.WantError(t, err, "cannot hold", "--freeze")
}
