package model

import (
	"context"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/tensor"
)

// Logits evaluates the net on rows of its dataset. It stops early if the context ends.
func (n *Net) Logits(ctx context.Context, rows []int, batchSize int) ([][]float32, error) {
	return n.evaluate(ctx, rows, batchSize, func(_, logits *tensor.Tensor) *tensor.Tensor { return logits })
}

// Features is Logits for the features before the head.
func (n *Net) Features(ctx context.Context, rows []int, batchSize int) ([][]float32, error) {
	return n.evaluate(ctx, rows, batchSize, func(features, _ *tensor.Tensor) *tensor.Tensor { return features })
}

// A picker chooses among the results of Forward.
type picker func(features, logits *tensor.Tensor) *tensor.Tensor

// gathered is how many values evaluate collects on the device before it waits for them.
const gathered = 1 << 13

func (n *Net) evaluate(ctx context.Context, rows []int, batchSize int, pick picker) ([][]float32, error) {
	outputs := make([][]float32, 0, len(rows))
	batch := n.NewBatch()

	// A GPU would stand idle after each batch that is read. The CPU has nothing to wait for.
	limit := gathered
	if n.dev.Name() == "cpu" {
		limit = 0
	}
	kept := n.dev.NewTape(tensor.Mode{})
	defer kept.Release()
	var waiting []*tensor.Tensor
	values, done := 0, 0
	for part := range slices.Chunk(rows, batchSize) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		batch.Load(part, data.View{Share: n.dev.Share})
		t := n.NewTape(tensor.Mode{})
		output := pick(n.Forward(t, batch))
		values += output.Len()
		done += len(part)
		if values < limit && done < len(rows) {
			waiting = append(waiting, kept.Detach(output))
		} else {
			for _, x := range append(waiting, output) {
				outputs = slices.AppendSeq(outputs, slices.Chunk(x.Values(), x.Dim(-1)))
			}
			waiting, values = nil, 0
			kept.Release()
		}
		t.Release()
	}
	return outputs, nil
}
