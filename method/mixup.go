package method

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "mixup",
		Summary:  "mixup: trains on blends of two images, and of their labels",
		Kind:     Reweighting,
		Baseline: true,
		Domain:   data.Vision,
		Needs:    []Need{NeedsImages},
		Revision: 1,
		New:      func() any { return &mixup{Alpha: 1} },
	})
}

// mixup blends example i of a batch with example π(i), as λ to 1 − λ (Zhang et al., ICLR 2018).
type mixup struct {
	Alpha float64 `param:"alpha" range:"[0.01,100]" help:"the blend is drawn from Beta(alpha, alpha); near 0 it is mostly one image"`
}

// draw returns the step's λ and π, which are the same for the images and for the labels.
func (m *mixup) draw(run *train.Run, size int) (lambda float64, partners []int) {
	stream := run.Rand("mix", run.Steps())
	lambda = distuv.Beta{Alpha: m.Alpha, Beta: m.Alpha}.Quantile(stream.Float64())
	return lambda, stream.Perm(size)
}

func (m *mixup) Transform(run *train.Run) data.ImageTransform {
	return data.ImageTransform{Batch: func(images [][]float32) {
		lambda, partners := m.draw(run, len(images))
		blend(images, float32(lambda), partners)
	}}
}

func (m *mixup) Targets(step *train.Step) *tensor.Tensor {
	targets := make([]float32, step.Logits.Len())
	rows := slices.Collect(slices.Chunk(targets, step.Run.Classes()))
	for i, label := range step.Labels {
		rows[i][label] = 1
	}
	lambda, partners := m.draw(step.Run, len(rows))
	blend(rows, float32(lambda), partners)
	return step.Tape.Constant(targets, step.Logits.Shape()...)
}

// blend sets xᵢ to λxᵢ + (1 − λ)x_π(i), for all i at once.
func blend(x [][]float32, lambda float32, partners []int) {
	before := slices.Concat(x...)
	for i, row := range x {
		other := before[partners[i]*len(row):]
		for j := range row {
			row[j] = lambda*row[j] + (1-lambda)*other[j]
		}
	}
}
