package train

import (
	"errors"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// HoldOut sets a seeded share of the examples aside, at least one and not all, and returns their ids.
// All no longer lists them. It takes the dataset's groups whole. Call it in Start.
func (r *Run) HoldOut(share float64) ([]int, error) {
	n := len(r.trainable)
	if n < 2 {
		return nil, errors.New("one training example is too few to hold some out")
	}
	ids := lists.Pick(r.trainable, r.key.For("hold out").Rand().Perm(n))
	wanted := max(int(math.Round(share*float64(n))), 1)
	var held []int
	left := r.grouped(ids)
	for len(held) < wanted && len(left) > 1 {
		held = append(held, left[0]...)
		left = left[1:]
	}
	r.trainable = slices.Sorted(slices.Values(slices.Concat(left...)))
	r.Survey(r.trainable)
	return slices.Sorted(slices.Values(held)), nil
}

// Survey limits what the net takes from labels before it trains, as tabmlp takes its cuts, to some examples. It is
// for a method that must not see the others' labels. Call it in Start.
func (r *Run) Survey(ids []int) {
	if r.net != nil {
		r.net.Survey(r.rows(ids), r.LabelsOf(ids))
	}
}

// grouped lists some ids by the dataset's groups, in the order of each group's first. If all are in one
// group, which no cut could respect, each is alone.
func (r *Run) grouped(ids []int) [][]int {
	members := groups.Members(r.job.Split.Dataset.Groups, r.rows(ids))
	if len(members) == 1 {
		members = groups.Members(nil, ids)
	}
	for i, places := range members {
		members[i] = lists.Pick(ids, places)
	}
	return members
}

// TrueLabels returns each example's label without the setting's noise, and flags the run as privileged.
func (r *Run) TrueLabels() []int {
	r.state.Privileged = true
	return r.job.Split.Dataset.LabelsOf(r.job.Split.Train)
}

// NoiseRate returns the rate of the setting's noise. One above 0 flags the run as privileged, since
// nobody knows that of real labels.
func (r *Run) NoiseRate() float64 {
	rate := r.job.Split.Noise
	if rate > 0 {
		r.state.Privileged = true
	}
	return rate
}

// Texts returns each example's text, with a pair joined by a space.
func (r *Run) Texts() []string {
	if r.net == nil {
		fail("the method reads the training texts, and those live elsewhere")
	}
	set, ok := r.job.Split.Dataset.Examples.(interface{ Text(row int) string })
	if !ok {
		fail("the method reads texts, and the data has none; give its Spec the Domain data.Text")
	}
	texts := make([]string, r.Size())
	for id, row := range r.job.Split.Train {
		texts[id] = set.Text(row)
	}
	return texts
}

// KeepBatches has a BatchSelector's next pass go as it is offered, without calls of SelectBatch. Call it
// in Select.
func (r *Run) KeepBatches() {
	if r.state.Pass.Order != nil {
		fail("KeepBatches is for Select, and the pass has begun")
	}
	r.state.Pass.ByBatch = false
}

// ExtraStep has SelectBatch called once more after the epoch's last batch, with nothing offered. It
// is for a method that has examples waiting.
func (r *Run) ExtraStep() { r.state.Pass.ExtraStep = true }

// hasStep reports whether the pass has another step.
func (r *Run) hasStep() bool { return r.Left() > 0 || r.state.Pass.ExtraStep }

// ExtraPass makes what Select returns a pass that comes before the epoch, and counts only
// in time and examples seen. Select is called again after it.
func (r *Run) ExtraPass() { r.state.Pass.Extra = true }

// BarFromBest keeps the current epoch's weights from being kept as the best, unless it is the last
// epoch and all were barred.
func (r *Run) BarFromBest() {
	r.state.Barred = true
	r.steeredIf(true)
}

// PreferLast keeps the last epoch's weights as the best, if the learning rate decays. It is for a method that
// unlearns mistakes which the validation labels still have. Call it in Start.
func (r *Run) PreferLast() { r.prefersLast = r.job.Recipe.Decays() }

// RestartSchedule has the learning rate start over with the current epoch.
func (r *Run) RestartSchedule() {
	r.state.ScheduleStart = r.Epoch()
	r.steeredIf(r.Epoch() > 1)
}

// Net returns the net that is being trained.
func (r *Run) Net() *model.Net {
	r.requireNet()
	r.steeredIf(true) // what the method does to it cannot be seen
	return r.net
}

// ChooseOffset has each validation give the net the Offset that scores best there, the first among equals.
// Call it in Start.
func (r *Run) ChooseOffset(offsets ...[]float32) {
	r.Net().Offset = nil
	for _, offset := range offsets {
		if len(offset) != r.Classes() {
			fail("an offset has %d values; give one for each of the %d classes", len(offset), r.Classes())
		}
	}
	r.offsets = offsets
}

// bestOffset takes the validation set's logits without one, and also returns its score.
func (r *Run) bestOffset(logits [][]float32) (best []float32, top float64) {
	labels := r.job.Split.ValidLabels()
	shifted := make([][]float32, len(logits))
	for _, offset := range r.offsets {
		for i, row := range logits {
			shifted[i] = append(shifted[i][:0], row...)
			for class, value := range offset {
				shifted[i][class] += value
			}
		}
		score, _ := r.job.Split.Dataset.Metric.Score(labels, shifted)
		if best == nil || score > top || math.IsNaN(top) && !math.IsNaN(score) {
			best, top = offset, score
		}
	}
	return best, top
}

func (r *Run) requireNet() {
	if r.net == nil {
		fail("the method needs the net itself, and that lives elsewhere")
	}
}

// ReplaceHead gives the net a fresh head. While its size is not Classes, epochs have no validation
// score, and the method must map Step.Labels to its outputs. The last epoch needs the true size.
func (r *Run) ReplaceHead(outputs int) {
	r.requireNet()
	r.steeredIf(true)
	before := r.parameters()
	r.net.ReplaceHead(outputs, int64(r.key.For("head").At(r.Epoch())))
	after := r.parameters()
	gone := slices.DeleteFunc(before, func(x *tensor.Tensor) bool { return slices.Contains(after, x) })
	r.optimizer.Forget(gone...)
}
