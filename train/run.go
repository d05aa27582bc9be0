package train

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// Run is a training in progress, as a method sees it.
type Run struct {
	job       Job
	parts     Parts // of its method
	key       random.Key
	scorer    Scorer
	learners  []*Learner
	trainable []int // the ids that are not held out
	state     state
	losses    *tensor.Tensor // of the current pass, by slot; it is read once, at the end
	listed    []int          // by id, how many of the current pass's slots it has
	step      *Step          // the latest
	scored    int64          // bytes of the most logits or features that the method was given at once

	classSizes []float64 // if the method knows better than the labels

	prefersLast bool     // to the epoch with the best validation score
	brier       *float64 // of the latest validation, if that chooses the epoch

	// These are set once the judge has served as the teacher.
	judged    [][]float32
	sharpness float32

	// These are unset for a net that lives elsewhere.
	net         *model.Net
	optimizer   *optim.Optimizer
	best        model.Snapshot
	inputs      data.Batch
	otherInputs data.Batch  // for Alignment
	offsets     [][]float32 // from which validation chooses

	ctx       context.Context
	patient   context.Context // ends a little after ctx
	lastTick  time.Time
	lastSaved time.Time
}

// Epoch returns the current epoch, from 1 to Epochs.
func (r *Run) Epoch() int { return r.state.Epoch }

// Epochs returns the number of epochs.
func (r *Run) Epochs() int { return r.job.Recipe.Epochs }

// Steps counts the batches of all epochs so far, the current one included.
func (r *Run) Steps() int { return r.state.Steps }

// Left returns how many of the epoch's examples come after the current batch.
func (r *Run) Left() int { return len(r.state.Pass.Order) - r.state.Pass.Done }

// Upcoming returns the ids of at most n of those, in the order in which they will be offered.
func (r *Run) Upcoming(n int) []int {
	p := &r.state.Pass
	return slices.Clone(p.Order[p.Done:][:min(max(n, 0), r.Left())])
}

// Size returns the number of training examples.
func (r *Run) Size() int { return len(r.job.Split.Train) }

// All returns the id of every example that may be trained on.
func (r *Run) All() []int { return slices.Clone(r.trainable) }

// BatchSize returns the number of examples in a full batch.
func (r *Run) BatchSize() int { return r.job.BatchSize }

// SourceID returns an example's id in the source files, as examples.csv has it.
func (r *Run) SourceID(id int) string { return r.job.Split.Dataset.RowID(r.job.Split.Train[id]) }

// Classes returns the number of classes.
func (r *Run) Classes() int { return len(r.job.Split.Dataset.Classes) }

// Labels returns each example's label, with whatever noise the setting added.
func (r *Run) Labels() []int { return slices.Clone(r.job.Split.TrainLabels) }

// LabelsOf is Labels for some examples, in the order of their ids here.
func (r *Run) LabelsOf(ids []int) []int {
	r.requireIDs(ids, "asked for the label of")
	return lists.Pick(r.job.Split.TrainLabels, ids)
}

// ClassSizes counts the examples of each class: by their labels, or as SetClassSizes has them.
func (r *Run) ClassSizes() []float64 {
	if r.classSizes != nil {
		return slices.Clone(r.classSizes)
	}
	return lists.Count[float64](r.job.Split.TrainLabels, r.Classes())
}

// SetClassSizes is for a method that trains on other classes than the labels say, so that one which is
// stacked on it evens out the right shares. Call it in Start.
func (r *Run) SetClassSizes(sizes []float64) {
	if len(sizes) != r.Classes() {
		fail("the method gave %d sizes for %d classes", len(sizes), r.Classes())
	}
	r.classSizes = slices.Clone(sizes)
}

// Rand returns a stream that depends on the run's seed and the arguments alone. Pass Epoch or Steps
// among them for a draw that differs from one to the next.
func (r *Run) Rand(purpose string, counters ...int) *rand.Rand {
	return r.key.For("method").For(purpose).At(counters...).Rand()
}

// rows returns where examples stand in the dataset.
func (r *Run) rows(ids []int) []int { return lists.Pick(r.job.Split.Train, ids) }
