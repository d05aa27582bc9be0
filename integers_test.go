package curbench_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/engine/checkvalues"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
)

func needIntegers(t *testing.T) {
	if !testenv.Device(t, 1).HasIntegers() {
		t.Skip("this processor has no AVX2")
	}
}

func frozenPlan(t *testing.T, name string, d *data.Dataset) *model.Plan {
	spec, err := model.Find(name)
	testenv.Must(t, err)
	plan, err := spec.Plan(t.Context(), model.Task{Dataset: d, Frozen: true})
	testenv.Must(t, err)
	return plan
}

// widen gives a tiny model widths that fit integers, and new weights.
func widen(t *testing.T, dir string, d *data.Dataset) string {
	config := strings.NewReplacer(": 32", ": 128", ": 48", ": 256").Replace(testenv.Read(t, dir, "config.json"))
	put(t, config, dir, "config.json")
	scope, file := nn.NewScope(testenv.Device(t, 1), 0), weights.File{Arrays: map[string]weights.Array{}}
	frozenPlan(t, dir, d).Body(scope)
	for _, e := range scope.Entries() {
		shape := e.Tensor.Shape()
		values := checkvalues.Weights(strings.Replace(e.Name, "lambda1", "weight", 1), shape...)
		file.Arrays[e.Name] = weights.Array{Shape: shape, Values: values}
	}
	testenv.Must(t, atomicfile.Write(filepath.Join(dir, "model.safetensors"), file.Write))
	return dir
}

func lettersOfManyLengths() *data.Dataset {
	texts := []string{""}
	for _, words := range []int{1, 2, 5, 21, 40} {
		texts = append(texts, strings.Repeat(string(rune('a'+words%26))+" b c ", words))
	}
	return &data.Dataset{Examples: &text.Set{First: texts}}
}

func TestIntegersGiveNearlyTheFeaturesOfFloatsInAnyBatch(t *testing.T) {
	needIntegers(t)
	parsed, err := data.ParseName(stripesWithoutLoss(t))
	testenv.Must(t, err)
	photos, err := parsed.Source.Streamed().Load(t.Context(), data.Store{}, data.Options{})
	testenv.Must(t, err)
	texts, byFirstToken := lettersOfManyLengths(), testnet.Checkpoint(t, "sentence")
	put(t, `{"pooling_mode": "cls"}`, byFirstToken, "1_Pooling", "config.json")
	for dir, d := range map[string]*data.Dataset{
		testnet.Checkpoint(t, "sentence"):   texts,
		testnet.Checkpoint(t, "distilbert"): texts,
		testnet.Checkpoint(t, "roberta"):    texts,
		byFirstToken:                        texts,
		testnet.ImageModel(t, "dinov2"):     photos,
	} {
		plan := frozenPlan(t, widen(t, dir, d), d)
		features := func(integers bool, kernels string, threads, batch int) []float32 {
			t.Setenv("CURBENCH_SIMD", kernels)
			dev := testenv.Device(t, threads)
			net, err := plan.Build(dev, 2, 0)
			testenv.Must(t, err)
			if integers {
				net.ToIntegers()
			}
			rows, err := net.Features(t.Context(), data.Span(0, 6), batch)
			testenv.Must(t, err)
			net.Free()
			if live, _ := dev.Memory(); live != 0 {
				t.Errorf("%s leaves %d bytes", dir, live)
			}
			return slices.Concat(rows...)
		}
		exact, rounded := features(false, "", 1, 6), features(true, "", 1, 6)
		if least := leastCosine(rounded, exact, 6); least < 0.999 || slices.Equal(rounded, exact) {
			t.Errorf("%s: the least cosine is %v", dir, least)
		}
		if !slices.Equal(features(true, "", 3, 1), rounded) {
			t.Errorf("%s: the bits depend on the batch or the threads", dir)
		}
		// Only the last norm and the pooling, in float32, may round otherwise.
		if !testenv.Near(features(true, "avx2", 2, 4), rounded, 1e-5) {
			t.Errorf("%s: the blocks depend on the instruction set", dir)
		}
	}
}

func leastCosine(a, b []float32, rows int) float64 {
	least, width := 1.0, len(a)/rows
	for i := range rows {
		x, y := make([]float64, width), make([]float64, width)
		for j := range width {
			x[j], y[j] = float64(a[i*width+j]), float64(b[i*width+j])
		}
		least = min(least, floats.Dot(x, y)/floats.Norm(x, 2)/floats.Norm(y, 2))
	}
	return least
}

func TestARunInIntegersKeepsThemAndAnUntriedModelMustAsk(t *testing.T) {
	needIntegers(t)
	f := newFrozenRuns(t)
	f.config.Data = lettersTable(t, 100)
	widen(t, f.config.Net, lettersOfManyLengths())
	exact, _, _ := f.run(1)
	f.config.Precision = "int8"
	rounded, _, batches := f.run(1)
	if exact.Precision != "fp32" || rounded.Precision != "int8" || batches == 0 {
		t.Fatalf("%s, and then %d batches in %s", exact.Precision, batches, rounded.Precision)
	}

	predict := func(kernels string) [][]float64 {
		t.Setenv("CURBENCH_SIMD", kernels)
		p, err := curbench.Predict(t.Context(), rounded.Dir, lettersOfManyLengths().Examples, curbench.Options{Device: "cpu"})
		testenv.Must(t, err)
		return p.Probabilities
	}
	own := predict("")
	if same, inFloats := farthest(predict("avx2"), own), farthest(predict("go"), own); same > 1e-6 || inFloats < 1e-6 || inFloats > 0.05 {
		t.Errorf("the probabilities differ by %v with AVX2, and by %v without integers", same, inFloats)
	}

	t.Setenv("CURBENCH_SIMD", "")
	exported := func(run *curbench.Result) []float32 {
		dir := t.TempDir()
		_, err := curbench.Export(run.Dir, dir)
		testenv.Must(t, err)
		file, err := weights.Read(filepath.Join(dir, "model.safetensors"))
		testenv.Must(t, err)
		return file.Arrays["encoder.layer.1.output.dense.weight"].Values
	}
	if got := exported(rounded); got == nil || !slices.Equal(got, exported(exact)) {
		t.Error("an export should have the model's own weights")
	}
}

func TestIntegersAreRefusedWhereTheyDoNotApply(t *testing.T) {
	needIntegers(t)
	refused := func(config curbench.Config, words string) {
		t.Helper()
		config.Precision = "int8"
		_, err := curbench.Run(t.Context(), config, curbench.Options{Out: t.TempDir(), FeatureDir: t.TempDir(), Device: "cpu"})
		testenv.WantError(t, err, words)
	}
	table, narrow := lettersTable(t, 40), testnet.Checkpoint(t, "sentence")
	refused(curbench.Config{Data: "motifs", Net: "gcn"}, "--freeze")
	refused(curbench.Config{Data: table, Net: narrow}, "--freeze")
	refused(curbench.Config{Data: table, Net: narrow, Freeze: true}, "multiples of 128")
	refused(curbench.Config{Data: table, Net: testnet.Checkpoint(t, "gpt2"), Freeze: true}, "use fp32")
	t.Setenv("CURBENCH_SIMD", "go")
	refused(curbench.Config{Data: table, Net: narrow, Freeze: true}, "needs a processor with AVX2")
}

func TestDefaultModelsTakeIntegersUnlessARunHasFloats(t *testing.T) {
	testenv.Full(t)
	needIntegers(t)
	texts := awkwardTable(t, "text")
	for net, path := range map[string]string{hub.English: texts, hub.Multilingual: texts, "dinov2-small": stripesWithoutLoss(t)} {
		out := t.TempDir()
		run := func(kernels, precision, out string) (*curbench.Result, []float32) {
			t.Setenv("CURBENCH_SIMD", kernels)
			config := curbench.Config{Data: path, Net: net, Freeze: true, Precision: precision}
			options := curbench.Options{Out: out, FeatureDir: t.TempDir(), Device: "cpu"}
			result, err := curbench.Run(t.Context(), config, options)
			testenv.Must(t, err)
			parts, _ := filepath.Glob(filepath.Join(options.FeatureDir, "*", "0.safetensors"))
			if parts == nil {
				return result, nil
			}
			file, err := weights.Read(parts[0])
			testenv.Must(t, err)
			return result, file.Arrays["features"].Values
		}
		rounded, ours := run("", "", out)
		exact, theirs := run("", "fp32", out)
		if rounded.Precision != "int8" || exact.Precision != "fp32" {
			t.Fatalf("%s: the precisions are %s and %s", net, rounded.Precision, exact.Precision)
		}
		width := map[bool]int{true: 384, false: 768}[path == texts]
		if least := leastCosine(ours, theirs, len(ours)/width); least < 0.99 {
			t.Errorf("%s: the least cosine is %v", net, least)
		}
		if net != hub.English {
			continue
		}
		out = t.TempDir()
		old, _ := run("go", "", out)
		if found, features := run("", "", out); found.Dir != old.Dir || found.Precision != "fp32" || features != nil {
			t.Errorf("a stored run in %s was not found as it is: %+v", old.Precision, found)
		}
	}
}
