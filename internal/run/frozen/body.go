// Package frozen trains a head on the features of a pretrained net, which are computed once and kept
// on disk.
package frozen

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// Body is a pretrained net, fitted to some examples. Several runs may share it.
type Body struct {
	Plan *model.Plan
	// Examples is what the net reads of the dataset.
	Examples data.Examples
	// Identity changes with the net's files and its revision.
	Identity string
	// BearsIntegers makes int8 its default precision.
	BearsIntegers bool

	dataset *data.Dataset

	mutex    sync.Mutex
	key      string // under which the features were stored
	features [][]float32
}

// NewBody takes a plan that was made for the dataset with Task.Frozen.
func NewBody(plan *model.Plan, dataset *data.Dataset, identity string) *Body {
	b := &Body{Plan: plan, Examples: dataset.Examples, Identity: identity, dataset: dataset}
	if texts, ok := dataset.Examples.(*text.Set); ok {
		b.Examples = texts.WithoutOthers() // so that other columns do not change where the features are kept
	}
	return b
}

// Work says how features are computed.
type Work struct {
	Device *tensor.Device
	// Precision is that to which the device is set, or empty for the body's default.
	Precision string
	// Cache is the folder of all features. If it is empty, none are kept.
	Cache string
	Log   func(format string, args ...any)
	// Progress may be nil.
	Progress func(task string, done, total int64)
}

// Width returns how many features an example has.
func (b *Body) Width() int { return b.Plan.Head.Inputs }

// Precision returns that in which the work computes the features.
func (b *Body) Precision(work Work) string {
	if work.Precision == "" && b.BearsIntegers && work.Device.HasIntegers() {
		return "int8"
	}
	return cmp.Or(work.Precision, "fp32")
}

// build returns the net, in the work's precision.
func (b *Body) build(work Work) (*model.Net, error) {
	integers := b.Precision(work) == "int8"
	if integers && !b.Plan.FitsIntegers {
		return nil, usage.Errorf("int8 is for DINOv2, BERT and its kin, with GELU, widths that are " +
			"multiples of 128, and heads that are multiples of 32; use fp32")
	}
	net, err := b.Plan.Build(work.Device, 2, 0)
	if integers && err == nil {
		net.ToIntegers()
	}
	return net, err
}

// Features returns those of each example. The caller must not change them.
func (b *Body) Features(ctx context.Context, work Work) ([][]float32, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	x := &extraction{Body: b, Work: work, shelf: newShelf(b, work)}
	if b.key == x.shelf.key {
		return b.features, nil
	}
	defer x.close()
	var features [][]float32
	for rows := range slices.Chunk(data.Span(0, b.Examples.Len()), rowsInPart) {
		part, err := x.part(ctx, rows)
		if err != nil {
			return nil, err
		}
		features = append(features, part...)
	}
	b.key = x.shelf.key
	b.features = features
	return features, nil
}

// Describe returns the Features for a judge, beside the columns that the net does not read, and with the
// warnings about how it reads the data. The columns are scaled on the given rows.
func (b *Body) Describe(ctx context.Context, work Work, train []int) (describe.Features, error) {
	vectors, err := b.Features(ctx, work)
	if err != nil {
		return describe.Features{}, err
	}
	features := describe.Vectors("the pretrained net's features", vectors)
	if texts, ok := b.dataset.Examples.(*text.Set); ok {
		features = texts.BesideOthers(features, train)
	}
	features.Warnings = b.Plan.Warnings
	return features, nil
}

// extraction is one call of Features.
type extraction struct {
	*Body
	Work
	shelf *shelf
	net   *model.Net // nil until a part is missing
}

func (x *extraction) close() {
	x.shelf.unlock()
	if x.net != nil {
		x.net.Free()
	}
}

// part returns the stored features of some rows, or else computes and stores them.
func (x *extraction) part(ctx context.Context, rows []int) (features [][]float32, err error) {
	features = x.shelf.read(rows)
	if features == nil && x.net == nil {
		if err := x.shelf.lock(ctx); err != nil {
			return nil, err
		}
		features = x.shelf.read(rows) // perhaps from the process that held the lock
	}
	if features != nil {
		return features, nil
	}
	if features, err = x.compute(ctx, rows); err != nil {
		return nil, err
	}
	x.shelf.write(rows, features)
	return features, nil
}

func (x *extraction) compute(ctx context.Context, rows []int) (features [][]float32, err error) {
	total := x.Examples.Len()
	if x.net == nil {
		x.shelf.announce(total - rows[0])
		if x.net, err = x.build(x.Work); err != nil {
			return nil, err
		}
	}
	size := x.batchSize()
	for batch := range slices.Chunk(rows, size) {
		some, err := x.net.Features(ctx, batch, size)
		if err != nil {
			return nil, err
		}
		features = append(features, some...)
		if x.Progress != nil {
			x.Progress("computing features", int64(rows[0]+len(features)), int64(total))
		}
	}
	return features, nil
}

// batchSize keeps a layer's values in the processor's cache, or a GPU busy. It is not the run's, so
// that all runs get the same bits.
func (x *extraction) batchSize() int {
	switch {
	case x.Examples.Domain() == data.Vision:
		return 64 // these nets cut it further where that pays
	case x.Device.Name() != "cpu":
		return 128
	}
	return 16
}
