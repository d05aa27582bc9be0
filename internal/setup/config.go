// Package setup is what a user asks of a run: the Config that decides its result, and the Options that do not.
package setup

import (
	"context"
	"fmt"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/defaults"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/model"
)

// Config is all that decides a run's result. A zero value takes the default, but for Seed.
//
// A field's tags, which package option explains, make it a flag, an axis of sweeps, a key of run.json
// and a column of scores. The JSON is hashed to find stored runs, so the fields keep their keys and
// their order, and a new one needs omitempty.
type Config struct {
	// Data is a name or a path, perhaps with a setting, as in nci1-noise-0.4 or nci1-imbalance-50.
	Data string `json:"data" flag:"data" help:"a dataset's name or path, perhaps followed by -noise-P, -imbalance-R or both"`
	// Noise and Imbalance are another way to give the setting.
	Noise float64 `json:"noise,omitempty" flag:"noise" range:"[0,1]" vary:"3" help:"probability that a training label is corrupted"`
	// NoiseKind is one of data.NoiseKinds.
	NoiseKind   string       `json:"noise_kind,omitempty" flag:"noise-kind" choices:"symmetric pair asymmetric instance human human-aggregate human-random1 human-random2 human-random3 human-worst" vary:"3" help:"symmetric, the default, pair, asymmetric, instance, or CIFAR's human labels"`
	ValidLabels string       `json:"valid_labels,omitempty" flag:"valid-labels" choices:"clean noisy" vary:"3" help:"clean, the default, or noisy like the training labels"`
	Imbalance   float64      `json:"imbalance,omitempty" flag:"imbalance" range:"[1,)" vary:"3" help:"ratio of the largest training class to the smallest"`
	DataOptions data.Options `json:"data_options,omitzero"`

	// Net is a registered name, or a pretrained model's folder or name on Hugging Face. Run takes
	// the default for the data if it is empty; see WithNet.
	Net string `json:"net" flag:"net" except:"recommend audit" help:"a backbone, or a pretrained model's folder or name on Hugging Face (default by the data)"`
	// Method defaults to "base". Params sets its parameters, as values or as the text of values.
	Method string         `json:"method" flag:"method" default:"base" except:"recommend audit" vary:"5" help:"curriculum method"`
	Params map[string]any `json:"params" flag:"-"`
	// Control asks for the method's control in its place: plain training with as many passes, and a
	// cosine schedule. The method's own run is trained first, if it is missing.
	Control bool `json:"control,omitempty" flag:"control" except:"recommend audit" vary:"5" help:"train the method's control: plain training at the same cost, fully decayed"`
	// Seed is 42, 666, 777, 888 or 999 in the paper.
	Seed int64 `json:"seed" flag:"seed" default:"42" except:"audit" axis:"seeds" vary:"4" help:"fixes the split, the noise, the initial weights and all draws"`

	// Epochs and LearningRate default to the net's recipe, and BatchSize to 50.
	Epochs       int     `json:"epochs" flag:"epochs" range:"(0,1000000]" except:"audit" vary:"1" help:"number of epochs (default the net's recipe)"`
	BatchSize    int     `json:"batch_size" flag:"batch-size" range:"(0,)" default:"50" except:"audit" vary:"1" help:"examples in a batch"`
	LearningRate float64 `json:"learning_rate" flag:"lr" range:"(0,)" except:"audit" vary:"1" tuned:"learning rate %.3g" help:"learning rate (default the net's recipe)"`
	// Pretrained replaces a text net's checkpoint with a folder, or another name on Hugging Face.
	Pretrained string `json:"pretrained,omitempty" flag:"pretrained" except:"audit" help:"a text net's checkpoint, as a folder or a name (default the paper's)"`
	// Precision defaults to "int8" for a frozen net that is known to bear it, where the device has that, and
	// else to "fp32". Only what is given here is part of a run's identity.
	Precision string `json:"precision,omitempty" flag:"precision" choices:"fp32 tf32 bf16 int8" vary:"2" help:"of the products: fp32, tf32 (on a GPU), bf16 (also with AVX512-BF16) or int8 (default fp32, or int8 for a frozen net that bears it)"`
	// Schedule replaces the recipe's: "constant", or "cosine", which falls step by step to 0.
	Schedule string `json:"schedule,omitempty" flag:"schedule" choices:"constant cosine" except:"audit" vary:"1" tuned:"%v schedule" help:"of the learning rate: constant or cosine (default the net's recipe)"`
	Freeze   bool   `json:"freeze,omitempty" flag:"freeze" except:"audit" help:"keep a pretrained net as it is, and train only a head on its features"`
	// NoWords changes nothing but for a frozen net on texts.
	NoWords bool `json:"no_words,omitempty" flag:"no-words" except:"audit" help:"a frozen text net's head reads its features alone, and not the words too"`

	// Decisions are files with a person's answers. Reviews has the truth answer so many questions in their
	// place.
	Decisions []string `json:"decisions,omitempty" flag:"decisions" except:"audit review" help:"a file with a person's answers, as review writes it; may be repeated"`
	Reviews   int      `json:"reviews,omitempty" flag:"reviews" range:"[0,5000]" except:"audit review" vary:"3" help:"number of training labels that a simulated person checks, where the truth is known"`
	ReviewBy  string   `json:"review_by,omitempty" flag:"review-by" choices:"amend random doubt" default:"amend" except:"audit review" vary:"3" help:"which those are: amend's choice, random ones, or those in most doubt"`

	// Refit trains once more, on all labelled examples. The result has the scores of the run without it, which is
	// trained first if it is missing.
	Refit bool `json:"refit,omitempty" flag:"refit" except:"audit review" help:"after the score is taken, train once more on all labelled examples"`
}

// Check finds the mistakes that show without reading the data, and returns the config in its one
// spelling. If the net or the method does not apply to the data, the error wraps ErrNotApplicable.
func (c Config) Check() (Config, error) {
	chosen, err := Resolve(c)
	if err != nil {
		return c, err
	}
	return chosen.spelled(), nil
}

// Teacher returns the base run that the config's method learns from, if there is one. Run trains it
// first.
func (c Config) Teacher() (teacher Config, ok bool) {
	chosen, err := Resolve(c)
	if err != nil {
		return Config{}, false
	}
	base, ok := chosen.BaseTeacher()
	if !ok {
		return Config{}, false
	}
	return base.spelled(), true
}

// Base returns the run of plain training that the config's is compared with.
func (c Config) Base() Config {
	c.Method = "base"
	c.Params = nil
	c.Control = false
	return c
}

// Key is the same for equal configs.
func Key(c Config) string { return fmt.Sprintf("%#v", c) }

// augments reports whether the user asked for augmentation.
func (c Config) augments() bool {
	return c.DataOptions.Augment != "" && !strings.EqualFold(c.DataOptions.Augment, "none")
}

// WithNet returns the config as it is, unless it has no Net. That is then the default for the kind of
// its data, which may have to be read, and Freeze is set where the default is a frozen net.
func (c Config) WithNet(ctx context.Context, options Options) (Config, error) {
	c, _, err := c.withNet(ctx, options)
	return c, err
}

// withNet also returns the data, if it has read that as the net does.
func (c Config) withNet(ctx context.Context, options Options) (Config, *data.Dataset, error) {
	if c.Net != "" {
		return c, nil, nil
	}
	if c.Pretrained != "" {
		return c, nil, usage.Errorf("--pretrained replaces the model of bert, gpt2 or lstm; " +
			"give one of them as --net, or the model itself")
	}
	if _, err := CheckRecipe(c); err != nil {
		return c, nil, err
	}
	name, err := dataName(c)
	if err != nil {
		return c, nil, err
	}
	env := NewEnv(options)
	chosen, err := defaults.NetFor(ctx, name.Source, c.DataOptions, env.Store)
	if err != nil {
		return c, nil, err
	}
	spec, err := model.Find(chosen.Name)
	if err != nil {
		return c, nil, err
	}
	c.Net = spec.Name
	// Features that are computed once cannot be augmented.
	c.Freeze = c.Freeze || chosen.Frozen && !c.augments()
	flags := "--net " + c.Net
	if c.Freeze {
		flags += " --freeze"
	}
	env.Logf("%s: using %s, the default for %s", name.Source, flags, chosen.Subject)
	return c, chosen.Read, nil
}
