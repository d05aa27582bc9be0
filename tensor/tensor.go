// Package tensor provides float32 tensors on a device, and a tape that differentiates the operations
// on them, in reverse (gradients) and forward (tangents).
//
// Tensors are row-major. Most operations treat the last dimension as columns and all others as rows.
// A wrong shape is a programmer's error and panics.
package tensor

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// Tensor is an array of float32 in a device's memory. One that an operation returned belongs to its
// tape, and is gone when the tape is released.
type Tensor struct {
	// Pace, unless 0, has any optimiser take plain gradient steps on a parameter, at so many times its rate
	// and without weight decay. Such a step visits only the rows of a table that were read.
	Pace float64

	k      device.Device
	buffer device.Buffer
	shape  []int
	few    [2]int // holds a short shape
	tape   *Tape
	learns bool // it is, or depends on, a parameter
	leaf   bool

	// flow is the tensor's gradient or tangent while a tape is walked. The next two are as in gradient.
	flow     device.Buffer
	flowRows device.Indices
	flowBags device.Sparse
	lastUse  int // index of the last step that reads it
}

func newTensor(k device.Device, shape []int) *Tensor {
	x := &Tensor{k: k, buffer: k.Alloc(count(shape))}
	x.shape = append(x.few[:0], shape...)
	return x
}

func count(shape []int) int {
	n := 1
	for _, size := range shape {
		if size < 1 {
			panic(fmt.Sprint("tensor: the shape ", slices.Clone(shape), " has no elements"))
		}
		n *= size
	}
	return n
}

// Shape returns the sizes of the dimensions.
func (x *Tensor) Shape() []int { return slices.Clone(x.shape) }

// Dim returns the size of dimension i, which counts from the end if negative.
func (x *Tensor) Dim(i int) int { return x.shape[(i+len(x.shape))%len(x.shape)] }

// Tape returns the tape that made the tensor, or nil for one that Device made.
func (x *Tensor) Tape() *Tape { return x.tape }

// Len returns the number of elements.
func (x *Tensor) Len() int { return count(x.shape) }

func (x *Tensor) cols() int { return x.Dim(-1) }
func (x *Tensor) rows() int { return x.Len() / x.cols() }

// withCols returns the shape of x with another last dimension.
func (x *Tensor) withCols(cols int) []int { return append(x.Shape()[:len(x.shape)-1], cols) }

// Values copies the elements to the host. It waits for the device.
func (x *Tensor) Values() []float32 {
	values := make([]float32, x.Len())
	x.Read(values)
	return values
}

// Read is Values into a slice of the tensor's length.
func (x *Tensor) Read(values []float32) {
	require(len(values) == x.Len(), "Read", x)
	x.k.Read(values, x.buffer)
}

// Set replaces the elements.
func (x *Tensor) Set(values []float32) {
	require(len(values) == x.Len(), "Set", x)
	x.k.Write(x.buffer, values)
}

// SetFrom replaces some elements, from offset on.
func (x *Tensor) SetFrom(offset int, values []float32) {
	part := newTensor(x.k, []int{len(values)})
	part.Set(values)
	x.CopyFrom(part, offset)
	part.Free()
}

// CopyFrom replaces the elements from offset on with those of src, without leaving the device.
func (x *Tensor) CopyFrom(src *Tensor, offset int) {
	require(offset >= 0 && offset+src.Len() <= x.Len(), "CopyFrom", x, src)
	x.k.Copy(device.Block{Buffer: x.buffer, Offset: offset}, device.Block{Buffer: src.buffer}, 1, src.Len(), false)
}

// Free releases a tensor that Device.Zeros or Device.Parameter returned.
func (x *Tensor) Free() { x.k.Free(x.buffer) }

// data and learning accept the nil that stands for an absent operand, such as a bias.
func (x *Tensor) data() device.Buffer {
	if x == nil {
		return nil
	}
	return x.buffer
}

func (x *Tensor) learning() bool { return x != nil && x.learns }

func require(ok bool, operation string, operands ...*Tensor) {
	if ok {
		return
	}
	var shapes [][]int
	for _, x := range operands {
		if x != nil {
			shapes = append(shapes, x.shape)
		}
	}
	panic(fmt.Sprintf("tensor: %s does not fit the shapes %v", operation, shapes))
}
