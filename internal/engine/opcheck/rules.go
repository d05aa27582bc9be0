// Package opcheck checks every operation of the tape on a device: its rules against each other and against
// finite differences, and its results against those of another device.
package opcheck

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/curbench-go/curbench/tensor"
)

// An operation draws the shapes of its inputs, and returns them with the computation to check.
type operation func(d draw) (shapes [][]int, apply func(t *tensor.Tape, x []*tensor.Tensor) *tensor.Tensor)

// draw gives awkward sizes, and in its large trials ones that are cut into blocks and shared among threads.
type draw struct {
	*rand.Rand
	large bool
}

func (d draw) size() int {
	sizes := []int{1, 2, 3, 5, 7, 8, 9, 16, 17, 33, 37}
	if d.large {
		sizes = []int{31, 64, 67, 130, 257, 331, 390}
	}
	return sizes[d.IntN(len(sizes))]
}

func (d draw) floats(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(d.NormFloat64())
	}
	return x
}

func (d draw) indices(n, limit int) []int32 {
	x := make([]int32, n)
	for i := range x {
		x[i] = d.Int32N(int32(limit))
	}
	return x
}

func product(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

func dot(x, y []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum
}

// Distance returns ‖x − y‖/‖y‖, with a floor for results that cancel to nothing.
func Distance(x, y []float32) float64 {
	return math.Sqrt(max(dot(x, x)-2*dot(x, y)+dot(y, y), 0) / (dot(y, y) + 1e-3*float64(len(y))))
}

// outcome is an operation's value, its tangent along one direction, and the gradient of one projection.
type outcome struct {
	leaked                   int64 // bytes
	value, tangent, gradient []float32
	direction, projection    []float32
	difference               []float32 // the central difference along the direction
}

// Trial is one operation on seeded random shapes and values.
type Trial struct {
	Operation string
	Seed      uint64
	Large     bool
	// NoDropout is for comparing devices, whose masks differ.
	NoDropout bool
}

// Operations returns their names. Variants follow the name of the tape's method.
func Operations() []string { return slices.Sorted(maps.Keys(operations)) }

func (t Trial) evaluate(dev *tensor.Device) (o outcome) {
	seed := t.Seed
	d := draw{rand.New(rand.NewPCG(seed, 1)), t.Large}
	shapes, apply := operations[t.Operation](d)
	var values, directions [][]float32
	for _, shape := range shapes {
		values, directions = append(values, d.floats(product(shape))), append(directions, d.floats(product(shape)))
	}
	// Odd seeds hold one input constant, which takes other paths through the rules.
	constant := -1
	if seed%2 == 1 && len(shapes) > 1 {
		constant = d.IntN(len(shapes))
		clear(directions[constant])
	}
	run := func(shift float32) (*tensor.Tape, []*tensor.Tensor, *tensor.Tensor) {
		tape := dev.NewTape(tensor.Mode{Train: true, Record: true, Key: seed, NoDropout: t.NoDropout})
		var inputs []*tensor.Tensor
		for i, shape := range shapes {
			moved := slices.Clone(values[i])
			for j := range moved {
				moved[j] += shift * directions[i][j]
			}
			if i == constant {
				inputs = append(inputs, tape.Constant(moved, shape...))
			} else {
				inputs = append(inputs, tape.Variable(moved, shape...))
			}
		}
		return tape, inputs, apply(tape, inputs)
	}

	tape, inputs, y := run(0)
	o.value, o.projection, o.direction = y.Values(), d.floats(y.Len()), slices.Concat(directions...)
	project := func(x *tensor.Tensor, onto []float32) *tensor.Tensor {
		return tape.Sum(tape.Mul(x, tape.Constant(onto, x.Shape()...)))
	}
	linear := project(inputs[0], directions[0])
	for i := 1; i < len(inputs); i++ {
		linear = tape.Add(linear, project(inputs[i], directions[i]))
	}
	along := tape.Gradient(linear)
	o.tangent = tape.Tangent(y, along).Values()
	along.Free()
	gradients := tape.Backward(project(y, o.projection))
	for _, x := range inputs {
		o.gradient = append(o.gradient, gradients.Values(x)...)
	}
	gradients.Free()

	const h = 1.0 / 512
	o.difference = make([]float32, len(o.value))
	for _, shift := range []float32{h, -h} {
		tape, _, y := run(shift)
		for i, v := range y.Values() {
			o.difference[i] += v / (2 * shift)
		}
		tape.Release()
	}
	o.leaked, _ = dev.Memory()
	return o
}

// Check runs the trial on a device that holds nothing else, and returns all its results in one.
func (t Trial) Check(dev *tensor.Device) (results []float32, err error) {
	o := t.evaluate(dev)
	if err = o.check(); err != nil {
		err = fmt.Errorf("%s, seed %d: %w", t.Operation, t.Seed, err)
	}
	return slices.Concat(o.value, o.tangent, o.gradient), err
}

func (o outcome) check() error {
	if o.leaked != 0 {
		return fmt.Errorf("%d bytes were not freed", o.leaked)
	}
	forward, reverse := dot(o.projection, o.tangent), dot(o.gradient, o.direction)
	if !(math.Abs(forward-reverse) <= 1e-4*(1+math.Sqrt(dot(o.tangent, o.tangent)))) {
		return fmt.Errorf("⟨u, Jv⟩ = %v but ⟨Jᵀu, v⟩ = %v", forward, reverse)
	}
	// A difference is wrong where it steps over a kink, as ReLU has, so a few elements may be far off.
	wrong, scale := 0, math.Sqrt(dot(o.tangent, o.tangent)/float64(len(o.tangent)))
	for i, want := range o.difference {
		if !(math.Abs(float64(o.tangent[i]-want)) <= 1e-2*scale+1e-3) {
			wrong++
		}
	}
	if wrong > (len(o.tangent)+25)/50 {
		return fmt.Errorf("%d of %d tangents are not the finite difference", wrong, len(o.tangent))
	}
	return nil
}
