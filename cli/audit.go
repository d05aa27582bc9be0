package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/store"
)

func (a *app) auditCommand() *cobra.Command {
	var config curbench.Config
	var files audit.Files
	command := &cobra.Command{
		Use:   "audit --data NAME|PATH [--output FILE.html] [--decisions FILE]… [--cleaned PATH [--accept-suggestions]]",
		Short: "Find the labels that may be wrong, and the copies, and print them as CSV",
		Args:  cobra.NoArgs,
		Example: "  curbench audit --data reviews.csv --output audit.html > audit.csv\n" +
			"  curbench audit --data reviews.csv --decisions decisions.csv --cleaned corrected.csv",
		RunE: func(command *cobra.Command, _ []string) error {
			if err := checkRunFlags(command, config); err != nil {
				return err
			}
			inputs := append(a.inputsOf(config), files.Decisions...)
			if err := spareInputs(inputs, files.Page); err != nil {
				return err
			}
			if files.Decisions != nil && files.Cleaned != "" && !files.AcceptSuggestions {
				return a.clean(command.Context(), config, files)
			}
			return a.audit(command.Context(), config, files)
		},
	}
	flags := command.Flags()
	subjectFlags(flags, &config)
	flags.StringVar(&files.Page, "output", "", "also write a page to read and share, as `FILE.html`")
	flags.StringVar(&files.Cleaned, "cleaned", "", "write a corrected copy of the data at this new `PATH`")
	flags.StringArrayVar(&files.Decisions, "decisions", nil,
		"a person's answers, as `FILE.csv`, for the share of wrong labels and for the copy; may be repeated")
	flags.BoolVar(&files.AcceptSuggestions, "accept-suggestions", false,
		"in the copy, give the flagged training examples their suggested labels, unchecked")
	return command
}

// subjectFlags say which labels are judged, and how. A review has the same as an audit.
func subjectFlags(flags *pflag.FlagSet, config *curbench.Config) {
	audits := pflag.NewFlagSet("audit", pflag.ContinueOnError)
	audits.SortFlags, flags.SortFlags = false, false
	settingFlags(audits, config)
	flags.AddFlagSet(audits)
	flags.StringVar(&config.Net, "net", "",
		"a pretrained model for the judge's features, or a backbone for fixed ones (default by the data)")
	flags.BoolVar(&config.Freeze, "freeze", false, "changes nothing: a judge never trains its pretrained net")
	flags.Int64Var(&config.Seed, "seed", 42, "fixes the split, the noise, the judge's draws and the random sample")
}

func (a *app) audit(ctx context.Context, config curbench.Config, files audit.Files) error {
	result, failure := audit.Run(ctx, config, files, a.options)
	if result == nil {
		return failure
	}
	var err error
	if a.json {
		err = store.EncodeJSON(a.stdout(), result)
	} else {
		err = result.WriteCSV(a.stdout())
	}
	for _, sentence := range result.Summary() {
		a.display.log(sentence)
	}
	if files.Page != "" && failure == nil {
		a.display.log("wrote " + files.Page)
	}
	if result.Cleaned != nil {
		a.display.log(result.Cleaned.String())
	}
	warn(result.Warnings)
	return cmp.Or(failure, err)
}

func (a *app) clean(ctx context.Context, config curbench.Config, files audit.Files) error {
	if files.Page != "" {
		return usage.Errorf("with --decisions and --cleaned nothing is judged, so there is no page; leave --output out")
	}
	cleaned, err := audit.Clean(ctx, config, files.Decisions[0], files.Cleaned, a.options, files.Decisions[1:]...)
	if err != nil {
		return err
	}
	if cleaned.Measured > 0 {
		warn([]string{"the copy lacks the answers that measure a run, since nothing may be trained on them"})
	}
	object := map[string]any{"cleaned": cleaned, "wrong": cleaned.Wrong, "wrong_range": cleaned.WrongRange}
	return a.print(object, func(t *textTable) { t.row(cleaned.String()) })
}
