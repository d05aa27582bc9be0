package trained

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
)

// Calibration turns a net's logits z, with any offset of its method, into the probabilities softmax(Scale·z + Biases).
// It is calibration.json.
type Calibration struct {
	Format int `json:"format"`
	// Scale is above 0, and Biases has one for each class.
	Scale  float64   `json:"scale"`
	Biases []float64 `json:"biases"`
	// Examples counts the held-out ones that it was fitted on.
	Examples int `json:"examples"`
}

// Uncalibrated leaves the logits as they are.
func Uncalibrated(classes int) Calibration {
	return Calibration{Format: store.Format, Scale: 1, Biases: make([]float64, classes)}
}

// ReadCalibration returns Uncalibrated for a run that has none.
func ReadCalibration(run *store.Opened, classes int) (c Calibration, err error) {
	if !run.Has(store.Calibration) {
		return Uncalibrated(classes), run.Verify(store.Calibration) // it may have been lost
	}
	if err := run.ReadJSON(store.Calibration, &c); err != nil {
		return c, err
	}
	if c.Scale <= 0 || len(c.Biases) != classes {
		return c, run.Damaged(store.Calibration, "it does not have a scale above 0 and a bias for each class")
	}
	return c, nil
}

// Answer returns an example's class and the probability of each. The class is that of the largest logit, which
// the run's scores are about. It is the likeliest too, unless there are Biases.
func (c Calibration) Answer(logits []float32) (class int, probabilities []float64) {
	probabilities = make([]float64, len(logits))
	c.fill(probabilities, logits)
	return metric.Predict(logits), probabilities
}

// apply returns the logits whose softmax is the probabilities.
func (c Calibration) apply(logits [][]float32) [][]float32 {
	calibrated := make([][]float32, len(logits))
	for i, row := range logits {
		for class, logit := range row {
			calibrated[i] = append(calibrated[i], float32(c.Scale*float64(logit)+c.Biases[class]))
		}
	}
	return calibrated
}

// fill writes an example's probabilities, and returns the logarithm of what it has divided by.
func (c Calibration) fill(p []float64, logits []float32) float64 {
	for class, logit := range logits {
		p[class] = c.Scale*float64(logit) + c.Biases[class]
	}
	top := floats.Max(p)
	for class := range p {
		p[class] = math.Exp(p[class] - top)
	}
	sum := floats.Sum(p)
	floats.Scale(1/sum, p)
	return top + math.Log(sum)
}
