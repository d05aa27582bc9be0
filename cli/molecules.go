package cli

import (
	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench/internal/reader/smiles"
	"github.com/curbench-go/curbench/internal/store"
)

func (a *app) moleculesCommand() *cobra.Command {
	var request smiles.Request
	command := &cobra.Command{
		Use:    "molecules TABLE",
		Short:  "Print a table of SMILES as JSON, for the Python package's converter",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			request.Path = args[0]
			table, err := smiles.Read(command.Context(), request)
			if err != nil {
				return err
			}
			return store.EncodeJSON(a.stdout(), table)
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.Column, "smiles-column", "", "the column of SMILES (default the usual names)")
	flags.BoolVar(&request.NoLabels, "no-labels", false, "the molecules are to predict on")
	namedFlags(flags, &request.Options, "label-column", "no-header", "encoding", "unlabelled", "exact-labels")
	return command
}
