package train

import (
	"slices"

	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// Step is one batch after the forward pass.
type Step struct {
	Run  *Run
	Tape *tensor.Tape
	IDs  []int
	// Logits, of [examples, classes], and Labels are what the losses come from. A method may replace
	// them, or narrow them along with IDs, as Keep does.
	Logits *tensor.Tensor
	Labels []int

	batch batch
	key   random.Key
	tapes []*tensor.Tape // those of NewTape
	loss  lossCache

	targets *tensor.Tensor // in place of the labels

	onTape   map[*tensor.Tape]int // the examples that have gone forward on each
	evenMean *tensor.Tensor       // the latest mean in which all losses count alike

	// weights are for the record, and belong to the ids in weighted.
	weights  []float32
	weighted []int
}

// lossCache holds the examples' losses, with what they came from.
type lossCache struct {
	logits  *tensor.Tensor
	targets *tensor.Tensor
	labels  []int
	tensor  *tensor.Tensor
	values  []float64
}

func (r *Run) newStep(t *tensor.Tape, b batch) *Step {
	r.step = &Step{
		Run:    r,
		Tape:   t,
		IDs:    slices.Clone(b.ids),
		Labels: lists.Pick(r.job.Split.TrainLabels, b.ids),
		batch:  b,
		key:    b.key,
	}
	r.step.forwardOn(t)
	return r.step
}

// objective asks the method for the loss to minimise, and records the step.
func (s *Step) objective() (loss *tensor.Tensor) {
	logits := s.Logits
	loss = s.Run.parts.loss(s)
	if loss != nil && loss.Len() != 1 {
		fail("the method's loss has the shape %v; return one number, such as its Mean", loss.Shape())
	}
	s.watchLoss(loss, logits)
	s.record(loss != nil)
	if loss != nil {
		s.backwardOn(s.Tape)
	}
	return loss
}

func (s *Step) release() {
	s.Tape.Release()
	for _, t := range s.tapes {
		t.Release()
	}
}

func (s *Step) nextKey() random.Key {
	s.key = s.key.For("next")
	return s.key
}

// NewTape starts a training tape for a Learner, with dropout of its own. It is released with the
// step.
func (s *Step) NewTape() *tensor.Tape {
	r := s.Run
	mode := tensor.Mode{Train: true, Record: true, Key: uint64(s.nextKey())}
	newTape := r.job.Device.NewTape
	if r.net != nil {
		newTape = r.net.NewTape
	}
	t := newTape(mode)
	s.tapes = append(s.tapes, t)
	return t
}

// Forward returns the logits of another net, such as a Learner's, for the step's IDs.
func (s *Step) Forward(t *tensor.Tape, net *model.Net) *tensor.Tensor {
	s.Run.requireNet()
	s.forwardOn(t)
	_, logits := net.Forward(t, s.Run.inputs)
	if slices.Equal(s.IDs, s.batch.ids) {
		return logits
	}
	return t.Rows(logits, lists.Convert[int32](s.positions()))
}

// Keep narrows IDs, Labels and Logits to some of their positions, at least one. The other examples
// count as not trained on.
func (s *Step) Keep(positions []int) {
	outside := func(i int) bool { return i < 0 || i >= len(s.IDs) }
	if len(positions) == 0 || slices.ContainsFunc(positions, outside) {
		fail("Keep takes positions from 0 to %d, not %v; to train on none, return a nil loss",
			len(s.IDs)-1, positions)
	}
	s.IDs = lists.Pick(s.IDs, positions)
	s.Labels = lists.Pick(s.Labels, positions)
	s.Logits = s.Tape.Rows(s.Logits, lists.Convert[int32](positions))
	if s.targets != nil {
		s.targets = s.Tape.Rows(s.targets, lists.Convert[int32](positions))
	}
}

// Targets returns Labels as one-hot rows, in the shape of some logits and on their tape.
func (s *Step) Targets(logits *tensor.Tensor) *tensor.Tensor {
	classes := logits.Dim(-1)
	if rows := logits.Len() / classes; rows != len(s.Labels) {
		fail("the step has %d labels for %d rows of logits; narrow a step with Keep", len(s.Labels), rows)
	}
	for _, label := range s.Labels {
		if label < 0 || label >= classes {
			fail("the step has the label %d, and its logits are for 0 to %d", label, classes-1)
		}
	}
	return s.tapeOf(logits).OneHot(lists.Convert[int32](s.Labels), classes)
}

// CrossEntropy returns each example's loss under other logits, on the tape of those.
func (s *Step) CrossEntropy(logits *tensor.Tensor) *tensor.Tensor {
	return s.tapeOf(logits).CrossEntropy(logits, s.Targets(logits))
}

func (s *Step) tapeOf(x *tensor.Tensor) *tensor.Tape {
	if x.Tape() == nil {
		return s.Tape
	}
	return x.Tape()
}

// LossTensor returns each example's cross-entropy, on the tape. That is with its SoftTargets, if the
// step has any.
func (s *Step) LossTensor() *tensor.Tensor { return s.lossesWith(s.targets) }

// lossesWith takes nil for the labels.
func (s *Step) lossesWith(targets *tensor.Tensor) *tensor.Tensor {
	if s.loss.logits == s.Logits && s.loss.targets == targets && slices.Equal(s.loss.labels, s.Labels) {
		return s.loss.tensor
	}
	s.loss = lossCache{logits: s.Logits, targets: targets, labels: slices.Clone(s.Labels)}
	if targets == nil {
		targets = s.Targets(s.Logits)
	}
	s.loss.tensor = s.tapeOf(s.Logits).CrossEntropy(s.Logits, targets)
	return s.loss.tensor
}

// Losses returns each example's loss. It waits for the device.
func (s *Step) Losses() []float64 {
	losses := s.LossTensor()
	if s.loss.values == nil {
		values := losses.Values()
		s.Run.requireFinite(values)
		s.loss.values = lists.Convert[float64](values)
	}
	return slices.Clone(s.loss.values)
}

// Mean returns the mean loss, which is what the loop minimises without a Reweighter.
func (s *Step) Mean() *tensor.Tensor {
	s.evenMean = s.Tape.Mean(s.LossTensor())
	return s.evenMean
}

// WeightedMean returns the mean of weight times loss, and records the weights. No gradient flows
// through them.
func (s *Step) WeightedMean(weights []float64) *tensor.Tensor {
	s.RecordWeights(weights)
	t, losses := s.Tape, s.LossTensor()
	s.requireAligned()
	mean := t.Mean(t.Mul(losses, t.Constant(s.weights, len(weights))))
	if !slices.ContainsFunc(s.weights, func(w float32) bool { return w != 1 }) {
		s.evenMean = mean
	}
	return mean
}

// RecordWeights notes how much each example counts in a loss that is not a WeightedMean. An
// unweighted example has 1.
func (s *Step) RecordWeights(weights []float64) {
	if len(weights) != len(s.IDs) {
		fail("the method gave %d weights for a batch of %d examples", len(weights), len(s.IDs))
	}
	s.weights = lists.Convert[float32](weights)
	s.weighted = slices.Clone(s.IDs)
	for i, weight := range s.weights {
		if !floating.IsFinite(weight) {
			fail("the method's weight %v is not finite in epoch %d", weights[i], s.Run.Epoch())
		}
	}
}
