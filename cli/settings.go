package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
)

// settingFlags gives a command a flag for each of a struct's settings that it takes. checkRunFlags
// checks those of a Config.
func settingFlags(flags *pflag.FlagSet, settings any) {
	for _, f := range option.Fields(settings) {
		if !slices.Contains(f.Except, flags.Name()) {
			settingFlag(flags, f)
		}
	}
}

// namedFlags is settingFlags for a command that takes only a few.
func namedFlags(flags *pflag.FlagSet, settings any, names ...string) {
	for _, f := range option.Fields(settings) {
		if slices.Contains(names, f.Name) {
			settingFlag(flags, f)
		}
	}
}

// settingFlag takes the field's value, if it is set, in place of its declared default.
func settingFlag(flags *pflag.FlagSet, f option.Field) {
	if f.Default != "" && !f.IsSet() {
		if err := f.Set(f.Default); err != nil {
			panic(err)
		}
	}
	switch target := f.Target().(type) {
	case *[]string:
		listFlag(flags, target, f.Name, f.Help)
	case *string:
		flags.StringVar(target, f.Name, *target, f.Help)
	case *int:
		flags.IntVar(target, f.Name, *target, f.Help)
	case *int64:
		flags.Int64Var(target, f.Name, *target, f.Help)
	case *float64:
		flags.Float64Var(target, f.Name, *target, f.Help)
	case *bool:
		flags.BoolVar(target, f.Name, *target, f.Help)
	}
}

func (a *app) resumeFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&a.options.CheckpointEvery, "checkpoint-every", time.Minute, "time between checkpoints")
	flags.BoolVar(&a.options.Rerun, "rerun", false, "replace a stored or unfinished run")
}

// checkRunFlags refuses what the library would take for "use the default".
func checkRunFlags(command *cobra.Command, config curbench.Config) error {
	flags := command.Flags()
	if config.Data == "" {
		return usage.Errorf(`--data is missing; "curbench list data" shows what there is`)
	}
	for _, f := range option.Fields(&config) {
		if flags.Changed(f.Name) && f.Range != "" && !f.IsSet() {
			if err := f.Set(f.String()); err != nil {
				return err
			}
		}
	}
	if every, err := flags.GetDuration("checkpoint-every"); err == nil && every == 0 {
		return usage.Errorf("--checkpoint-every must be above 0")
	}
	if flags.Changed("review-by") && !flags.Changed("reviews") {
		return usage.Errorf("--review-by chooses the questions of --reviews N, which is missing")
	}
	if setup.DescribesNoise(config) && !setup.HasNoise(config) && !flags.Changed("noise") {
		return setup.ErrNoNoise
	}
	return nil
}
