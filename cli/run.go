package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
)

func (a *app) runCommand() *cobra.Command {
	var config curbench.Config
	var settings []string
	command := &cobra.Command{
		Use:     "run --data NAME|PATH [--net NAME|HUB-NAME|FOLDER]",
		Short:   "Train one net with one method, and score it",
		Args:    cobra.NoArgs,
		Example: "  curbench run --data motifs-noise-0.4 --net gcn --method spl --set start_rate=0.2",
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if err := checkRunFlags(command, config); err != nil {
				return err
			}
			if config.Params, err = parseSettings(settings); err != nil {
				return err
			}
			result, err := curbench.Run(command.Context(), config, a.options)
			if err != nil {
				return err
			}
			if result.Stored {
				a.display.log("this is the stored result of an earlier run; --rerun trains it again")
			}
			defer warn(result.Warnings)
			return a.print(result, func(t *textTable) { printResult(t, result) })
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	settingFlags(flags, &config)
	flags.StringVar(&config.Net, "net", "", "a backbone, or a pretrained model's folder or name on Hugging Face (default by the data)")
	flags.StringVar(&config.Pretrained, "pretrained", "", "a text net's checkpoint, as `DIR|NAME` (default the paper's)")
	flags.BoolVar(&config.Freeze, "freeze", false, "keep a pretrained net as it is, and train only a head on its features")
	flags.StringVar(&config.Method, "method", "base", "curriculum method")
	flags.StringArrayVar(&settings, "set", nil, "a parameter of the method, as `KEY=VALUE`; may be repeated")
	flags.BoolVar(&config.Control, "control", false, "train the method's control: plain training at the same cost, fully decayed")
	flags.Int64Var(&config.Seed, "seed", 42, "fixes the split, the noise, the initial weights and all draws")
	flags.IntVar(&config.Epochs, "epochs", 0, "number of epochs (default the net's recipe)")
	flags.IntVar(&config.BatchSize, "batch-size", protocol.BatchSize, "examples in a batch")
	flags.Float64Var(&config.LearningRate, "lr", 0, "learning rate (default the net's recipe)")
	flags.StringVar(&config.Schedule, "schedule", "", "of the learning rate: constant or cosine (default the net's recipe)")
	a.resumeFlags(flags)
	return command
}

// settingFlags declares which data is read, how, and in which setting. checkRunFlags checks them.
func settingFlags(flags *pflag.FlagSet, config *curbench.Config) {
	flags.StringVar(&config.Data, "data", "", "a dataset's name or path, perhaps followed by -noise-P or -imbalance-R")
	flags.Float64Var(&config.Noise, "noise", 0, "probability that a training label is corrupted")
	flags.StringVar(&config.NoiseKind, "noise-kind", "", "symmetric, the default, pair, asymmetric, instance, or CIFAR's human labels")
	flags.StringVar(&config.ValidLabels, "valid-labels", "", "clean, the default, or noisy like the training labels")
	flags.Float64Var(&config.Imbalance, "imbalance", 0, "ratio of the largest training class to the smallest")
	flags.StringVar(&config.Precision, "precision", "fp32",
		"of the products: fp32, tf32 (on a GPU) or bf16 (also with AVX512-BF16)")
	dataFlags(flags, &config.DataOptions)
}

func dataFlags(flags *pflag.FlagSet, options *data.Options) {
	for _, f := range option.Fields(options) {
		switch target := f.Target().(type) {
		case *[]string:
			listFlag(flags, target, f.Name, f.Help)
		case *string:
			flags.StringVar(target, f.Name, "", f.Help)
		case *int:
			flags.IntVar(target, f.Name, 0, f.Help)
		case *bool:
			flags.BoolVar(target, f.Name, false, f.Help)
		}
	}
}

func (a *app) resumeFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&a.options.CheckpointEvery, "checkpoint-every", time.Minute, "time between checkpoints")
	flags.BoolVar(&a.options.Rerun, "rerun", false, "replace a stored or unfinished run")
}

// checkRunFlags refuses what the library would take for "use the default".
func checkRunFlags(command *cobra.Command, config curbench.Config) error {
	flags := command.Flags()
	if flags.Lookup("data").Value.String() == "" {
		return usage.Errorf(`--data is missing; "curbench list data" shows what there is`)
	}
	positive := []string{"epochs", "batch-size", "lr", "imbalance", "checkpoint-every"}
	for _, f := range option.Fields(&data.Options{}) {
		if _, number := f.Target().(*int); number {
			positive = append(positive, f.Name)
		}
	}
	for _, name := range positive {
		if flags.Changed(name) && strings.Trim(flags.Lookup(name).Value.String(), "-0s") == "" {
			return usage.Errorf("--%s must be above 0", name)
		}
	}
	if setup.DescribesNoise(config) && !setup.HasNoise(config) && !flags.Changed("noise") {
		return setup.ErrNoNoise
	}
	return nil
}

func parseSettings(settings []string) (map[string]any, error) {
	params := map[string]any{}
	for _, setting := range settings {
		key, value, ok := strings.Cut(setting, "=")
		key = strings.TrimSpace(key)
		if !ok || key == "" {
			return nil, usage.Errorf("--set takes KEY=VALUE, not %q", setting)
		}
		if _, twice := params[key]; twice {
			return nil, usage.Errorf("%s is set twice", key)
		}
		params[key] = value
	}
	return params, nil
}

func printResult(t *textTable, r *curbench.Result) {
	net := r.Net
	if r.Freeze {
		net += " (frozen)"
	}
	title := fmt.Sprintf("%s, %s, %s, seed %d", r.Data, net, r.Method, r.Seed)
	if r.DataStatus != "official" {
		title += fmt.Sprintf(" (%s data)", r.DataStatus)
	}
	t.row("run", title)
	printScores(t, &r.Evaluation, false)
	t.row("best epoch", fmt.Sprintf("%d of %d; the last scores %v", r.BestEpoch, r.Epochs, r.Last))
	if r.NoiseAUC.Defined() {
		t.row("noise ROC-AUC", r.NoiseAUC)
	}
	if j := r.Judge; j != nil {
		weights := "no pretrained weights"
		if j.Pretrained {
			weights = "pretrained weights"
		}
		t.row("judge", fmt.Sprintf("scores %v alone (%s, on %s; %s)", j.Score, j.Kind, j.Features, weights))
		t.row("wrong labels", fmt.Sprintf("%.1f%% to %.1f%%, by the judge", 100*j.Wrong[0], 100*j.Wrong[1]))
	}
	if r.Privileged {
		t.row("privileged", "the method saw labels, examples or a noise rate that base does not")
	}
	if r.ControlOf != "" {
		t.row("control of", r.ControlOf)
	}
	if r.ForwardPasses > 0 {
		t.row("passes", fmt.Sprintf("%d forward, %d backward", r.ForwardPasses, r.BackwardPasses))
	}
	t.row("time", quantity.Seconds(r.TrainSeconds))
	if r.TeacherSeconds > 0 {
		t.row("teacher's time", quantity.Seconds(r.TeacherSeconds))
	}
	t.row("peak memory", quantity.Bytes(float64(r.PeakMemoryBytes)))
	t.row("folder", r.Dir)
}
