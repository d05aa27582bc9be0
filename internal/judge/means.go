package judge

import (
	"context"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/tensor"
)

// NearestMeans scores each example x by −‖x − μ‖²/2, for each class's mean μ without that example. It
// is a poor classifier. But wrong labels hardly move a mean, so it knows better than a regression which
// classes are out of the question.
func (t Task) NearestMeans(ctx context.Context, dev *tensor.Device) ([][]float32, error) {
	width := t.Features.Width
	headroom.Require(4*int64(t.Classes)*int64(len(t.Rows)+4*width), 0)
	means, sizes := t.means()
	constants := dev.NewTape(tensor.Mode{})
	defer constants.Release()
	var halves []float32
	for mean := range slices.Chunk(means, width) {
		halves = append(halves, float32(-describe.SquaredLength(mean)/2))
	}
	weights, biases := constants.Constant(means, t.Classes, width), constants.Constant(halves, t.Classes)

	var scores [][]float32
	for rows := range slices.Chunk(t.Rows, chunk) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		values := t.Features.Load(rows)
		tape := dev.NewTape(tensor.Mode{})
		for i, row := range rowsOf(tape.Linear(tape.Constant(values, len(rows), width), weights, biases)) {
			half := float32(describe.SquaredLength(values[i*width:][:width]) / 2)
			for class := range row {
				row[class] -= half
			}
			leaveOut(row, t.Labels[len(scores)], sizes)
			scores = append(scores, row)
		}
		tape.Release()
	}
	return scores, nil
}

// means returns one class's after another, and how many examples each has.
func (t Task) means() (means []float32, sizes []int) {
	width := t.Features.Width
	sums, sizes := make([]float64, t.Classes*width), make([]int, t.Classes)
	for first := 0; first < len(t.Rows); first += chunk {
		values := t.Features.Load(t.Rows[first:min(first+chunk, len(t.Rows))])
		for i := range len(values) / width {
			label := t.Labels[first+i]
			sizes[label]++
			for j, value := range values[i*width:][:width] {
				sums[label*width+j] += float64(value)
			}
		}
	}
	for i := range sums {
		sums[i] /= float64(max(sizes[i/width], 1))
	}
	return convert[float32](sums), sizes
}

// leaveOut takes an example out of its class's mean, which moves that away by the factor n/(n − 1). A
// class without other examples gets the lowest score.
func leaveOut(scores []float32, label int, sizes []int) {
	if n := float64(sizes[label]); n > 1 {
		scores[label] *= float32(n * n / ((n - 1) * (n - 1)))
	}
	lowest := slices.Min(scores)
	for class, size := range sizes {
		if size == 0 || size == 1 && class == label {
			scores[class] = lowest
		}
	}
}
