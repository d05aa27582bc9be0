package train_test

import (
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// keptBatches remembers the batches that it gives out.
type keptBatches struct {
	data.Inputs
	batches []*vision.Batch
}

func (k *keptBatches) NewBatch() data.Batch {
	batch := k.Inputs.NewBatch().(*vision.Batch)
	k.batches = append(k.batches, batch)
	return batch
}

func TestTrainingLeavesImagesToTheDevice(t *testing.T) {
	job := testnet.Job(t, "lenet", base{}, 1, data.Setting{})
	inputs := &keptBatches{Inputs: job.Plan.Inputs}
	job.Plan.Inputs = inputs
	testnet.Fit(t, job)
	if len(inputs.batches) < 2 {
		t.Fatalf("%d batches served training and validation", len(inputs.batches))
	}
	for i, batch := range inputs.batches {
		batch.Load([]int{0}, data.View{})
		if len(batch.Pixels) > 0 {
			t.Errorf("batch %d is cropped on the host", i)
		}
	}
}
