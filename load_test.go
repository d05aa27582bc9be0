package curbench_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// loadAndForget also returns what a model that is loaded for one call makes of a path, and holds
// the loaded one to that.
func loadAndForget(t *testing.T, config curbench.Config, path string) (*curbench.Model, [][]float64) {
	options := photoOptions(t)
	result, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	want, err := curbench.PredictFiles(t.Context(), result.Dir, path, data.Options{}, options)
	testenv.Must(t, err)

	options.FeatureDir = t.TempDir()
	model, err := curbench.Load(t.Context(), result.Dir, options)
	testenv.Must(t, err)
	testenv.Must(t, os.RemoveAll(result.Dir))
	got, err := model.PredictFiles(t.Context(), path, data.Options{})
	testenv.Must(t, err)
	if !slices.Equal(got.IDs, want.IDs) {
		t.Fatalf("the loaded model reads %v, and not %v", got.IDs, want.IDs)
	}
	for row, shares := range want.Probabilities {
		if math.Abs(got.Probabilities[row][0]-shares[0]) > 1e-5 {
			t.Errorf("the loaded model gives row %d of the files %v, and not %v", row, got.Probabilities[row], shares)
		}
	}
	_, err = model.PredictFiles(t.Context(), filepath.Join(path, "missing"), data.Options{})
	testenv.WantError(t, err, "cannot read the data")
	t.Cleanup(func() {
		model.Close()
		if kept, _ := os.ReadDir(options.FeatureDir); len(kept) > 0 {
			t.Errorf("it has kept %v", kept)
		}
	})
	return model, want.Probabilities
}

// askEach asks for all examples side by side, each in a call of its own.
func askEach(t *testing.T, want [][]float64, ask func(row int) (*curbench.Predictions, error)) {
	var group sync.WaitGroup
	for row := range want {
		group.Go(func() {
			got, err := ask(row)
			if err != nil || math.Abs(got.Probabilities[0][0]-want[row][0]) > 1e-5 {
				t.Errorf("row %d gets %v and %v, and from a file %v", row, got, err, want[row])
			}
		})
	}
	group.Wait()
}

func TestALoadedModelReadsRowsAsAFile(t *testing.T) {
	frozen := wordRuns(t).config
	tuned, lstm, table := frozen, frozen, frozen
	tuned.Freeze, tuned.Epochs = false, 1
	lstm.Net, lstm.Pretrained, lstm.Freeze, lstm.Epochs = "lstm", frozen.Net, false, 1
	table.Net, table.Freeze = "mlp", false
	table.DataOptions.IgnoreColumns = []string{"text"}

	rows := [][]string{{"3", "x βαρύς y"}, {"", "a ψηλός"}, {"8", "b c d"}, {"1", ""}}
	for name, config := range map[string]curbench.Config{"frozen": frozen, "tuned": tuned, "lstm": lstm, "table": table} {
		t.Run(name, func(t *testing.T) {
			rows := map[string][][]string{"frozen": rows, "table": rows[2:], "tuned": rows[:3], "lstm": rows[:3]}[name]
			content := "Size,text\n"
			for _, row := range rows {
				content += strings.Join(row, ",") + "\n"
			}
			model, want := loadAndForget(t, config, filepath.Join(testenv.Folder(t, map[string]string{"t.csv": content}), "t.csv"))
			ask := func(rows ...[]string) (*curbench.Predictions, error) {
				return model.PredictRows(t.Context(), []string{"Size", "text"}, rows, data.Options{})
			}
			askEach(t, want, func(row int) (*curbench.Predictions, error) { return ask(rows[row]) })

			if got, err := ask([]string{"", ""}, []string{"size", "text"}); err != nil || len(got.Labels) != 2 {
				t.Errorf("an empty row and one like the header get %v, %v", got, err)
			}
			_, err := ask(rows[0], []string{"1"})
			testenv.WantError(t, err, "row 1", "1 cells")
			if name == "tuned" {
				askEach(t, want, func(row int) (*curbench.Predictions, error) { return model.PredictTexts(t.Context(), rows[row][1]) })
			} else if _, err := model.PredictImages(t.Context(), "a.png"); err == nil {
				t.Error("it takes images")
			}
			model.Close()
			_, err = ask(rows[0])
			testenv.WantError(t, err, "closed")
		})
	}
}

func TestALoadedModelReadsImages(t *testing.T) {
	folder, net := testenv.Folder(t, stripes()), testnet.ImageModel(t, "dinov2")
	for _, config := range []curbench.Config{{Net: "lenet"}, {Net: net}, {Net: net, Freeze: true}} {
		config.Data, config.Epochs = folder, 1
		model, want := loadAndForget(t, config, filepath.Join(folder, "red"))
		paths, _ := filepath.Glob(filepath.Join(folder, "red", "*"))
		askEach(t, want, func(row int) (*curbench.Predictions, error) { return model.PredictImages(t.Context(), paths[row]) })
	}
}

func TestALoadedModelReadsVectors(t *testing.T) {
	var vectors [][]float32
	lines := ""
	for i := range 60 {
		vectors = append(vectors, []float32{float32(i % 2), float32(i), float32(i % 7)})
		lines += fmt.Sprintf(`{"x": [%d, %d, %d], "label": %[1]d}`+"\n", i%2, i, i%7)
	}
	path := filepath.Join(testenv.Folder(t, map[string]string{"t.jsonl": lines}), "t.jsonl")
	model, want := loadAndForget(t, curbench.Config{Data: path, Net: "linear", Epochs: 3}, path)
	askEach(t, want, func(row int) (*curbench.Predictions, error) { return model.PredictVectors(t.Context(), vectors[row]) })
	_, err := model.PredictVectors(t.Context(), []float32{1, 2})
	testenv.WantError(t, err, "3 numbers")
}
