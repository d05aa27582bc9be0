package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/metric"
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
			case how.String() != (data.Options{Metric: how.Metric}).String():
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
			return a.print(e, func(t *textTable) {
				printClasses(t, e.Classes)
				printScores(t, e, len(args) == 2)
			})
		},
	}
	flags := command.Flags()
	newDataFlags(flags, &how, trained.EvaluateOptions)
	flags.Lookup("label-column").Usage = "a table's column of labels (default the run's)"
	flags.Lookup("metric").Usage = "as for run (default the run's)"
	return command
}

func (a *app) evaluate(ctx context.Context, args []string, how data.Options) (*curbench.Evaluation, error) {
	if len(args) == 1 {
		how, err := how.Check()
		if err != nil {
			return nil, err
		}
		return trained.Evaluate(ctx, args[0], how.Metric, setup.NewEnv(a.options))
	}
	return curbench.EvaluateFiles(ctx, args[0], args[1], how, a.options)
}

// printScores knows that new data may have no validation set.
func printScores(t *textTable, e *curbench.Evaluation, newData bool) {
	name := string(e.Metric)
	if e.RefitOf != "" {
		t.row("refit", "trained on all examples; the scores are those of "+e.RefitOf+", which held some out")
	}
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
	if ends := e.ScoreRange; ends != nil && ends[0].Defined() {
		t.row("95% interval", fmt.Sprintf("%v to %v, on new examples", ends[0], ends[1]))
	}
	if e.LargestClass != nil && e.LargestClass.Defined() {
		t.row("naming the largest class", *e.LargestClass)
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

// printClasses comes first, so that a long list does not push the score out of sight.
func printClasses(t *textTable, classes []metric.Class) {
	const most = 100
	if classes == nil {
		return
	}
	t.row("class", "size", "precision", "recall")
	for _, c := range classes[:min(len(classes), most)] {
		t.row(fmt.Sprintf("%.40s", c.Name), c.Size, c.Precision, c.Recall)
	}
	if len(classes) > most {
		t.line(fmt.Sprintf("--json has the other %d", len(classes)-most))
	}
	t.line("")
}
