package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/weights"
)

// foldHead moves into the head what a method added to the logits, and then the Scale and the Biases. A head
// without a bias gets one only if it needs one.
func (x *export) foldHead(head string) error {
	classes, scale := len(x.Classes), cmp.Or(x.Scale, 1)
	offset := make([]float32, classes)
	if text, saved := x.Weights.Metadata[offsetKey]; saved && json.Unmarshal([]byte(text), &offset) != nil {
		offset = nil
	}
	own, hasBias := x.arrays[head+".bias"]
	if len(offset) != classes || hasBias && len(own.Values) != classes {
		return errors.New("the run's weights are damaged: its head does not fit its classes")
	}

	bias := make([]float32, classes)
	copy(bias, own.Values)
	for class := range bias {
		sum := scale * (float64(bias[class]) + float64(offset[class]))
		if x.Biases != nil {
			sum += x.Biases[class]
		}
		bias[class] = float32(sum)
	}
	if hasBias || slices.ContainsFunc(bias, func(b float32) bool { return b != 0 }) {
		x.arrays[head+".bias"] = weights.Array{Shape: []int{classes}, Values: bias}
	}
	for _, name := range []string{head + ".weight", head + ".words"} {
		if _, has := x.arrays[name]; has {
			x.change(name, func(_ int, value float64) float64 { return scale * value })
		}
	}
	return nil
}

// moveBias is for a head that may have no bias in its library. The norm before it takes the shortest shift that
// the head's weights turn into that bias.
func (x *export) moveBias(head, norm string) error {
	bias, hasBias := x.arrays[head+".bias"]
	if !hasBias {
		return nil
	}
	delete(x.arrays, head+".bias")
	classes, width := len(bias.Values), len(x.arrays[norm+".bias"].Values)
	weight := x.arrays[head+".weight"].Values
	var shift mat.VecDense
	if classes > width || len(weight) != classes*width ||
		shift.SolveVec(mat.NewDense(classes, width, widened(weight)), mat.NewVecDense(classes, widened(bias.Values))) != nil {
		return usage.Errorf("the run adds a number to each of its %d logits, which Transformers' classifier of this "+
			"architecture cannot hold; a run with --freeze can be exported", classes)
	}
	x.change(norm+".bias", func(i int, value float64) float64 { return value + shift.AtVec(i) })
	return nil
}

// change replaces a tensor, and leaves the run's own as it is.
func (x *export) change(name string, to func(i int, value float64) float64) {
	array := x.arrays[name]
	array.Values = slices.Clone(array.Values)
	for i, value := range array.Values {
		array.Values[i] = float32(to(i, float64(value)))
	}
	x.arrays[name] = array
}

func widened(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, value := range values {
		wide[i] = float64(value)
	}
	return wide
}
