package model_test

import (
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/engine/checknets"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

// blinded is a user's body, which changes the pixels before one of ours reads them.
type blinded struct{ model.Body }

func (b blinded) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	clear(batch.(*vision.Batch).Pixels)
	return b.Body.Features(t, batch)
}

func TestOwnBodyReadsPixelsAfterOneOfOurs(t *testing.T) {
	dev, err := tensor.Open("cpu", 1)
	testenv.Must(t, err)
	defer dev.Close()
	_, plan, err := checknets.Plan(t.Context(), "lenet", t.TempDir())
	testenv.Must(t, err)
	wrapped := *plan
	wrapped.Body = func(s nn.Scope) model.Body { return blinded{plan.Body(s)} }
	ours, err := plan.Build(dev, checknets.Classes, 1)
	testenv.Must(t, err)
	theirs, err := wrapped.Build(dev, checknets.Classes, 1)
	testenv.Must(t, err)

	batch := ours.NewBatch()
	seesImages := func(net *model.Net) bool {
		batch.Load([]int{0, 1}, data.View{})
		_, logits := net.Forward(dev.NewTape(tensor.Mode{}), batch)
		values := logits.Values()
		return values[0] != values[checknets.Classes]
	}
	for range 2 {
		if !seesImages(ours) || seesImages(theirs) {
			t.Fatal("the change to the pixels is lost, or outlives its batch")
		}
	}
}
