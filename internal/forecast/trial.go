// Package forecast guesses the time and the memory that a run takes, from stored runs and short trials.
package forecast

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/model"
)

// Trial is a prepared run, of which a few steps of base can be tried.
type Trial struct {
	setup.Choice
	task.Task
	Env    *setup.Env
	Split  *data.Split
	Recipe model.Recipe

	memory *memoryLine // nil until it has been measured
}
