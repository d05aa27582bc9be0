package train

import (
	"context"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/floating"
)

// A net that lives elsewhere may rule a class out with a logit of −∞, and methods take finite logits
// only. They get the mean of the row's other logits less maskDepth. Such a class has no probability,
// and by the chain rule a soft target's share for it is spread evenly over the others.

// maskDepth leaves no probability in float32 at a temperature of up to 90.
const maskDepth = 1e4

func isMasked(logit float32) bool { return math.IsInf(float64(logit), -1) }

// openClasses counts the logits that are not masked, and sums them.
func openClasses(row []float32) (count, sum float32) {
	for _, logit := range row {
		if !isMasked(logit) {
			count++
			sum += logit
		}
	}
	return count, sum
}

// unmasked returns a row without −∞. One that masks every class becomes NaN.
func unmasked(row []float32) []float32 {
	if floating.AllFinite(row) {
		return row
	}
	count, sum := openClasses(row)
	finite := slices.Clone(row)
	for class, logit := range row {
		if isMasked(logit) {
			finite[class] = sum/count - maskDepth
		}
	}
	return finite
}

// unmaskedBatch leaves a row as it is if its own label is masked, since that loss is infinite.
func unmaskedBatch(logits []float32, labels []int) (finite []float32) {
	classes := len(logits) / len(labels)
	for i, label := range labels {
		row := logits[i*classes:][:classes]
		if !isMasked(row[label]) {
			row = unmasked(row)
		}
		finite = append(finite, row...)
	}
	return finite
}

// remask turns the gradient by unmasked logits into that by the given ones. It returns how much
// maskDepth has added to the loss.
func remask(gradient, logits []float32, classes int) (excess float64) {
	for start := 0; start < len(gradient); start += classes {
		row, slopes := logits[start:][:classes], gradient[start:][:classes]
		var moved float32
		for class, logit := range row {
			if isMasked(logit) {
				moved += slopes[class]
				slopes[class] = 0
			}
		}
		count, _ := openClasses(row)
		for class, logit := range row {
			if !isMasked(logit) {
				slopes[class] += moved / count
			}
		}
		excess -= float64(moved) * maskDepth
	}
	return excess
}

func unmaskedRows(rows [][]float32, err error) ([][]float32, error) {
	finite := make([][]float32, len(rows))
	for i, row := range rows {
		finite[i] = unmasked(row)
	}
	return finite, err
}

type maskingNet struct{ Scorer }

// Logits implements Scorer.
func (n maskingNet) Logits(ctx context.Context, rows []int) ([][]float32, error) {
	return unmaskedRows(n.Scorer.Logits(ctx, rows))
}

type maskingTeacher struct{ Teacher }

// Logits implements Teacher.
func (t maskingTeacher) Logits(ctx context.Context, rows []int) ([][]float32, error) {
	return unmaskedRows(t.Teacher.Logits(ctx, rows))
}
