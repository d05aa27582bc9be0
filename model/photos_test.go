package model_test

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/engine/opcheck"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// photoFolder has images that are enlarged and shrunk, with odd and even margins, and some that are turned.
func photoFolder(t *testing.T) string {
	grey := image.NewGray(image.Rect(0, 0, 70, 61))
	copy(grey.Pix, testnet.Photo(0, 0, 70, 61).Pix)
	return testenv.Folder(t, map[string]string{
		"a/1.png": testenv.PNG(testnet.Photo(0, 1, 20, 31)),
		"a/2.png": testenv.PNG(testnet.Photo(1, 2, 517, 300)),
		"a/3.png": testenv.PNG(testnet.Photo(2, 3, 58, 61)),
		"a/4.png": testenv.PNG(grey),
		"b/1.jpg": testnet.JPEG(testnet.Photo(0, 4, 121, 160), 0),
		"b/2.jpg": testnet.JPEG(testnet.Photo(1, 5, 90, 47), 6),
	})
}

// photoCase is what one of our nets makes of a folder.
type photoCase struct {
	net  *model.Net
	plan *model.Plan
	ours map[string][]float32

	Model     string   `json:"model"`
	IsTimm    bool     `json:"is_timm"`
	Images    []string `json:"images"`
	Exchange  string   `json:"exchange"`
	Gradients []string `json:"gradients"`
}

func newPhotoCase(t *testing.T, dev *tensor.Device, name, folder string, side int, gradients ...string) *photoCase {
	parsed, err := data.ParseName(folder)
	testenv.Must(t, err)
	d, err := parsed.Source.Streamed().Load(t.Context(), data.Store{}, data.Options{ImageSize: side})
	testenv.Must(t, err)
	spec, err := model.Find(name)
	testenv.Must(t, err)
	c := &photoCase{Model: name, Gradients: gradients, ours: map[string][]float32{}}
	c.plan, err = spec.Plan(t.Context(), model.Task{Dataset: d})
	testenv.Must(t, err)
	c.IsTimm = c.plan.Head.Name == "fc"
	c.plan.Head.Weight, c.plan.Head.Bias = nil, nil // random ones
	c.net, err = c.plan.Build(dev, 2, 1)
	testenv.Must(t, err)

	rows := data.Span(0, d.Examples.Len())
	for _, row := range rows {
		c.Images = append(c.Images, filepath.Join(folder, d.RowID(row)))
	}
	batch := c.plan.Inputs.NewBatch().(*vision.Batch)
	batch.Load(rows, data.View{})
	tape := c.net.NewTape(tensor.Mode{})
	defer tape.Release()
	features, logits := c.net.Forward(tape, batch)
	c.ours["pixels"], c.ours["features"], c.ours["logits"] = batch.Pixels, features.Values(), logits.Values()

	var exchange weights.File
	exchange.Capture("pixels", batch.Tensor(tape))
	c.Exchange = filepath.Join(t.TempDir(), "exchange")
	testenv.Must(t, atomicfile.Write(c.Exchange, exchange.Write))
	if gradients != nil {
		c.differentiate(batch)
	}
	return c
}

func (c *photoCase) differentiate(batch data.Batch) {
	tape := c.net.NewTape(tensor.Mode{Train: true, Record: true, KeepStatistics: true})
	defer tape.Release()
	_, logits := c.net.Forward(tape, batch)
	gradients := tape.Backward(tape.Sum(tape.Mul(logits, logits)))
	defer gradients.Free()
	for _, e := range c.net.Entries() {
		if slices.Contains(c.Gradients, e.Name) {
			c.ours[e.Name] = gradients.Values(e.Tensor)
		}
	}
}

// export has the peer load what we export, in place of the model.
func (c *photoCase) export(t *testing.T) *photoCase {
	trained := model.Trained{Files: c.plan.Files, Weights: &model.Snapshot{}, Classes: []string{"a", "b"}}
	c.net.Save(trained.Weights)
	c.Model = t.TempDir()
	_, err := trained.Export(c.Model)
	testenv.Must(t, err)
	return c
}

func differences(ours, theirs []float32) (largest, mean float64) {
	for i, value := range ours {
		difference := math.Abs(float64(value - theirs[i]))
		largest = max(largest, difference)
		mean += difference / float64(len(ours))
	}
	return largest, mean
}

func (c *photoCase) compare(t *testing.T, outputs ...string) {
	theirs, err := weights.Read(c.Exchange)
	testenv.Must(t, err)
	const level = 1 / (255 * 0.229)
	largest, mean := differences(c.ours["pixels"], theirs.Arrays["pixels"].Values)
	t.Logf("the pixels differ by up to %.1f levels, and %.3f on average", largest/level, mean/level)
	size := len(c.ours["pixels"]) / len(c.Images)
	for i, path := range c.Images {
		largest, mean := differences(c.ours["pixels"][i*size:][:size], theirs.Arrays["pixels"].Values[i*size:])
		// Two decoders of JPEG may round their cosine transforms differently.
		if filepath.Ext(path) == ".png" && largest > 1e-5 || largest > 4.5*level || mean > 0.1*level {
			t.Errorf("%s: the pixels differ by up to %.2f levels, and %.3f on average", path, largest/level, mean/level)
		}
	}
	for _, name := range outputs {
		largest, _ := differences(c.ours[name], theirs.Arrays[name].Values)
		t.Logf("the %s differ by up to %.1e", name, largest)
		if !(largest <= 1e-4) {
			t.Fail()
		}
	}
	for _, name := range c.Gradients {
		// A ReLU near 0 may fall on the other side, which in a batch this small moves the gradient much.
		distance := opcheck.Distance(c.ours[name], theirs.Arrays[name].Values)
		t.Logf("the gradient by %s is %.1e away", name, distance)
		if !(distance < 0.02) {
			t.Fail()
		}
	}
}

func TestImageNetsAndTheirExportsEqualThePeers(t *testing.T) {
	testenv.Python(t)
	dev, folder := testenv.Device(t, 1), photoFolder(t)
	dino := testnet.ImageModel(t, "dinov2")
	learned := []string{"dinov2.embeddings.position_embeddings", "dinov2.encoder.layer.0.layer_scale1.lambda1"}
	cases := []*photoCase{
		newPhotoCase(t, dev, testnet.ImageModel(t, "resnet18"), folder, 75, "conv1.weight").export(t),
		newPhotoCase(t, dev, testnet.ImageModel(t, "resnet50"), folder, 0).export(t),
		newPhotoCase(t, dev, dino, folder, 0, learned...).export(t),
		newPhotoCase(t, dev, dino, folder, 115).export(t),
	}
	testenv.Oracle[any](t, "photos", map[string]any{"cases": cases})
	for i, c := range cases {
		t.Run(fmt.Sprint(i), func(t *testing.T) { c.compare(t, "features", "logits") })
	}
}

func TestRealImageModelsGiveThePeersFeatures(t *testing.T) {
	testenv.Full(t)
	testenv.Python(t)
	files := map[string]string{}
	for name, content := range testenv.Unzip(t, testenv.Data(t), "own", "clothing.zip") {
		if strings.Contains(name, "train/") && (strings.HasSuffix(name, "/7.jpg") || strings.HasSuffix(name, "/8.jpg")) {
			files[name] = content
		}
	}
	dev, folder := testenv.Device(t, 1), testenv.Folder(t, files)
	cases := map[string]*photoCase{}
	var list []*photoCase
	for _, spec := range model.Models() {
		if spec.Domain == data.Vision {
			cases[spec.Name] = newPhotoCase(t, dev, spec.Name, folder, 0)
			list = append(list, cases[spec.Name])
		}
	}
	testenv.Oracle[any](t, "photos", map[string]any{"cases": list})
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { c.compare(t, "features") })
	}
}

func TestUnusableImageModels(t *testing.T) {
	dino := testnet.ImageModel(t, "dinov2")
	const timm = `{"architecture": "resnet18", "global_pool": "avg", "pretrained_cfg":
		{"input_size": [3, 64, 64], "crop_pct": 0.9, "crop_mode": "center", "std": [1, 1, 1]}}`
	for _, c := range []struct{ file, old, replacement, want string }{
		{"timm", "resnet18", "resnet18d", `the architecture "resnet18d" is not implemented`},
		{"timm", `"global_pool": "avg"`, `"model_args": {"output_stride": 8}`, `model_args set ["output_stride"]`},
		{"timm", "avg", "max", `global_pool is "max"`},
		{"timm", "[3,", "[1,", "squares of 3 channels"},
		{"timm", "center", "squash", "crop_mode"},
		{"timm", "0.9", "1.2", "cannot be resized to 53 pixels and cut to 64"},
		{"timm", "[1, 1, 1]", "[1]", "three numbers above 0"},
		{"timm", "", "", `it has no float32 tensor "conv1.weight"`},
		{"config.json", `"image_size"`, `"use_swiglu_ffn": true, "image_size"`, "use_swiglu_ffn"},
		{"config.json", "14", "60", "a patch of 60 pixels"},
		{"config.json", "14", "0", "patch_size cannot be 0"},
		{"config.json", "32", "64", "does not fit its config.json"},
		{"preprocessor_config.json", "shortest_edge", "height", "a resize to a shortest_edge"},
		{"preprocessor_config.json", `"resample": 3`, `"resample": 1`, "resample is 1"},
	} {
		dir := t.TempDir()
		testenv.Must(t, os.CopyFS(dir, os.DirFS(dino)))
		file, content := "config.json", timm
		if c.file != "timm" {
			file, content = c.file, testenv.Read(t, dir, c.file)
		}
		content = strings.Replace(content, c.old, c.replacement, 1)
		testenv.Must(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o666))

		spec, err := model.Find(dir)
		testenv.Must(t, err)
		plan, err := spec.Plan(t.Context(), model.Task{Dataset: &data.Dataset{Examples: &vision.Set{}}})
		if err == nil {
			_, err = plan.Build(testenv.Device(t, 1), 2, 0)
		}
		testenv.WantError(t, err, c.want)
	}
}
