package train

import (
	"context"
	"errors"
	"math"
	"slices"
)

// Teacher is a trained net. Logits scores rows of the dataset.
type Teacher interface {
	Logits(ctx context.Context, rows []int) ([][]float32, error)
}

// Logits scores all examples with the current net, in evaluation mode and without augmentation.
func (r *Run) Logits() [][]float32 {
	return r.checked(r.net.Logits(r.patient, r.job.Split.Train, r.job.BatchSize))
}

// Features is Logits for the features before the head.
func (r *Run) Features() [][]float32 {
	return r.checked(r.net.Features(r.patient, r.job.Split.Train, r.job.BatchSize))
}

// TeacherLogits is Logits by the teacher of a Student.
func (r *Run) TeacherLogits() [][]float32 {
	if r.job.Teacher == nil {
		panic(abort{errors.New("the method asks for a teacher's logits, and names no teacher")})
	}
	return r.checked(r.job.Teacher.Logits(r.patient, r.job.Split.Train))
}

// Losses returns each example's cross-entropy, from Logits.
func (r *Run) Losses() []float64 { return CrossEntropy(r.Logits(), r.job.Split.TrainLabels) }

// LastLosses returns each example's loss when it was last trained on, or 0. It costs no pass.
func (r *Run) LastLosses() []float64 {
	losses := make([]float64, r.Size())
	for id, e := range r.state.Examples {
		losses[id] = float64(e.Loss)
	}
	return losses
}

// CrossEntropy returns −log softmax(logits)[label] for each example.
func CrossEntropy(logits [][]float32, labels []int) []float64 {
	losses := make([]float64, len(labels))
	for i, row := range logits {
		// The largest term is kept out of the sum, so that tiny losses do not all round to 0.
		top := slices.Index(row, slices.Max(row))
		rest := 0.0
		for j, logit := range row {
			if j != top {
				rest += math.Exp(float64(logit) - float64(row[top]))
			}
		}
		losses[i] = float64(row[top]) - float64(row[labels[i]]) + math.Log1p(rest)
	}
	return losses
}
