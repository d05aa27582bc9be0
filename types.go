package curbench

import (
	"github.com/curbench-go/curbench/internal/forecast"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
)

// What a user asks for. "go doc ./internal/setup Config" describes the fields.
type (
	// Config is all that decides a run's result. A zero value takes the default, but for Seed.
	Config = setup.Config
	// Options is where and how a run happens.
	Options = setup.Options
	// Training tells Options.OnTraining how far a training has come.
	Training = setup.Training
	// Cache lets runs on the same data and net read it once.
	Cache = setup.Cache
)

// What comes back. "go doc ./internal/store Result" describes the fields.
type (
	// Result is a finished run's result.json.
	Result = store.Result
	// Evaluation is the scores of one set of weights.
	Evaluation = store.Evaluation
	// Judge describes the model that scored each training example without seeing its label.
	Judge = store.Judge
	// Forecast is a rough guess at the time that a run has left.
	Forecast = forecast.Forecast
	// Predictions is what a run's best weights make of some examples.
	Predictions = trained.Predictions
	// PredictedTable is a user's table with the predictions for its rows.
	PredictedTable = trained.PredictedTable
)

// Examples selects what WriteExamples lists.
type Examples = trained.Examples

// The selections.
const (
	// Trained lists the training examples, with the loss that each had when it was last trained on.
	Trained = trained.Trained
	// All lists every split, with the losses under the best weights.
	All = trained.All
	// Suspects lists the training examples by their loss under the best weights, the highest first.
	// Wrong labels gather at the top.
	Suspects = trained.Suspects
)
