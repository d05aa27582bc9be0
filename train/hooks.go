// Package train holds the one training loop, and the hooks through which a curriculum method steers it.
//
// A method is a pointer to a struct that implements any of the interfaces below. It knows an example by
// its id, a number from 0 to Run.Size() − 1, and never looks into a batch, so it works in every domain.
// The fields of the struct are saved in each checkpoint, and no hook is called twice for the same
// purpose, but for Start.
package train

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/tensor"
)

// Starter prepares a method. Start is called again when a run resumes, before the state is restored.
type Starter interface {
	Start(run *Run) error
}

// Selector chooses the examples of each epoch. The loop shuffles them, and trains on each as often as
// it is listed. The list may not be empty.
type Selector interface {
	Select(run *Run) []int
}

// Adjuster changes the model before each epoch, after its examples were selected.
type Adjuster interface {
	Adjust(run *Run)
}

// Reweighter turns a batch's per-example losses into the one that is minimised. Returning nil skips the
// optimiser's step.
type Reweighter interface {
	Loss(step *Step) *tensor.Tensor
}

// Transformer changes the training images. Transform is called for each batch.
type Transformer interface {
	Transform(run *Run) data.ImageTransform
}

// Student is a method that calls Run.TeacherLogits.
type Student interface {
	// Teacher returns "clean" for the base run without noise or imbalance, "same" for the base run on
	// the student's own data, a run's folder, or "" if the parameters leave no use for a teacher.
	Teacher() string
}
