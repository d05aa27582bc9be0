package trained

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// drawn returns logits, and labels with the probabilities that a calibration gives them.
func drawn(n int, truth Calibration) (logits [][]float32, labels []int) {
	stream := rand.New(rand.NewPCG(1, 2))
	for range n {
		row := make([]float32, len(truth.Biases))
		for class := range row {
			row[class] = 3 * float32(stream.NormFloat64())
		}
		_, p := truth.Answer(row)
		logits = append(logits, row)
		labels = append(labels, int(distuv.NewCategorical(p, stream).Rand()))
	}
	return logits, labels
}

func TestCalibrateFindsTheScaleAndTheBiases(t *testing.T) {
	logits, labels := drawn(20_000, Calibration{Scale: 0.5, Biases: []float64{1, 0, -1}})
	if c := Calibrate(logits, labels, nil, false); math.Abs(c.Scale-0.5) > 0.02 || math.Abs(c.Biases[0]-c.Biases[2]-2) > 0.1 {
		t.Errorf("it finds %+v", c)
	}
}

func TestWithoutBiasesTheClassIsTheLikeliest(t *testing.T) {
	logits, labels := drawn(500, Calibration{Scale: 2, Biases: make([]float64, 3)})
	c := Calibrate(logits, labels, nil, true)
	if c.Biased() || c.Scale < 1.5 {
		t.Errorf("it finds %+v", c)
	}
	for _, row := range logits {
		if class, p := c.Answer(row); p[class] != slices.Max(p) {
			t.Fatalf("it names %d, with %v", class, p)
		}
	}
}

func TestWrongLabelsCannotMakeACorrectedNetLessSure(t *testing.T) {
	logits, labels := drawn(2000, Calibration{Scale: 0.3, Biases: []float64{2, 0, 0}})
	if c := Sharpen(logits, labels); c.Scale != 1 || c.Biased() {
		t.Errorf("it finds %+v", c)
	}
	logits, labels = drawn(2000, Calibration{Scale: 2, Biases: make([]float64, 3)})
	if c := Sharpen(logits, labels); math.Abs(c.Scale-2) > 0.3 {
		t.Errorf("it finds %+v", c)
	}
}

func TestOneExampleMovesLittleButTheOffset(t *testing.T) {
	c := Calibrate([][]float32{{4, 3}}, []int{0}, []float32{0, 3}, false)
	if math.Abs(c.Scale-1) > 0.1 || math.Abs(c.Biases[0]-c.Biases[1]-3) > 0.2 {
		t.Errorf("it finds %+v", c)
	}
}
