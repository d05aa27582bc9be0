package curbench_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/model"
)

// stripes has three classes of JPEGs, which their colour tells apart.
func stripes() map[string]string {
	files := map[string]string{}
	for i := range 30 {
		name := fmt.Sprintf("%s/%d.jpg", []string{"red", "green", "blue"}[i%3], i)
		files[name] = testnet.JPEG(testnet.Photo(i%3, i, 40+i, 50), 0)
	}
	return files
}

func photoOptions(t *testing.T) curbench.Options {
	return curbench.Options{Out: t.TempDir(), FeatureDir: t.TempDir(), Threads: 1, Offline: true}
}

func TestPhotosAreLearnedScoredAndPredicted(t *testing.T) {
	folder, net := testenv.Folder(t, stripes()), testnet.ImageModel(t, "dinov2")
	for _, freeze := range []bool{false, true} {
		config := curbench.Config{Data: folder, Net: net, Freeze: freeze, Epochs: 4, BatchSize: 6, LearningRate: 0.003}
		if freeze {
			config.BatchSize, config.LearningRate = 2, 0.03
		}
		config.DataOptions.ImageSize = 42
		options := photoOptions(t)
		result, err := curbench.Run(t.Context(), config, options)
		testenv.Must(t, err)
		again, err := curbench.Evaluate(t.Context(), result.Dir, options)
		testenv.Must(t, err)
		if result.Score != 1 || again.Score != 1 {
			t.Errorf("frozen %v: the run scores %v, and then %v", freeze, result.Score, again.Score)
		}

		p, err := curbench.PredictFiles(t.Context(), result.Dir, folder, data.Options{}, options)
		testenv.Must(t, err)
		var table strings.Builder
		testenv.Must(t, curbench.WriteExamples(t.Context(), &table, result.Dir, curbench.All, options))
		for _, line := range strings.Split(strings.TrimSpace(table.String()), "\n")[1:] {
			var label, original int
			var loss float64
			id, rest, _ := strings.Cut(line, ",")
			_, err := fmt.Sscanf(rest, "%d,%d,%g", &label, &original, &loss)
			testenv.Must(t, err)
			if share := p.Probabilities[slices.Index(p.IDs, id)][label]; math.Abs(share-math.Exp(-loss)) > 1e-5 {
				t.Fatalf("frozen %v: %s is predicted with %v, and the run has %s", freeze, id, share, line)
			}
		}
	}
}

func TestFineTuningPhotosRepeatsOnAnyThreads(t *testing.T) {
	config := curbench.Config{Data: testenv.Folder(t, stripes()), Net: testnet.ImageModel(t, "dinov2"), Epochs: 1, BatchSize: 8}
	var bits []string
	for _, threads := range []int{1, 3} {
		options := photoOptions(t)
		options.Threads = threads
		result, err := curbench.Run(t.Context(), config, options)
		testenv.Must(t, err)
		bits = append(bits, testenv.Read(t, result.Dir, "best.safetensors"))
	}
	if bits[0] != bits[1] {
		t.Error("three threads give other weights than one")
	}
}

func TestPhotosAreMixedAndGetTheSmallNetsInstanceNoise(t *testing.T) {
	folder, setting := testenv.Folder(t, stripes()), data.Setting{Noise: 0.5, NoiseKind: "instance"}
	name, err := data.ParseName(folder)
	testenv.Must(t, err)
	var splits []*data.Split
	for _, source := range []*data.Source{name.Source, name.Source.Streamed()} {
		d, err := source.Load(t.Context(), data.Store{}, data.Options{})
		testenv.Must(t, err)
		split, err := d.Split(setting, 1)
		testenv.Must(t, err)
		splits = append(splits, split)
	}
	small, streamed := splits[0], splits[1]
	if !slices.Equal(small.TrainLabels, streamed.TrainLabels) || slices.Equal(small.TrainLabels, small.Dataset.LabelsOf(small.Train)) {
		t.Errorf("the noisy labels are %v and %v", small.TrainLabels, streamed.TrainLabels)
	}

	spec, err := model.Find(testnet.ImageModel(t, "dinov2"))
	testenv.Must(t, err)
	plan, err := spec.Plan(t.Context(), model.Task{Dataset: streamed.Dataset})
	testenv.Must(t, err)
	mixed := 0
	count := func(images [][]float32) { mixed += len(images) }
	plan.Inputs.NewBatch().Load([]int{0, 1, 2}, data.View{Images: data.ImageTransform{Batch: count}})
	if mixed != 3 {
		t.Errorf("a transform of the batch was given %d images", mixed)
	}
}

func TestMethodsThatReachIntoTheNetFineTuneOnPhotos(t *testing.T) {
	folder := testenv.Folder(t, stripes())
	for _, architecture := range []string{"dinov2", "resnet18"} {
		t.Run(architecture, func(t *testing.T) {
			if architecture != "dinov2" {
				testenv.Full(t)
			}
			config := curbench.Config{Data: folder, Net: testnet.ImageModel(t, architecture), Epochs: 2, BatchSize: 12}
			config.DataOptions.ImageSize = 32
			options := photoOptions(t)
			for _, spec := range method.Specs() {
				// To the other methods, one net is like another.
				reachesIn := slices.Contains(spec.Needs, method.NeedsNet) || spec.Domain == data.Vision
				if !reachesIn {
					continue
				}
				config.Method = spec.Name
				config.Params = nil
				if spec.Name == "c2f" {
					config.Params = map[string]any{"cluster_K": 2}
				}
				if _, err := curbench.Run(t.Context(), config, options); err != nil {
					t.Errorf("%s: %v", spec.Name, err)
				}
			}
		})
	}
}

func TestAPhotoThatIsDamagedWithinIsNamed(t *testing.T) {
	files := stripes()
	whole := files["red/0.jpg"]
	files["red/0.jpg"] = whole[:len(whole)-200] + whole[len(whole)-2:]
	config := curbench.Config{Data: testenv.Folder(t, files), Net: testnet.ImageModel(t, "dinov2"), Epochs: 1}
	for _, config.Freeze = range []bool{false, true} {
		options := photoOptions(t)
		config.DataOptions = data.Options{}
		_, err := curbench.Run(t.Context(), config, options)
		testenv.WantError(t, err, filepath.Join("red", "0.jpg"), "cannot decode the image", "--skip-unreadable")
		if runs, _ := os.ReadDir(options.Out); !config.Freeze && len(runs) > 0 {
			t.Error("the fine-tuning began")
		}

		config.DataOptions.SkipUnreadable = true
		result, err := curbench.Run(t.Context(), config, options)
		testenv.Must(t, err)
		if !strings.Contains(strings.Join(result.Warnings, ""), "1 image that cannot be read") {
			t.Errorf("the warnings are %q", result.Warnings)
		}
	}
}
