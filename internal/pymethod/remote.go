package pymethod

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/internal/wire"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// remote is a method whose hooks run in a worker.
type remote struct {
	declaration
	file   string
	values any // of its parameters

	// These are set while it trains.
	worker  *worker
	run     *train.Run
	calling bool // the worker is within a hook
}

// Parts implements train.Assembled.
func (m *remote) Parts() train.Parts {
	parts := train.Parts{Open: m.open, Start: m.start, Stop: m.stop}
	for _, hook := range m.Hooks {
		switch hook {
		case "select":
			parts.Select = m.selectExamples
		case "targets":
			parts.Targets = m.targets
		case "loss":
			parts.ExampleLoss = m.exampleLoss
		case "weights":
			parts.Weights = m.weights
		}
	}
	return parts
}

// open has the file read anew, so that nothing in it is left from an earlier run.
func (m *remote) open() error {
	w, found, err := hire(m.file)
	if err != nil {
		return err
	}
	m.worker = w
	if !slices.ContainsFunc(found, func(d declaration) bool { return d.Name == m.Name && d.Source == m.Source }) {
		return fmt.Errorf("%s is not what it was when this command began: "+
			"%s was edited, or makes other values each time that it is read", m.Name, m.file)
	}
	return nil
}

func (m *remote) stop() {
	switch {
	case m.worker == nil:
	case m.calling: // a question of its own ended the run
		_ = m.worker.end()
	default:
		m.worker.release()
	}
	m.worker = nil
}

func (m *remote) start(run *train.Run) error {
	m.run = run
	values := map[string]string{}
	for _, field := range param.Fields(m.values) {
		values[field.Name] = field.String()
	}
	_, err := m.call("start", map[string]any{
		"name":       m.Name,
		"parameters": values,
		"epochs":     run.Epochs(),
		"classes":    run.Classes(),
		"seed":       run.Rand("python").Uint32(),
	}, integers(run.Labels()))
	return err
}

// call answers the worker's questions until it is done.
func (m *remote) call(kind string, fields any, payload ...[]byte) (wire.Message, error) {
	m.calling = true
	message, err := m.worker.call(kind, fields, payload...)
	for err == nil && message.Kind != "done" {
		shape, values := answer(m.run, message)
		message, err = m.worker.call("done", shape, values...)
	}
	m.calling = false
	if err != nil {
		err = fmt.Errorf("%s: %w", m.Name, err)
	}
	return message, err
}

// hook returns a message without a payload if the hook returned None.
func (m *remote) hook(name string, payload ...[]byte) wire.Message {
	message, err := m.call(name, [2]int{m.run.Epoch(), m.run.Steps()}, payload...)
	if err != nil {
		m.run.Abort(err)
	}
	return message
}

func (m *remote) selectExamples(run *train.Run) []int {
	if chosen := m.hook("select"); len(chosen.Payload) > 0 {
		return chosen.IDs(len(chosen.Payload) / 2)
	}
	return run.All()
}

// onStep sends the step's ids, labels, losses, logits and any targets.
func (m *remote) onStep(hook string, step *train.Step) wire.Message {
	var targets []float32
	if soft := step.SoftTargets(); soft != nil {
		targets = soft.Values()
	}
	return m.hook(hook,
		integers([]int{len(step.IDs)}),
		integers(step.IDs),
		integers(step.Labels),
		doubles(step.Losses()),
		weights.Bytes(step.Logits.Values()),
		weights.Bytes(targets),
	)
}

func (m *remote) targets(step *train.Step) *tensor.Tensor {
	values := m.onStep("targets", step).Payload
	if len(values) == 0 {
		return nil
	}
	return step.Tape.Constant(values, step.Logits.Shape()...)
}

func (m *remote) weights(step *train.Step) (values []float64) {
	for _, weight := range m.onStep("weights", step).Payload {
		values = append(values, float64(weight))
	}
	return values
}

// exampleLoss is given each loss's tangent plane, g·z + c, which has its value and its gradient.
func (m *remote) exampleLoss(step *train.Step) *tensor.Tensor {
	values := m.onStep("loss", step).Payload
	if len(values) == 0 {
		return nil
	}
	t, n := step.Tape, len(step.IDs)
	c := t.Constant(values[:n], n)
	g := t.Constant(values[n:], step.Logits.Shape()...)
	return t.Add(t.SumRows(t.Mul(step.Logits, g)), c)
}

// Parameters implements param.Holder.
func (m *remote) Parameters() []param.Field { return param.Fields(m.values) }

const stateKey = "python"

// SaveState implements param.Holder.
func (m *remote) SaveState() (map[string][]byte, error) {
	if m.worker == nil {
		return map[string][]byte{}, nil
	}
	state, err := m.call("save", nil)
	return map[string][]byte{stateKey: state.Bytes()}, err
}

// LoadState implements param.Holder.
func (m *remote) LoadState(saved map[string][]byte) error {
	_, err := m.call("load", nil, saved[stateKey])
	return err
}

func integers(values []int) []byte {
	bytes := make([]byte, 0, 8*len(values))
	for _, value := range values {
		bytes = binary.NativeEndian.AppendUint64(bytes, uint64(value))
	}
	return bytes
}

func doubles(values []float64) []byte {
	bytes, _ := binary.Append(nil, binary.NativeEndian, values) // they have a fixed size
	return bytes
}
