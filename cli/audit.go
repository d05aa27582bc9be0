package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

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
			if files.Decisions != nil && !files.AcceptSuggestions {
				return a.clean(command.Context(), config, files)
			}
			return a.audit(command.Context(), config, files)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	settingFlags(flags, &config)
	flags.StringVar(&config.Net, "net", "",
		"a pretrained model for the judge's features, or a backbone for fixed ones (default by the data)")
	flags.BoolVar(&config.Freeze, "freeze", false, "changes nothing: an audit never trains its pretrained net")
	flags.Int64Var(&config.Seed, "seed", 42, "fixes the split, the noise and the judge's draws")
	flags.StringVar(&files.Page, "output", "", "also write a page for reviewing the examples, as `FILE.html`")
	flags.StringVar(&files.Cleaned, "cleaned", "", "write a corrected copy of the data at this new `PATH`")
	flags.StringArrayVar(&files.Decisions, "decisions", nil, "correct the copy by a person's decisions in this `FILE.csv`; may be repeated")
	flags.BoolVar(&files.AcceptSuggestions, "accept-suggestions", false,
		"in the copy, give the flagged training examples their suggested labels, unchecked")
	return command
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
	switch {
	case files.Cleaned == "":
		return usage.Errorf("--decisions corrects a copy of the data; say where with --cleaned PATH")
	case files.Page != "":
		return usage.Errorf("with --decisions nothing is judged, so there is no page; leave --output out")
	}
	cleaned, err := audit.Clean(ctx, config, files.Decisions[0], files.Cleaned, a.options, files.Decisions[1:]...)
	if err != nil {
		return err
	}
	return a.print(map[string]any{"cleaned": cleaned}, func(t *textTable) { t.row(cleaned.String()) })
}
