// Package weights holds named arrays on the host, and reads and writes them as safetensors.
package weights

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"unsafe"

	"github.com/nlpodyssey/safetensors"

	"github.com/curbench-go/curbench/tensor"
)

// Array is one tensor's values.
type Array struct {
	Shape  []int
	Values []float32
}

// File is the content of a safetensors file.
type File struct {
	Arrays   map[string]Array
	Metadata map[string]string
}

// Bytes returns the memory of values. It is little-endian on every platform that we build for.
func Bytes(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// Write encodes the file. Equal files give equal bytes.
func (f *File) Write(w io.Writer) error {
	views := map[string]safetensors.TensorView{}
	for name, array := range f.Arrays {
		shape := make([]uint64, len(array.Shape))
		for i, size := range array.Shape {
			shape[i] = uint64(size)
		}
		view, err := safetensors.NewTensorView(safetensors.F32, shape, Bytes(array.Values))
		if err != nil {
			return err
		}
		views[name] = view
	}
	metadata := map[string]string{"format": "pt"}
	maps.Copy(metadata, f.Metadata)
	return safetensors.SerializeToWriter(views, metadata, w)
}

// Capture copies a tensor into the file.
func (f *File) Capture(name string, x *tensor.Tensor) {
	values := slices.Grow(f.Arrays[name].Values[:0], x.Len())[:x.Len()]
	x.Read(values)
	if f.Arrays == nil {
		f.Arrays = map[string]Array{}
	}
	f.Arrays[name] = Array{x.Shape(), values}
}

// Restore copies an array into a tensor of the same shape.
func (f *File) Restore(name string, x *tensor.Tensor) error {
	array, ok := f.Arrays[name]
	if err := checkShape(name, ok, array.Shape, x); err != nil {
		return err
	}
	x.Set(array.Values)
	return nil
}

func checkShape(name string, found bool, shape []int, x *tensor.Tensor) error {
	if !found {
		return fmt.Errorf("it has no float32 tensor %q", name)
	}
	if !slices.Equal(shape, x.Shape()) {
		return fmt.Errorf("its tensor %q has the shape %v, not %v", name, shape, x.Shape())
	}
	return nil
}
