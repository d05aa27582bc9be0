package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/trained"
)

func (a *app) evaluateCommand() *cobra.Command {
	var how data.Options
	command := &cobra.Command{
		Use:     "evaluate RUN [PATH]",
		Short:   "Score a finished run's best weights again, or on new labelled data",
		Example: "  curbench evaluate runs/RUN\n  curbench evaluate runs/RUN next-month.csv",
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 2:
				return nil
			case len(args) != 1:
				return usage.Errorf("evaluate takes one run's folder, and perhaps a file or folder of labelled data")
			case how.String() != "":
				return usage.Errorf("the flags for reading are for new data; give its path after the run's folder")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			e, err := a.evaluate(command.Context(), args, how)
			if err != nil {
				return err
			}
			defer warn(e.Warnings)
			return a.print(e, func(t *textTable) { printScores(t, e, len(args) == 2) })
		},
	}
	flags := command.Flags()
	newDataFlags(flags, &how, trained.EvaluateOptions)
	flags.Lookup("label-column").Usage = "a table's column of labels (default the run's)"
	return command
}

func (a *app) evaluate(ctx context.Context, args []string, how data.Options) (*curbench.Evaluation, error) {
	if len(args) == 1 {
		return curbench.Evaluate(ctx, args[0], a.options)
	}
	return curbench.EvaluateFiles(ctx, args[0], args[1], how, a.options)
}

// printScores knows that new data may have no validation set.
func printScores(t *textTable, e *curbench.Evaluation, newData bool) {
	name := string(e.Metric)
	// Without a test set the score is the validation score; with one, it is the test score, defined or not.
	if e.Test.Defined() || !e.Score.Defined() && (e.Valid.Defined() || newData) {
		t.row("test "+name, e.Test)
	}
	if e.Valid.Defined() || !newData {
		t.row("validation "+name, e.Valid)
	}
	if !e.Test.Defined() && e.Score.Defined() && e.Score != e.Valid {
		t.row("on its true labels", e.Score)
	}
	if e.Positive != "" {
		t.row("positive class", e.Positive)
	}
	for _, set := range slices.Sorted(maps.Keys(e.Scores)) {
		if !strings.HasPrefix(set, "recall/") {
			t.row(set+" "+name, e.Scores[set])
		}
	}
}
