package setup

import "github.com/curbench-go/curbench/model"

// The schedules.
const (
	Constant = "constant"
	Cosine   = "cosine"
)

// Reschedule gives the recipe the schedule that the user chose, if any.
func Reschedule(recipe model.Recipe, schedule string) model.Recipe {
	if schedule != "" {
		recipe.FinalRate = 0
		recipe.Decay = schedule == Cosine
	}
	return recipe
}
