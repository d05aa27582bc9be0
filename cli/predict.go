package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/trained"
)

func (a *app) predictCommand() *cobra.Command {
	var how data.Options
	var format string
	var withInput bool
	command := &cobra.Command{
		Use:   "predict RUN PATH",
		Short: "Classify new images, texts, graphs or rows with a finished run's best weights",
		Example: "  curbench predict runs/RUN new-photos/ > predictions.csv\n" +
			"  curbench predict runs/RUN new.csv --with-input > labelled.csv",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return usage.Errorf("predict takes a run's folder, and a file or folder of new data")
			}
			format = strings.ToLower(format)
			if format != "csv" && format != "jsonl" {
				return usage.Unknown("format", format, []string{"csv", "jsonl"})
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if err := spareInputs(args); err != nil {
				return err
			}
			if a.json {
				format = "jsonl"
			} else if withInput && !command.Flags().Changed("format") {
				format = "" // the table's own
			}
			if withInput {
				return a.predictTable(command.Context(), args[0], args[1], how, format)
			}
			return a.predict(command.Context(), args[0], args[1], how, format)
		},
	}
	flags := command.Flags()
	flags.StringVar(&format, "format", "csv", "csv, or jsonl, which --json gives too")
	flags.BoolVar(&withInput, "with-input", false,
		"write the table back with the new columns, in its own format unless --format is given")
	newDataFlags(flags, &how, trained.PredictOptions)
	return command
}

// newDataFlags adds those of run's flags that say how data for a finished run is read.
func newDataFlags(flags *pflag.FlagSet, how *data.Options, allowed map[string][]data.Domain) {
	namedFlags(flags, how, slices.Collect(maps.Keys(allowed))...)
	flags.Lookup("text-column").Usage = "a table's column of text, or two for pairs (default the run's)"
}

func (a *app) predict(ctx context.Context, dir, path string, how data.Options, format string) error {
	p, err := curbench.PredictFiles(ctx, dir, path, how, a.options)
	if err != nil {
		return err
	}
	defer warn(p.Warnings)
	if format == "jsonl" {
		return p.WriteJSONLines(a.stdout())
	}
	return p.WriteCSV(a.stdout())
}

func (a *app) predictTable(ctx context.Context, dir, path string, how data.Options, format string) error {
	table, err := curbench.PredictTable(ctx, dir, path, how, a.options)
	if err != nil {
		return err
	}
	defer warn(table.Predictions.Warnings)
	switch format {
	case "jsonl":
		return table.WriteJSONLines(a.stdout())
	case "csv":
		return table.WriteCSV(a.stdout())
	}
	return table.Write(a.stdout())
}
