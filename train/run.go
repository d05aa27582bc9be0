package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/random"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// Run is a training in progress, as a method sees it.
type Run struct {
	job       Job
	key       random.Key
	net       *model.Net
	optimizer *optim.Optimizer
	batch     data.Batch
	state     state
	best      model.Snapshot
	losses    *tensor.Tensor // of the current pass, by position; it is read once, at the end

	ctx       context.Context
	patient   context.Context // ends a little after ctx
	lastTick  time.Time
	lastSaved time.Time
}

// Epoch returns the current epoch, from 1 to Epochs.
func (r *Run) Epoch() int { return r.state.Epoch }

// Epochs returns the number of epochs.
func (r *Run) Epochs() int { return r.job.Recipe.Epochs }

// Size returns the number of training examples.
func (r *Run) Size() int { return len(r.job.Split.Train) }

// All returns the id of every example that may be trained on.
func (r *Run) All() []int { return data.Span(0, r.Size()) }

// Classes returns the number of classes.
func (r *Run) Classes() int { return len(r.job.Split.Dataset.Classes) }

// Labels returns each example's label, with whatever noise the setting added.
func (r *Run) Labels() []int { return slices.Clone(r.job.Split.TrainLabels) }

// Rate returns the epoch's learning rate.
func (r *Run) Rate() float64 {
	recipe := r.job.Recipe
	if recipe.FinalRate == 0 {
		return recipe.Rate
	}
	return optim.Cosine(recipe.Rate, min(recipe.FinalRate, recipe.Rate), r.Epoch()-r.state.ScheduleStart, recipe.Epochs)
}

// Rand returns a stream that depends on the run's seed and the arguments alone. Pass the epoch among
// them for a draw that differs from epoch to epoch.
func (r *Run) Rand(purpose string, counters ...int) *rand.Rand {
	return r.key.For("method").For(purpose).At(counters...).Rand()
}

// Logits scores all examples with the current net, in evaluation mode and without augmentation.
func (r *Run) Logits() [][]float32 {
	return r.checked(r.net.Logits(r.patient, r.job.Split.Train, r.job.BatchSize))
}

// Losses returns each example's cross-entropy, from Logits.
func (r *Run) Losses() []float64 { return CrossEntropy(r.Logits(), r.job.Split.TrainLabels) }

// CrossEntropy returns −log softmax(logits)[label] for each example.
func CrossEntropy(logits [][]float32, labels []int) []float64 {
	losses := make([]float64, len(labels))
	for i, row := range logits {
		// The largest term is kept out of the sum, so that tiny losses do not all round to 0.
		top := slices.Index(row, slices.Max(row))
		rest := 0.0
		for j, logit := range row {
			if j != top {
				rest += math.Exp(float64(logit) - float64(row[top]))
			}
		}
		losses[i] = float64(row[top]) - float64(row[labels[i]]) + math.Log1p(rest)
	}
	return losses
}

// abort unwinds a hook to Fit, which returns the error. Hooks are spared an error result that way.
type abort struct{ error }

func (r *Run) checked(outputs [][]float32, err error) [][]float32 {
	if err != nil {
		panic(abort{err})
	}
	for _, row := range outputs {
		r.requireFinite(row)
	}
	return outputs
}

func (r *Run) requireFinite(values []float32) {
	for _, v := range values {
		if v-v != 0 {
			panic(abort{fmt.Errorf("the loss is not finite in epoch %d: training diverged; try a smaller learning rate", r.Epoch())})
		}
	}
}

func (r *Run) parameters() []*tensor.Tensor { return nn.Parameters(r.net.Entries()) }

func (r *Run) rows(ids []int) []int { return pick(r.job.Split.Train, ids) }

func pick(values, ids []int) []int {
	picked := make([]int, len(ids))
	for i, id := range ids {
		picked[i] = values[id]
	}
	return picked
}

func convert[To, From int | int32 | float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}
