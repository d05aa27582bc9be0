// Package curbench is the CurBench curriculum-learning benchmark (Zhou et al., ICML 2024): a Config
// goes in, and a Result comes out. Each run lives in a folder, from which it resumes exactly.
//
// To add a method, a net or a dataset, register it with package method, model or data.
package curbench

import (
	"context"
	"io"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/method"
)

// Version is the release's version.
const Version = run.Version

// ErrConfig is wrapped by the errors that blame a Config or Options, rather than the data or the
// machine.
var ErrConfig = usage.Err

// ErrNotApplicable is wrapped by the errors for a net or a method that cannot train on a dataset.
var ErrNotApplicable = method.ErrNotApplicable

// Run trains and scores one config. If its folder holds a result, Run returns that; if a
// checkpoint, it resumes. When the context ends it saves a checkpoint, and returns an error that
// wraps the context's.
func Run(ctx context.Context, config Config, options Options) (*Result, error) {
	return run.Train(ctx, config, setup.NewEnv(options))
}

// Locate returns the folder that Run uses for a config, whether or not it exists. It reads the data.
func Locate(ctx context.Context, config Config, options Options) (dir string, err error) {
	return run.Locate(ctx, config, setup.NewEnv(options))
}

// ReadResult returns the result of a finished run.
func ReadResult(dir string) (*Result, error) { return store.ReadResult(dir) }

// Evaluate scores the best weights of a finished run again.
func Evaluate(ctx context.Context, dir string, options Options) (*Evaluation, error) {
	return trained.Evaluate(ctx, dir, "", setup.NewEnv(options))
}

// EvaluateFiles scores those weights on the labelled examples in a file or folder, from the run's folder
// alone. They are the Test set, unless the files name their splits. how is as for PredictFiles, with
// LabelColumn and Metric.
func EvaluateFiles(ctx context.Context, dir, path string, how data.Options, options Options) (*Evaluation, error) {
	return trained.EvaluatePath(ctx, dir, path, how, setup.NewEnv(options))
}

// Export writes a frozen or fine-tuned run's net into a new folder, in the layout of a Python library. It
// returns the expression that loads it there.
func Export(dir, target string) (python string, err error) {
	return trained.Export(context.Background(), dir, target, Options{})
}

// WriteExamples writes a finished run's record of its examples, as CSV. Options.Log is told if the net
// is too weak for its Suspects to be trusted.
func WriteExamples(ctx context.Context, w io.Writer, dir string, which Examples, options Options) error {
	warn := func(warning string) {
		if options.Log != nil {
			options.Log("warning: " + warning)
		}
	}
	return trained.WriteExamples(ctx, w, dir, which, setup.NewEnv(options), warn)
}

// Predict classifies examples that are in memory, from a finished run's folder alone. Their ids are
// their rows.
func Predict(ctx context.Context, dir string, examples data.Examples, options Options) (*Predictions, error) {
	return trained.Predict(ctx, dir, examples, setup.NewEnv(options))
}

// PredictFiles is Predict for a file or folder, which needs no labels. how may have TextColumns, NoHeader,
// Encoding and SkipUnreadable, which describe this file. Without TextColumns, text is taken from the
// columns that the run was trained on, or else from the usual ones.
func PredictFiles(ctx context.Context, dir, path string, how data.Options, options Options) (*Predictions, error) {
	return trained.PredictFiles(ctx, dir, path, how, setup.NewEnv(options))
}

// PredictTable is PredictFiles for a table that is to be written back with its predictions.
func PredictTable(ctx context.Context, dir, path string, how data.Options, options Options) (*PredictedTable, error) {
	return trained.PredictTable(ctx, dir, path, how, setup.NewEnv(options))
}

// Estimate forecasts checked configs that share their data, net and precision, on a device that the
// options name. It writes and downloads nothing. When the context ends, it returns what it knows by then.
func Estimate(ctx context.Context, configs []Config, options Options) []Forecast {
	return run.Estimate(ctx, configs, setup.NewEnv(options))
}
