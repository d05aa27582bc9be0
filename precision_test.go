package curbench_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/tensor"
)

func needBF16(t *testing.T) {
	dev, err := tensor.Open("cpu", 1)
	testenv.Must(t, err)
	defer dev.Close()
	if dev.SetPrecision("bf16") != nil {
		t.Skip("this processor has no AVX512-BF16")
	}
}

func TestBF16IsRefusedWithoutItsInstructions(t *testing.T) {
	t.Setenv("CURBENCH_SIMD", "go")
	config := curbench.Config{Data: "motifs", Net: "gcn", Precision: "bf16"}
	_, err := curbench.Run(t.Context(), config, curbench.Options{Out: t.TempDir(), Device: "cpu"})
	testenv.WantError(t, err, "AVX512-BF16", "use fp32")
}

func TestBF16IsARunOfItsOwnThatRepeatsAndOpensAnywhere(t *testing.T) {
	needBF16(t)
	table := lettersTable(t, 200)
	run := func(precision string, threads int) (*curbench.Result, string) {
		config := curbench.Config{Data: table, Net: "lstm", Epochs: 1, Precision: precision}
		config.Pretrained = testnet.Checkpoint(t, "bert")
		options := curbench.Options{Out: t.TempDir(), Device: "cpu", Threads: threads}
		result, err := curbench.Run(t.Context(), config, options)
		testenv.Must(t, err)
		return result, testenv.Read(t, result.Dir, "best.safetensors")
	}
	exact, exactWeights := run("fp32", 1)
	result, weights := run("bf16", 1)
	sameFolder := filepath.Base(result.Dir) == filepath.Base(exact.Dir)
	if result.Precision != "bf16" || sameFolder || weights == exactWeights {
		t.Errorf("bf16 gave the folder or the weights of fp32: %+v", result)
	}
	if _, again := run("bf16", 3); again != weights {
		t.Error("the weights depend on the threads")
	}
	for _, kernels := range []string{"", "avx2"} {
		t.Setenv("CURBENCH_SIMD", kernels)
		again, err := curbench.Evaluate(t.Context(), result.Dir, curbench.Options{Device: "cpu"})
		testenv.Must(t, err)
		if math.Abs(float64(again.Score-result.Score)) > 0.1 || kernels == "" && again.Score != result.Score {
			t.Errorf("it scored %v, and with the kernels %q %v", result.Score, kernels, again.Score)
		}
	}
}

func TestFeaturesAreStoredUnderThePrecisionThatMadeThem(t *testing.T) {
	needBF16(t)
	f := newFrozenRuns(t)
	f.config.Precision = "bf16"
	result, _, all := f.run(1)
	if _, _, batches := f.run(2); batches > 0 {
		t.Errorf("the second run computed %d batches", batches)
	}

	t.Setenv("CURBENCH_SIMD", "avx2")
	_, err := curbench.Evaluate(t.Context(), result.Dir, curbench.Options{FeatureDir: f.cache, Device: "cpu"})
	testenv.Must(t, err)
	f.config.Precision = "fp32"
	_, _, batches := f.run(1)
	if shelves, _ := os.ReadDir(f.cache); all == 0 || batches > 0 || len(shelves) != 2 {
		t.Errorf("after scoring in fp32, a run in fp32 computed %d batches, and there are %v", batches, shelves)
	}
}
