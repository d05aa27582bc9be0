package cli

import (
	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/setup"
)

func (a *app) examplesCommand() *cobra.Command {
	var all, suspects bool
	command := &cobra.Command{
		Use: "examples RUN", Short: "Print what a run did with each example, as CSV", Args: oneRun,
		RunE: func(command *cobra.Command, args []string) error {
			which := trained.Trained
			switch {
			case all && suspects:
				return usage.Errorf("give --all or --suspects, not both")
			case a.json:
				return usage.Errorf("examples prints CSV only")
			case all:
				which = trained.All
			case suspects:
				which = trained.Suspects
			}
			var warnings []string
			defer func() { warn(warnings) }() // after the list, which would scroll them away
			keep := func(warning string) { warnings = append(warnings, warning) }
			return trained.WriteExamples(command.Context(), a.stdout(), args[0], which, setup.NewEnv(a.options), keep)
		},
	}
	command.Flags().BoolVar(&all, "all", false, "list every split, with the losses under the best weights")
	command.Flags().BoolVar(&suspects, "suspects", false, "put the training examples most likely mislabelled first")
	return command
}
