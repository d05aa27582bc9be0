package loopserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/internal/wire"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// session is one run.
type session struct {
	ctx context.Context
	dev *tensor.Device
	net client
	run *run.Outside
	// A method that scores with the net may do so in Start, and the client can only score once its epochs
	// begin. Until then loop is nil, and state is what it will resume from, if anything.
	loop  *train.Loop
	state []byte
}

type reply struct {
	fields  any
	payload []byte
}

type object = map[string]any

var calls = map[string]func(*session, wire.Message) (reply, error){
	"open":   (*session).open,
	"save":   (*session).save,
	"load":   (*session).load,
	"begin":  (*session).begin,
	"more":   (*session).more,
	"step":   (*session).step,
	"end":    (*session).end,
	"finish": (*session).finish,
}

func (s *session) answer(call wire.Message) (reply, error) {
	handle := calls[call.Kind]
	switch {
	case handle == nil || (s.run == nil) != (call.Kind == "open"):
		return reply{}, fmt.Errorf("the call %q is out of place", call.Kind)
	case s.loop == nil && (call.Kind == "more" || call.Kind == "step" || call.Kind == "end"):
		return reply{}, errors.New("no epoch is under way")
	}
	return handle(s, call)
}

func (s *session) open(call wire.Message) (_ reply, err error) {
	var c struct {
		run.OutsideConfig
		TeacherShape  [2]int `json:"teacher_shape"`
		FeaturesShape [2]int `json:"features_shape"`
	}
	if err := call.Decode(&c); err != nil {
		return reply{}, err
	}
	if c.Teacher, err = call.Rows(c.TeacherShape); err != nil {
		return reply{}, err
	}
	if c.Features, err = call.Rows(c.FeaturesShape); err != nil {
		return reply{}, err
	}
	if s.run, err = run.PrepareOutside(c.OutsideConfig); err != nil {
		return reply{}, err
	}
	return reply{fields: object{
		"description":    s.run.Describe(),
		"classes":        s.run.Classes(),
		"needs_logits":   s.run.Needs(method.NeedsLogits),
		"needs_features": s.run.Needs(method.NeedsFeatures),
	}}, s.goBackTo(nil)
}

// scores reports whether the method may do so. One in Python need not say beforehand.
func (s *session) scores() bool {
	return s.run.Method.Source != "" || s.run.Needs(method.NeedsLogits) || s.run.Needs(method.NeedsFeatures)
}

// goBackTo takes an empty state for the run's start.
func (s *session) goBackTo(state []byte) error {
	if !s.scores() {
		return s.start(state)
	}
	s.loop, s.state = nil, state
	return nil
}

// start changes nothing if it fails.
func (s *session) start(state []byte) error {
	job, err := s.run.Job(s.dev)
	if err != nil {
		return err
	}
	var loop *train.Loop
	if len(state) == 0 {
		loop, err = train.NewLoop(s.ctx, job, s.net)
	} else {
		loop, err = train.ResumeLoop(s.ctx, job, s.net, state)
	}
	if err == nil {
		s.loop, s.state = loop, nil
	}
	return err
}

func (s *session) requireLoop() error {
	if s.loop != nil {
		return nil
	}
	return s.start(s.state)
}

func (s *session) save(wire.Message) (reply, error) {
	if s.loop == nil {
		return reply{payload: s.state}, nil
	}
	state, err := s.loop.State()
	return reply{payload: state}, err
}

func (s *session) load(call wire.Message) (reply, error) { return reply{}, s.goBackTo(call.Bytes()) }

// begin leaves the run as it was if the client fails to score. That takes long, and so is where Ctrl-C
// often comes.
func (s *session) begin(wire.Message) (_ reply, err error) {
	if err := s.requireLoop(); err != nil {
		return reply{}, err
	}
	if s.loop.Done() {
		return reply{}, nil
	}
	var before []byte
	if s.scores() {
		if before, err = s.loop.State(); err != nil {
			return reply{}, err
		}
	}
	pass, err := s.loop.Begin()
	if err != nil && before != nil {
		s.loop, s.state = nil, before
	}
	if err != nil {
		return reply{}, err
	}
	return reply{fields: object{
		"epoch":    s.loop.Epoch(),
		"extra":    pass.Extra,
		"size":     pass.Size,
		"ids":      append([]int{}, pass.IDs...),
		"by_batch": pass.ByBatch,
		"left":     s.loop.Left(),
	}}, nil
}

func (s *session) more(call wire.Message) (reply, error) {
	var size int
	if err := call.Decode(&size); err != nil {
		return reply{}, err
	}
	ids, err := s.loop.More(size)
	return reply{fields: object{"ids": append([]int{}, ids...), "left": s.loop.Left()}}, err
}

// step keeps its numbers out of JSON, which would take a sixth of its time. It is given the ids as
// int64 and then the logits. It answers with the examples that are left, and with the gradient and
// then the loss. Those are 0 if the method skips the update, and NaN for logits that are not finite.
func (s *session) step(call wire.Message) (reply, error) {
	const idSize = 2 // in floats
	ids := call.IDs(len(call.Payload) / (idSize + s.run.Classes()))
	logits := call.Payload
	loss, gradient, err := s.loop.Step(ids, logits)
	if errors.Is(err, train.ErrNotFinite) {
		loss, err = math.NaN(), nil
	}
	if gradient == nil {
		gradient = slices.Repeat([]float32{float32(loss)}, len(logits))
	}
	return reply{s.loop.Left(), weights.Bytes(append(gradient, float32(loss)))}, err
}

// end answers with the epoch that comes next.
func (s *session) end(call wire.Message) (reply, error) {
	var valid metric.Value
	if err := call.Decode(&valid); err != nil {
		return reply{}, err
	}
	if err := checkScore(valid); err != nil {
		return reply{}, err
	}
	err := s.loop.End(valid)
	return reply{fields: s.loop.Epoch()}, err
}

// finish is given any test set's logits. It answers with the result, and with the state from before it.
func (s *session) finish(call wire.Message) (_ reply, err error) {
	var ending struct {
		run.Ending
		LogitsShape [2]int `json:"logits_shape"`
	}
	if err = call.Decode(&ending); err != nil {
		return reply{}, err
	}
	if ending.TestSet != nil {
		if ending.TestSet.Logits, err = call.Rows(ending.LogitsShape); err != nil {
			return reply{}, err
		}
	}
	err = cmp.Or(checkScore(ending.Test), s.run.CheckTestSet(ending.TestSet), s.requireLoop())
	if err != nil {
		return reply{}, err
	}
	state, err := s.loop.State()
	if err != nil {
		return reply{}, err
	}
	outcome, err := s.loop.Finish()
	if err != nil {
		return reply{}, err
	}
	s.loop, s.state = nil, state // so that it can be tried again, as after a full disk
	result, err := s.run.Finish(s.ctx, outcome, ending.Ending)
	return reply{result, state}, err
}

func checkScore(score metric.Value) error {
	if math.Abs(float64(score)) > 1 {
		return usage.Errorf("a score is a fraction, such as an accuracy of 0.93, and not %v", float64(score))
	}
	return nil
}
