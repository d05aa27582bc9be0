package train

import (
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
)

// The loop watches for two ways in which a curriculum fails without an error: it does nothing, or it
// all but leaves out a class.

// steeredIf notes that the run may now differ from one without a method.
func (r *Run) steeredIf(differs bool) { r.state.AsBase = r.state.AsBase && !differs }

// watchSelection takes a pass's ids in ascending order.
func (r *Run) watchSelection(ids []int) {
	r.steeredIf(r.state.Pass.Extra || r.state.AsBase && !slices.Equal(ids, r.ids()))
}

func (r *Run) watchImages(images data.ImageTransform) {
	r.steeredIf(!reflect.ValueOf(images).IsZero())
}

// watchLoss takes the logits as the net gave them.
func (s *Step) watchLoss(loss, logits *tensor.Tensor) {
	plain := loss != nil && loss == s.evenMean && s.loss.logits == logits && s.targets == nil
	s.Run.steeredIf(!plain || !slices.Equal(s.loss.labels, s.Run.LabelsOf(s.batch.ids)))
}

// Starvation is a class that got less than a tenth of its due. That is its share of the examples or,
// for a large class, an equal share of the weight.
type Starvation struct {
	Class int
	// Epochs counts those in which it did. They are at least a quarter of all, or else Epochs is 0
	// and the class went short over the whole run.
	Epochs int
}

// diet is the training weight that each class got, and the number of examples that brought it.
type diet struct {
	weights  []float64
	examples int
}

// starved lists the classes that went short. Where fewer than ten examples were due, chance could do
// that.
func (r *Run) starved(d diet) (classes []int) {
	sizes := lists.Count[float64](r.LabelsOf(r.trainable), r.Classes())
	total := floats.Sum(d.weights)
	for class, size := range sizes {
		due := min(size/float64(len(r.trainable)), 1/float64(r.Classes()))
		if due*float64(d.examples) >= 10 && d.weights[class] < due*total/10 {
			classes = append(classes, class)
		}
	}
	return classes
}

func (r *Run) watchEpoch(d diet) {
	for _, class := range r.starved(d) {
		if r.state.Starved == nil {
			r.state.Starved = map[int]int{}
		}
		r.state.Starved[class]++
	}
}

// starvations also finds a class that is too small to be judged by one epoch, and starved over all.
func (r *Run) starvations() (all []Starvation) {
	whole := diet{weights: make([]float64, r.Classes())}
	for id, e := range r.state.Examples {
		whole.weights[r.job.Split.TrainLabels[id]] += e.Weight
		whole.examples += int(e.Times)
	}
	overall := r.starved(whole)
	for class := range r.Classes() {
		_, starved := slices.BinarySearch(overall, class)
		if epochs := r.state.Starved[class]; 4*epochs >= r.Epochs() {
			all = append(all, Starvation{Class: class, Epochs: epochs})
		} else if starved {
			all = append(all, Starvation{Class: class})
		}
	}
	return all
}
