package curbench

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/run"
)

// Config is all that decides a run's result. A zero value takes the default, but for Seed.
//
// The names of its fields are released, and are the keys of a Slurm sweep's tasks.json.
type Config struct {
	// Data is a name or a path, perhaps with a setting, as in nci1-noise-0.4 or nci1-imbalance-50.
	Data        string
	DataOptions data.Options
	// Noise and Imbalance are another way to give the setting.
	Noise, Imbalance float64
	// NoiseKind is one of data.NoiseKinds, and ValidLabels is "clean", the default, or "noisy".
	NoiseKind, ValidLabels string
	// Net is a registered name, or a pretrained model's folder or name on Hugging Face. Run takes
	// the default for the data if it is empty; see WithNet.
	Net string
	// Pretrained replaces a text net's checkpoint with a folder, or another name on Hugging Face.
	Pretrained string
	// Method defaults to "base". Params sets its parameters, as values or as the text of values.
	Method string
	Params map[string]any
	// Control asks for the method's control in its place: plain training with as many passes, and a
	// cosine schedule. The method's own run is trained first, if it is missing.
	Control bool
	// Seed fixes the split, the noise, the initial weights and all draws. The paper's are 42, 666,
	// 777, 888 and 999.
	Seed int64
	// Epochs and LearningRate default to the net's recipe, and BatchSize to 50.
	Epochs       int
	BatchSize    int
	LearningRate float64
	// Schedule replaces the recipe's: "constant", or "cosine", which falls step by step to 0.
	Schedule string
	// Precision is that of the products: "fp32", the default, "tf32" or "bf16". The last two need a
	// GPU, but "bf16" also runs on a processor with AVX512-BF16.
	Precision string
	// Freeze leaves a pretrained net as it is, and trains only a head on its features.
	Freeze bool
}

// Check finds the mistakes that show without reading the data, and returns the config in its one
// spelling. If the net or the method does not apply to the data, the error wraps ErrNotApplicable.
func (c Config) Check() (Config, error) {
	checked, err := run.Config(c).Check()
	return Config(checked), err
}

// WithNet returns the config as it is, unless it has no Net. That is then the default for the kind of
// its data, which may have to be read, and Freeze is set where the default is a frozen net.
func (c Config) WithNet(ctx context.Context, options Options) (Config, error) {
	completed, err := run.WithNet(ctx, run.Config(c), options.resolved())
	return Config(completed), err
}

// Teacher returns the base run that the config's method learns from, if there is one. Run trains it
// first.
func (c Config) Teacher() (teacher Config, ok bool) {
	base, ok := run.Config(c).Teacher()
	return Config(base), ok
}
