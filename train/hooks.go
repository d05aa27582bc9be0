// Package train holds the one training loop, and the hooks through which a curriculum method steers
// it. Fit runs the loop on a net of ours, and a Loop is stepped by the owner of a net that lives
// elsewhere.
//
// A method is a pointer to a struct that implements any of the interfaces below. It knows an example
// by its id, a number from 0 to Run.Size() − 1, and never looks into a batch, so it works in every
// domain. The fields of the struct are saved in each checkpoint, and no hook is called twice for the
// same purpose, but for Start.
package train

import (
	"reflect"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/hooks"
	"github.com/curbench-go/curbench/tensor"
)

// Starter prepares a method. Start is called again when a run resumes, before the state is restored.
type Starter interface {
	Start(run *Run) error
}

// Selector chooses the examples of each epoch. The loop shuffles them, and trains on each as often
// as it is listed. The list may not be empty.
type Selector interface {
	Select(run *Run) []int
}

// BatchSelector chooses the examples of each step. It is offered the epoch's next batch, which it
// may score with Run.LossesOf, and returns any ids to train on in its place. None skips the step.
type BatchSelector interface {
	SelectBatch(run *Run, offered []int) []int
}

// Adjuster changes the model before each epoch, after its examples were selected.
type Adjuster interface {
	Adjust(run *Run)
}

// The next four hooks make a step's loss, in this order. Each may return nil to leave the step as it
// is. A method that keeps to them can be stacked on another.

// Offsetter gives what is added to the step's logits: a value for each class, or a row for each
// example.
type Offsetter interface {
	Offset(step *Step) *tensor.Tensor
}

// Targeter gives rows of probabilities, in the shape of the logits, that take the labels' place in
// Step.Losses and in the loss. It may call Step.RecordWeights with how far it trusts each label.
type Targeter interface {
	Targets(step *Step) *tensor.Tensor
}

// Penalizer gives each example's loss, on the step's tape, in place of Step.LossTensor.
type Penalizer interface {
	ExampleLoss(step *Step) *tensor.Tensor
}

// Weigher gives the factor of each example's loss. No gradient flows through it.
type Weigher interface {
	Weights(step *Step) []float64
}

// Reweighter writes the whole of the loss that is minimised, so those four are not called. Returning
// nil skips the optimiser's step.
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
	// the student's own data, "crossfit" for the judge of Run.JudgeScores, a run's folder, or "" if the
	// parameters leave no use for a teacher.
	Teacher() string
}

// CheckHooks refuses a method with a hook that the loop would never call: one with a wrong
// signature, or one that two embedded structs both have.
func CheckHooks(method any) error {
	contracts := []reflect.Type{
		reflect.TypeFor[Starter](),
		reflect.TypeFor[Selector](),
		reflect.TypeFor[BatchSelector](),
		reflect.TypeFor[Adjuster](),
		reflect.TypeFor[Reweighter](),
		reflect.TypeFor[Transformer](),
		reflect.TypeFor[Student](),
	}
	if _, whole := method.(Reweighter); !whole {
		contracts = append(contracts, hooks.Taking[Step](method,
			reflect.TypeFor[Offsetter](),
			reflect.TypeFor[Targeter](),
			reflect.TypeFor[Penalizer](),
			reflect.TypeFor[Weigher](),
		)...)
	}
	return hooks.Check(method, contracts...)
}
