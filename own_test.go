package curbench_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

// Data in memory gets a name, and is then like any other.
func ExamplePredict() {
	picture := func(gray uint8) image.Image {
		return &image.Gray{Pix: []byte{gray}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}
	}
	var images []image.Image
	var labels []string
	for i := range uint8(50) {
		images, labels = append(images, picture(i), picture(255-i)), append(labels, "night", "day")
	}
	dataset, err := data.NewDataset(vision.NewSet(images, 32), labels)
	if err != nil {
		log.Fatal(err)
	}
	data.RegisterDataset("skies", dataset)

	out, _ := os.MkdirTemp("", "runs")
	defer os.RemoveAll(out)
	ctx, options := context.Background(), curbench.Options{Out: out}
	result, err := curbench.Run(ctx, curbench.Config{Data: "skies", Net: "lenet", Method: "ttcl", Epochs: 10, BatchSize: 5}, options)
	if err != nil {
		log.Panic(err)
	}
	p, err := curbench.Predict(ctx, result.Dir, vision.NewSet([]image.Image{picture(240), picture(9)}, 32), options)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(p.Classes[p.Labels[0]], p.Classes[p.Labels[1]])
	// Output: day night
}

func TestPredictionsAgreeWithTheRun(t *testing.T) {
	options, path := curbench.Options{Out: t.TempDir()}, filepath.Join(testenv.Data(t), "tu", "MUTAG.zip")
	result, err := curbench.Run(t.Context(), curbench.Config{Data: path, Net: "gin", Epochs: 5}, options)
	testenv.Must(t, err)
	p, err := curbench.PredictFiles(t.Context(), result.Dir, path, data.Options{}, options)
	testenv.Must(t, err)
	for _, row := range examples(t, result.Dir, curbench.All) {
		i := slices.Index(p.IDs, row[0])
		label, _ := strconv.Atoi(row[1])
		if loss, _ := strconv.ParseFloat(row[3], 64); math.Abs(p.Probabilities[i][label]-math.Exp(-loss)) > 1e-5 || p.Classes[p.Labels[i]] != row[10] {
			t.Fatalf("%v gets the probabilities %v", row, p.Probabilities[i])
		}
	}
}

func examples(t *testing.T, dir string, which curbench.Examples) [][]string {
	var content bytes.Buffer
	testenv.Must(t, curbench.WriteExamples(t.Context(), &content, dir, which, curbench.Options{}))
	rows, err := csv.NewReader(&content).ReadAll()
	testenv.Must(t, err)
	return rows[1:]
}

func TestEveryFormatGivesTheSameWeights(t *testing.T) {
	testenv.Python(t)
	d, err := testenv.Load(t, "sst2", testenv.Data(t))
	testenv.Must(t, err)
	if os.Getenv("CURBENCH_TEST_FULL") == "" {
		d.Train, d.Valid = d.Train[:1500], d.Valid[:100]
	}
	files, columns := map[string]string{"parquet/README.md": ""}, map[string]any{}
	for split, rows := range map[string][]int{"train": d.Train, "validation": d.Valid} {
		var commas, tabs, lines strings.Builder
		var texts []string
		w := csv.NewWriter(&commas)
		_ = w.Write([]string{"sentence", "label"})
		tabs.WriteString("sentence\tlabel\n")
		for _, row := range rows {
			texts = append(texts, d.Examples.(*text.Set).First[row])
			_ = w.Write([]string{texts[len(texts)-1], strconv.Itoa(d.Labels[row])})
			fmt.Fprintf(&tabs, "%s\t%d\n", texts[len(texts)-1], d.Labels[row])
			testenv.Must(t, json.NewEncoder(&lines).Encode(map[string]any{"sentence": texts[len(texts)-1], "label": d.Labels[row]}))
		}
		w.Flush()
		files["csv/"+split+".csv"], files["tsv/"+split+".tsv"], files["jsonl/"+split+".jsonl"] = commas.String(), tabs.String(), lines.String()
		columns[split] = map[string]any{"sentence": texts, "label": d.LabelsOf(rows), "idx": data.Span(0, len(rows))}
	}
	columns["test"] = map[string]any{"sentence": []string{"hidden"}, "label": []int{-1}, "idx": []int{0}}
	dir, tables := testenv.Folder(t, files), map[string]any{}
	for split, table := range columns {
		tables[filepath.Join(dir, "parquet", split+"-00000-of-00001.parquet")] = table
	}
	testenv.Oracle[any](t, "parquet", map[string]any{"tables": tables})

	weights := map[string]bool{}
	for _, format := range []string{"csv", "tsv", "jsonl", "parquet"} {
		result, err := curbench.Run(t.Context(), curbench.Config{Data: filepath.Join(dir, format), Net: "lstm", Epochs: 1}, curbench.Options{Out: t.TempDir()})
		testenv.Must(t, err)
		weights[testenv.Read(t, result.Dir, "best.safetensors")] = true
		trainedOn := float64(result.TrainSize) / float64(len(d.Train)) // a tenth validates, with its copies
		if len(weights) > 1 || trainedOn < 0.899 || trainedOn > 0.901 {
			t.Fatalf("%s gives other weights, from %d examples", format, result.TrainSize)
		}
	}
}

func TestFashionMNIST(t *testing.T) {
	testenv.Full(t)
	testenv.Needs(t, "Debian's dataset-fashion-mnist")
	const idx = "/usr/share/datasets/fashion-mnist"
	d, err := testenv.LoadPath(t, idx, data.Options{})
	testenv.Must(t, err)
	files := map[string]string{}
	for row, pixels := range d.Examples.(*vision.Set).Images {
		picture, split := image.NewGray(image.Rect(0, 0, 32, 32)), "train"
		for i := range picture.Pix {
			picture.Pix[i] = pixels[3*i]
		}
		if row >= d.Test[0] {
			split = "test"
		}
		files[fmt.Sprintf("%s/%d/%d.png", split, d.Labels[row], row)] = testenv.PNG(picture)
	}
	run := func(path string, noise float64) *curbench.Result {
		config := curbench.Config{Data: path, DataOptions: data.Options{Augment: "none"}, Noise: noise, Net: "lenet", Seed: 42, Epochs: 10, LearningRate: 1e-3}
		result, err := curbench.Run(t.Context(), config, curbench.Options{Out: t.TempDir()})
		testenv.Must(t, err)
		return result
	}
	wrong := 0
	for _, row := range examples(t, run(idx, 0.2).Dir, curbench.Suspects)[:1000] {
		if row[1] != row[2] {
			wrong++
		}
	}
	scores := []metric.Value{run(idx, 0).Score, run(testenv.Folder(t, files), 0).Score}
	if t.Logf("accuracy %v; %d of 1000 suspects are corrupted", scores, wrong); slices.Min(scores) < 0.88 || wrong < 800 {
		t.Fail()
	}
}
