package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// visionPlanner gives body the images' scale: 1 for a side of 32 pixels, and 2 for one of 64.
func visionPlanner(features int, body func(s nn.Scope, scale int) Body) func(context.Context, Task) (*Plan, error) {
	return func(_ context.Context, task Task) (*Plan, error) {
		set, err := examplesOf[*vision.Set](task)
		if err != nil {
			return nil, err
		}
		if set.Pretrained != nil {
			return nil, errors.New("the images were read for a pretrained net, and this is not one")
		}
		if set.Side != 32 && set.Side != 64 {
			return nil, fmt.Errorf("the net reads images with a side of 32 or 64 pixels, not %d", set.Side)
		}
		return &Plan{
			Inputs:       set,
			Body:         func(s nn.Scope) Body { return body(s, set.Side/32) },
			Head:         Head{Name: "head", Inputs: features},
			Recipe:       paperRecipe(protocol.Vision, optim.Config{Kind: optim.Adam}),
			Architecture: set,
		}, nil
	}
}

func images(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	return batch.(*vision.Batch).Tensor(t)
}

// NewBatch returns a batch that only a net's Forward may read. Its images are then cropped and
// flipped on the GPU, if the net is on one.
func (n *Net) NewBatch() data.Batch {
	batch := n.plan.Inputs.NewBatch()
	if images, ok := batch.(*vision.Batch); ok {
		images.SetLazy(true)
	}
	return batch
}

// present fills in the Pixels of a batch of images for any body but these. That may read them, even
// if it wraps one of these.
func present(batch data.Batch, body Body) {
	switch body.(type) {
	case *leNet, *resNet, *viT:
		return
	}
	if images, ok := batch.(*vision.Batch); ok {
		images.SetLazy(false)
	}
}
