package curbench_test

import (
	"encoding/csv"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// awkwardTexts has what Go and Python lower or cut in different ways, unless one takes care.
var awkwardTexts = append([]string{
	"ΟΔΟΣ ΣΟΦΟΣ İSTANBUL ıI STRAẞE ǅungla ﬁne ÅK",
	"e\u0301cole école हिन्दी भाषा snake_case it's ½ ² Ⅷ ٣",
	"👨‍👩‍👧 🇫🇷 ❤️ $5+€3^2 \\d] \ufffd \U0001fae9a \U00010400b",
	"カタカナーとひらがな々 abc漢字def 𠀋 한국어 ＡＢＣ",
	"  start\ttab\nline\u00a0space\u200bzero start start ",
	"?!",
}, manyScripts...)

// awkwardClasses would break a program or a page that they were pasted into.
var awkwardClasses = []string{`a "DIR" """`, "b ``` {x}\\", "猫"}

// awkwardTable has uneven classes, so that logit_adjust and the calibration both add to the logits.
func awkwardTable(t *testing.T, header ...string) string {
	lines := [][]string{append(header, "label")}
	for row := range 150 {
		class := []int{0, 0, 0, 0, 1, 1, 2}[row%7]
		var line []string
		for column := range header {
			some := awkwardTexts[(class+3*(row%5)+column)%(len(awkwardTexts)-1)]
			line = append(line, fmt.Sprintf("%s %c %c", some, 'c'+row%23, 'c'+row%19))
		}
		lines = append(lines, append(line, awkwardClasses[class]))
	}
	var table strings.Builder
	testenv.Must(t, csv.NewWriter(&table).WriteAll(lines))
	return filepath.Join(testenv.Folder(t, map[string]string{"t.csv": table.String()}), "t.csv")
}

// stripesWithoutLoss is in PNGs, since decoders of JPEG differ in their rounding.
func stripesWithoutLoss(t *testing.T) string {
	files := map[string]string{}
	for i := range 24 {
		var content strings.Builder
		testenv.Must(t, png.Encode(&content, testnet.Photo(i%2, i, 40+i, 50)))
		files[fmt.Sprintf("%c/%d.png", "aabc"[i%4], i)] = content.String()
	}
	return testenv.Folder(t, files)
}

// exportCase is an export, and what its run predicts for some inputs.
type exportCase struct {
	Folder string     `json:"folder"`
	Inputs [][]string `json:"inputs"`
	Images bool       `json:"images"`

	name      string
	ours      *curbench.Predictions
	tolerance float64
}

func newExportCase(t *testing.T, config curbench.Config) *exportCase {
	t.Helper()
	options := curbench.Options{Out: t.TempDir(), FeatureDir: t.TempDir(), Threads: 1}
	config.Epochs, config.Method = 2, "logit_adjust"
	result, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	c := &exportCase{Folder: filepath.Join(t.TempDir(), "export"), Images: filepath.Ext(config.Data) == ""}
	c.name = fmt.Sprintf("%s, frozen %v, in %s, with %d terms", result.Net, config.Freeze, result.Precision, result.Words)
	c.tolerance = 1e-4
	if result.Precision == "int8" { // the libraries compute in fp32
		c.tolerance = 0.1
	}
	python, err := curbench.Export(result.Dir, c.Folder)
	testenv.Must(t, err)
	wantsCode := config.Freeze && !config.NoWords && !c.Images
	if _, err := os.Stat(filepath.Join(c.Folder, "curbench_words.py")); (err == nil) != wantsCode ||
		strings.Contains(python, "trust_remote_code") != wantsCode {
		t.Errorf("%s loads with %s, and its module: %v", c.name, python, err)
	}

	if c.Images {
		c.ours, err = curbench.PredictFiles(t.Context(), result.Dir, config.Data, data.Options{}, options)
		testenv.Must(t, err)
		for _, id := range c.ours.IDs {
			c.Inputs = append(c.Inputs, []string{filepath.Join(config.Data, id)})
		}
		return c
	}
	set := &text.Set{First: awkwardTexts}
	for i, first := range set.First {
		c.Inputs = append(c.Inputs, []string{first})
		if len(config.DataOptions.TextColumns) == 2 {
			set.Second = append(set.Second, awkwardTexts[(i+1)%len(awkwardTexts)])
			c.Inputs[i] = append(c.Inputs[i], set.Second[i])
		}
	}
	c.ours, err = curbench.Predict(t.Context(), result.Dir, set, options)
	testenv.Must(t, err)
	return c
}

func compareExports(t *testing.T, configs ...curbench.Config) {
	testenv.Python(t)
	var cases []*exportCase
	for _, config := range configs {
		cases = append(cases, newExportCase(t, config))
	}
	theirs := testenv.Oracle[[]curbench.Predictions](t, "exports", map[string]any{"cases": cases})
	for i, c := range cases {
		distance := farthest(theirs[i].Probabilities, c.ours.Probabilities)
		t.Logf("%s: the probabilities differ by up to %.1e", c.name, distance)
		if !(distance <= c.tolerance) || !slices.Equal(theirs[i].Classes, c.ours.Classes) {
			t.Errorf("%s differs, and has the classes %q", c.name, theirs[i].Classes)
		}
	}
}

func TestExportsGiveTheRunsProbabilities(t *testing.T) {
	texts, photos := awkwardTable(t, "text"), stripesWithoutLoss(t)
	sentence, gpt2 := testnet.Checkpoint(t, "sentence"), testnet.Checkpoint(t, "gpt2")
	dinov2, resnet := testnet.ImageModel(t, "dinov2"), testnet.ImageModel(t, "resnet18")
	pairs := data.Options{TextColumns: []string{"one", "two"}}
	compareExports(t, []curbench.Config{
		{Data: texts, Net: sentence, Freeze: true},
		{Data: texts, Net: sentence, Freeze: true, Refit: true, DataOptions: data.Options{MaxTokens: 9}},
		{Data: texts, Net: sentence, Freeze: true, NoWords: true},
		{Data: awkwardTable(t, "one", "two"), Net: sentence, Freeze: true, DataOptions: pairs},
		{Data: texts, Net: "bert", Pretrained: testnet.Checkpoint(t, "bert"), Freeze: true},
		{Data: texts, Net: testnet.Checkpoint(t, "distilbert"), Freeze: true},
		{Data: texts, Net: gpt2, Freeze: true},
		{Data: texts, Net: gpt2},
		{Data: texts, Net: sentence},
		{Data: photos, Net: dinov2, Freeze: true, DataOptions: data.Options{ImageSize: 42}},
		{Data: photos, Net: dinov2},
		{Data: photos, Net: resnet, Freeze: true},
		{Data: photos, Net: resnet},
	}...)
}

func TestExportsOfRealFrozenTextModels(t *testing.T) {
	testenv.Full(t)
	texts := awkwardTable(t, "text")
	compareExports(t, []curbench.Config{
		{Data: texts, Net: hub.English, Freeze: true},
		{Data: texts, Net: hub.English, Freeze: true, Precision: "fp32"},
		{Data: texts, Net: hub.English, Freeze: true, Precision: "fp32", NoWords: true},
		{Data: texts, Net: hub.Multilingual, Freeze: true, Precision: "fp32"},
	}...)
}

func TestExportsOfFrozenModelsWithRealTokenisers(t *testing.T) {
	testenv.Full(t)
	texts, sources := awkwardTable(t, "text"), map[string]string{}
	var configs []curbench.Config
	for _, name := range []string{
		"google-bert/bert-base-cased", "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base", "openai-community/gpt2",
	} {
		folder := filepath.Join(t.TempDir(), filepath.Base(name))
		sources[folder] = name
		configs = append(configs, curbench.Config{Data: texts, Net: folder, Freeze: true})
	}
	testenv.Oracle[any](t, "shrink", map[string]any{"folders": sources})
	compareExports(t, configs...)
}

func TestExportsOfRealFrozenImageModels(t *testing.T) {
	testenv.Full(t)
	photos := stripesWithoutLoss(t)
	compareExports(t, []curbench.Config{
		{Data: photos, Net: "timm/resnet18.a1_in1k", Freeze: true},
		{Data: photos, Net: "facebook/dinov2-small", Freeze: true},
		{Data: photos, Net: "facebook/dinov2-small", Freeze: true, Precision: "fp32"},
	}...)
}

func TestARunThatReadsOtherColumnsIsNotExported(t *testing.T) {
	table := "text,price,label\n"
	for row := range 60 {
		table += fmt.Sprintf("a %c %c,%d.5,%d\n", 'c'+row%23, 'c'+row%19, row%11, row%2)
	}
	path := filepath.Join(testenv.Folder(t, map[string]string{"t.csv": table}), "t.csv")
	config := curbench.Config{Data: path, Net: testnet.Checkpoint(t, "sentence"), Freeze: true, Epochs: 1}
	result, err := curbench.Run(t.Context(), config, photoOptions(t))
	testenv.Must(t, err)
	_, err = curbench.Export(result.Dir, t.TempDir())
	testenv.WantError(t, err, `also reads "price"`, "--ignore-column")
}
