package train

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"
)

// Loop is the training loop for a net that lives elsewhere, such as one in PyTorch. To a method that
// net is a backbone whose forward pass is the logits that Step is given, and whose backward pass is
// the gradient that Step returns. Its owner does this:
//
//	until Done:
//		Begin
//		for each batch of the ids that Begin gives, and of those that More gives:
//			Step, and then the owner's own backward pass and update
//		End
//	Finish
//
// A wrong call changes nothing. An error within the method, such as its reaching for the net's weights
// or inputs, stops the loop for good.
type Loop struct {
	run     *Run
	places  places
	begun   bool
	failure error
	outcome *Outcome
}

// NewLoop starts a training. It does not read the job's Plan and Checkpoint, nor the dataset's Examples.
// net may be nil for a method that scores no examples.
func NewLoop(ctx context.Context, job Job, net Scorer) (_ *Loop, err error) {
	defer catch(&err)
	if PartsOf(job.Method).Transform != nil {
		return nil, errors.New("the method changes the training images, and those live elsewhere")
	}
	job.Checkpoint = ""
	if job.Teacher != nil {
		job.Teacher = maskingTeacher{job.Teacher}
	}
	r := newRun(ctx, job)
	if net != nil {
		r.scorer = maskingNet{net}
	}
	if err := r.start(); err != nil {
		return nil, err
	}
	return &Loop{run: r}, nil
}

// ResumeLoop is NewLoop for a training that goes on from what State returned.
func ResumeLoop(ctx context.Context, job Job, net Scorer, state []byte) (_ *Loop, err error) {
	defer catch(&err)
	l, err := NewLoop(ctx, job, net)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(state), int64(len(state)))
	if err == nil {
		err = l.run.load(archive)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot resume from the state: %w", err)
	}
	return l, nil
}

// Epoch returns the one that is under way or comes next.
func (l *Loop) Epoch() int { return l.run.Epoch() }

// Done reports whether the last epoch has ended.
func (l *Loop) Done() bool { return l.run.Epoch() > l.run.Epochs() }

// Pass is the training on one selection.
type Pass struct {
	// Extra says that the pass comes before its epoch, and needs no validation.
	Extra bool
	// Size is that of the whole selection.
	Size int
	// IDs lists, shuffled, the examples that are ready for a Step.
	IDs []int
	// ByBatch says that the method chooses each batch as the pass goes on, when More is called.
	ByBatch bool
}

// Begin starts the next pass, or returns what is left of one that is under way.
func (l *Loop) Begin() (Pass, error) {
	r, p := l.run, &l.run.state.Pass
	if l.Done() {
		return Pass{}, fmt.Errorf("all %d epochs have ended", r.Epochs())
	}
	if !l.begun { // what the owner did until now is not training
		l.begun = true
		r.lastTick = time.Now()
	}
	err := l.advance(func() {
		if p.Order == nil {
			r.beginPass()
		}
	})
	if err != nil {
		return Pass{}, err
	}
	ids := slices.Clone(p.known()[len(p.slots()):])
	return Pass{Extra: p.Extra, Size: len(p.Order), IDs: ids, ByBatch: p.ByBatch}, nil
}

// More has the method of a ByBatch pass choose its next batch, for batches of a size. It may be called
// ahead of the steps. It returns no ids at that pass's end, nor in any other.
func (l *Loop) More(size int) (ids []int, err error) {
	r, p := l.run, &l.run.state.Pass
	if size < 1 {
		return nil, fmt.Errorf("the batch size must be above 0, not %d", size)
	}
	if err := l.requirePass(); err != nil {
		return nil, err
	}
	r.job.BatchSize = size
	before := len(p.Chosen)
	err = l.advance(func() {
		for p.ByBatch && len(p.Chosen) == before && r.hasStep() {
			r.offer(size)
		}
	})
	return slices.Clone(p.Chosen[before:]), err
}

// Left returns how many of the pass's examples have had no Step. In a ByBatch pass it counts those that
// the method has yet to be offered, and is 0 only if no step can follow.
func (l *Loop) Left() int {
	p := &l.run.state.Pass
	left := l.run.Left() + p.Ahead
	if p.ByBatch && p.ExtraStep {
		return max(left, 1)
	}
	return left
}

// ErrNotFinite is from a Step with a logit of NaN or +∞, as after an overflow in half precision, or of
// −∞ for an example's own label. Its examples count as left out, and the loop can go on.
var ErrNotFinite = errors.New("the logits are not finite")

// Step takes any of the ids that are ready, and their logits, a row after another. It returns the
// method's loss and its gradient by those logits, or a nil gradient if the method skips the update.
func (l *Loop) Step(ids []int, logits []float32) (loss float64, gradient []float32, err error) {
	r, p := l.run, &l.run.state.Pass
	if err := l.requirePass(); err != nil {
		return 0, nil, err
	}
	if len(ids) == 0 || len(logits) != len(ids)*r.Classes() {
		return 0, nil, fmt.Errorf("%d logits are not those of a batch of %d examples and %d classes",
			len(logits), len(ids), r.Classes())
	}
	slot := len(p.slots())
	if missing, ok := l.places.bringForward(p.known(), slot, ids); !ok {
		return 0, nil, l.notReady(missing)
	}
	if !p.ByBatch {
		r.offer(len(ids))
	}
	b := r.take(len(ids), r.stepKey(slot))
	finite, masked := logits, !floating.AllFinite(logits)
	if masked {
		finite = unmaskedBatch(logits, lists.Pick(r.job.Split.TrainLabels, b.ids))
	}
	if masked && !floating.AllFinite(finite) {
		r.skip(slot, slot+len(ids))
		return 0, nil, fmt.Errorf("%w in epoch %d", ErrNotFinite, r.Epoch())
	}
	err = l.advance(func() { loss, gradient = r.differentiate(b, finite) })
	if masked {
		loss -= remask(gradient, logits, r.Classes())
	}
	return loss, gradient, err
}

// differentiate is Run.train with the logits as a leaf of the tape, in place of the net.
func (r *Run) differentiate(b batch, logits []float32) (loss float64, gradient []float32) {
	t := r.job.Device.NewTape(tensor.Mode{Train: true, Record: true, Key: uint64(b.key)})
	step := r.newStep(t, b)
	defer step.release()
	leaf := t.Variable(logits, len(b.ids), r.Classes())
	step.Logits = leaf
	objective := step.objective()
	if objective == nil {
		return 0, nil
	}
	loss = float64(objective.Values()[0])
	gradients := t.Backward(objective)
	defer gradients.Free()
	return loss, gradients.Values(leaf)
}

func (l *Loop) notReady(id int) error {
	r := l.run
	switch {
	case id < 0 || id >= r.Size():
		return fmt.Errorf("the id %d is outside 0 to %d", id, r.Size()-1)
	case slices.Contains(r.state.Pass.known(), id):
		return fmt.Errorf("the example %d comes more often in epoch %d than the method selected it",
			id, r.Epoch())
	}
	return fmt.Errorf("the example %d is not among those that the method selected in epoch %d",
		id, r.Epoch())
}

// End ends the pass, with the net's validation score or NaN. Examples that have had no Step count as
// left out.
func (l *Loop) End(valid metric.Value) error {
	if err := l.requirePass(); err != nil {
		return err
	}
	l.places = places{}
	return l.advance(func() {
		if err := l.run.endPass(func() (metric.Value, error) { return valid, nil }); err != nil {
			panic(abort{err})
		}
	})
}

// State returns all that ResumeLoop needs. The net's weights are for its owner to save.
func (l *Loop) State() (_ []byte, err error) {
	defer catch(&err)
	if err := l.requireRunning(); err != nil {
		return nil, err
	}
	var state bytes.Buffer
	err = l.run.writeCheckpoint(&state)
	return state.Bytes(), err
}

// Finish sums the training up. Before it is Done, that is an early stop: a pass that is under way
// ends, and the History has no examples and no score for the later epochs.
func (l *Loop) Finish() (*Outcome, error) {
	if l.outcome != nil {
		return l.outcome, nil
	}
	s, none := &l.run.state, metric.Value(math.NaN())
	if s.Pass.Order != nil {
		if err := l.End(none); err != nil {
			return nil, err
		}
	}
	if err := l.requireRunning(); err != nil {
		return nil, err
	}
	if s.Passes == 0 {
		return nil, errors.New("there is nothing to finish, since no epoch has begun")
	}
	for ; !l.Done(); s.Epoch++ {
		s.History = append(s.History, Epoch{Epoch: s.Epoch, Loss: none, Valid: none})
	}
	l.outcome = l.run.finish()
	l.run.parts.stop()
	return l.outcome, nil
}

// advance runs a stage of the loop. If that fails, the method may be left half way through a hook.
func (l *Loop) advance(stage func()) (err error) {
	if err := l.requireRunning(); err != nil {
		return err
	}
	defer func() { l.failure = err }()
	defer catch(&err)
	stage()
	if l.run.state.Pass.Order != nil {
		l.run.progress()
	}
	return nil
}

func (l *Loop) requireRunning() error {
	switch {
	case l.failure != nil:
		return fmt.Errorf("the loop can only go on from a saved state, after this error: %w", l.failure)
	case l.outcome != nil:
		return errors.New("the loop has finished")
	}
	return nil
}

func (l *Loop) requirePass() error {
	if err := l.requireRunning(); err != nil {
		return err
	}
	if l.run.state.Pass.Order == nil {
		return errors.New("no epoch is under way")
	}
	return nil
}
