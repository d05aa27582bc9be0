package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// Mode says how a tape runs its operations. The zero value evaluates.
type Mode struct {
	// Train turns dropout on, and has batch norm use the batch's statistics.
	Train bool
	// NoDropout keeps dropout off in training, to compare with another implementation.
	NoDropout bool
	// KeepStatistics leaves batch norm's running statistics as they are in training.
	KeepStatistics bool
	// Record lets the tape be differentiated.
	Record bool
	// Key fixes the dropout masks.
	Key uint64
}

// Tape runs operations at once, and owns their results until Release.
type Tape struct {
	k    device.Device
	mode Mode
	lists
	unused *lists // the device's
	draws  int    // dropout masks so far
	spare  []device.Buffer

	afterConv  func(y *Tensor) *Tensor
	degenerate bool
}

// lists is what a tape notes. Their memory goes from one tape to the next.
type lists struct {
	steps  []step
	inputs []*Tensor // of all steps
	owned  []any     // allocations, in order
	leaves []*Tensor // the parameters that were read, in order
}

// step is one recorded operation. backward reads the output's flow, which it may overwrite or take, and
// adds to the flows of the inputs that learn. tangent reads those, and sets the output's.
type step struct {
	output            *Tensor
	inputs            []*Tensor
	backward, tangent func()
	owned             int // allocations made up to and including this step
}

// NewTape starts an empty tape.
func (d *Device) NewTape(mode Mode) *Tape {
	t := &Tape{k: d.k, mode: mode, lists: d.unused, unused: &d.unused}
	d.unused = lists{}
	return t
}

// Training reports whether the tape runs in training mode.
func (t *Tape) Training() bool { return t.mode.Train }

// Release frees every tensor of the tape. It may be called more than once.
func (t *Tape) Release() {
	t.releaseFrom(0)
	if cap(t.owned) > cap(t.unused.owned) {
		*t.unused = lists{emptied(t.steps), emptied(t.inputs), t.owned, emptied(t.leaves)}
	}
	t.lists = lists{}
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

func (t *Tape) releaseFrom(first int) {
	for _, allocation := range t.owned[first:] {
		t.k.Free(allocation)
	}
	t.owned = t.owned[:first]
}

// Constant copies values to the device.
func (t *Tape) Constant(values []float32, shape ...int) *Tensor {
	x := t.tensor(shape...)
	x.Set(values)
	return x
}

// Variable is Constant for a tensor whose gradient is wanted.
func (t *Tape) Variable(values []float32, shape ...int) *Tensor {
	x := t.Constant(values, shape...)
	x.learns, x.leaf = true, true
	return x
}

// Detach returns a copy of x through which no gradient flows. x may belong to another tape.
func (t *Tape) Detach(x *Tensor) *Tensor {
	y := t.tensor(x.shape...)
	y.CopyFrom(x, 0)
	return y
}

func (t *Tape) tensor(shape ...int) *Tensor {
	x := newTensor(t.k, shape)
	x.tape = t
	t.owned = append(t.owned, x.buffer)
	return x
}

// keep returns a buffer that lives as long as the operation's result.
func (t *Tape) keep(n int) device.Buffer {
	b := t.k.Alloc(n)
	t.owned = append(t.owned, b)
	return b
}

// indices copies values, which must be below limit, to the device.
func (t *Tape) indices(values []int32, limit int) device.Indices {
	requireBelow(values, limit)
	b := t.k.NewIndices(values)
	t.owned = append(t.owned, b)
	return b
}

func requireBelow(indices []int32, limit int) {
	for _, i := range indices {
		if uint(i) >= uint(limit) {
			panic("tensor: an index is out of range")
		}
	}
}

func (t *Tape) nextKey() uint64 {
	t.draws++
	return uint64(random.Key(t.mode.Key).At(t.draws))
}

// record notes the rules of the operation that made output, and returns that.
func (t *Tape) record(output *Tensor, backward, tangent func(), inputs ...*Tensor) *Tensor {
	if !t.mode.Record {
		return output
	}
	s := step{output: output, backward: backward, tangent: tangent, owned: len(t.owned)}
	first := len(t.inputs)
	for _, x := range inputs {
		if !x.learning() {
			continue
		}
		t.requireOwn(x)
		t.inputs = append(t.inputs, x)
		x.lastUse = len(t.steps)
		if x.leaf && !slices.Contains(t.leaves, x) {
			t.leaves = append(t.leaves, x)
		}
	}
	s.inputs = t.inputs[first:]
	if len(s.inputs) > 0 {
		output.learns = true
		t.steps = append(t.steps, s)
	}
	return output
}

// requireOwn refuses a result whose gradient could not reach the parameters that it came from.
func (t *Tape) requireOwn(x *Tensor) {
	if !x.leaf && x.tape != t {
		panic(usage.Misuse("a tensor from another tape was used, and no gradient would reach its net; " +
			"go on with x.Tape(), or copy its values over with Detach(x)"))
	}
}

// rectify extends the rules of the step that made y, whose kernel ended with a ReLU if relu is set.
func (t *Tape) rectify(relu bool, y *Tensor) *Tensor {
	if relu && y.learns {
		s := &t.steps[len(t.steps)-1]
		backward, tangent := s.backward, s.tangent
		mask := func() { t.k.ActivateGrad(y.flow, y.flow, y.buffer, device.ReLU) }
		s.backward, s.tangent = func() { mask(); backward() }, func() { tangent(); mask() }
	}
	return y
}
