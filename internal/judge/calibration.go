package judge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/engine/headroom"
)

const (
	// tolerance is how far a calibration's log-likelihood may lie below the best, about as for a 95%
	// interval.
	tolerance = 2
	// prior is how many imagined examples draw each class toward uniform noise at the common rate.
	prior  = 100
	rounds = 20 // of expectation-maximisation at each sharpness
)

// Undecided is how far the bold and the cautious share of wrong labels may lie apart before the judge
// is said to be unable to tell.
const Undecided = 0.1

// Calibration explains labels by scores that never saw them. An example's true class is drawn from
// softmax(Sharpness·scores), and its label from that class's row of Transition.
type Calibration struct {
	Sharpness  float64
	Transition [][]float64
	// Wrong is the share of the labels that it takes to be wrong.
	Wrong float64

	likelihood float64 // its logarithm
}

// Calibrate returns the boldest and the most cautious calibration that fit the labels about as well
// as the best. The bold one puts disagreements down to wrong labels, and the cautious one to the judge.
// The two lie far apart only if the judge is little better than chance.
func Calibrate(scores [][]float32, labels []int) (bold, cautious Calibration) {
	classes := len(scores[0])
	headroom.Require(4*int64(len(scores))*int64(classes)+8*4*int64(classes)*int64(classes), 0)
	spread := spreadOf(scores)
	p, scratch := make([]float32, len(scores)*classes), make([]float64, classes)

	var fits []Calibration
	best := math.Inf(-1)
	fit := Calibration{Transition: uniformNoise(classes, 0.5-0.5/float64(classes))}
	for power := 6.0; power >= -4; power -= 0.5 {
		fit.Sharpness = math.Exp2(power) / spread
		for i, row := range scores {
			for class, value := range fit.priorInto(scratch, row) {
				p[i*classes+class] = float32(max(value, 1e-12))
			}
		}
		for round := range rounds {
			fit.improve(p, labels, round == rounds-1)
		}
		best = max(best, fit.likelihood)
		fits = slices.DeleteFunc(append(fits, fit), func(c Calibration) bool {
			return c.likelihood < best-tolerance
		})
	}
	return fits[0], fits[len(fits)-1]
}

// spreadOf returns the root mean square distance of the rows from those that favour no class.
func spreadOf(scores [][]float32) float64 {
	sum := 0.0
	for _, row := range scores {
		mean := 0.0
		for _, score := range row {
			mean += float64(score) / float64(len(row))
		}
		for _, score := range row {
			sum += (float64(score) - mean) * (float64(score) - mean)
		}
	}
	return max(math.Sqrt(sum/float64(len(scores))), 1e-6)
}

func uniformNoise(classes int, wrong float64) [][]float64 {
	transition := make([][]float64, classes)
	for class := range transition {
		transition[class] = slices.Repeat([]float64{wrong / float64(classes-1)}, classes)
		transition[class][class] = 1 - wrong
	}
	return transition
}

// improve takes one step of expectation-maximisation, given the rows of Prior one after another. The
// likelihood is that before the step, and 0 unless it is wanted.
func (c *Calibration) improve(p []float32, labels []int, wantsLikelihood bool) {
	classes := len(c.Transition)
	// Both are by label and then true class, as the loop reads them.
	chances, counts := make([]float64, classes*classes), make([]float64, classes*classes)
	for class, row := range c.Transition {
		for label, chance := range row {
			chances[label*classes+class] = chance
		}
	}
	c.likelihood = 0
	for i, label := range labels {
		row := p[i*classes:][:classes]
		sum := weightedSum(row, chances[label*classes:])
		if wantsLikelihood {
			c.likelihood += math.Log(sum)
		}
		addScaled(counts[label*classes:][:classes], 1/sum, row)
	}
	floats.Mul(counts, chances)

	right := 0.0
	for class := range classes {
		right += counts[class*classes+class]
	}
	c.Wrong = min(max(1-right/float64(len(labels)), 1e-9), 1-1e-9)
	c.Transition = uniformNoise(classes, c.Wrong)
	for class, row := range c.Transition {
		for label := range row {
			row[label] = prior*row[label] + counts[label*classes+class]
		}
		floats.Scale(1/floats.Sum(row), row)
	}
}

func weightedSum(values []float32, weights []float64) float64 {
	weights = weights[:len(values)]
	var even, odd float64 // one sum would wait for each addition
	for j := 1; j < len(values); j += 2 {
		even += float64(values[j-1]) * weights[j-1]
		odd += float64(values[j]) * weights[j]
	}
	if last := len(values) - 1; last%2 == 0 {
		even += float64(values[last]) * weights[last]
	}
	return even + odd
}

// Prior returns the probability of each true class, from an example's scores alone.
func (c Calibration) Prior(scores []float32) []float64 {
	return c.priorInto(make([]float64, len(scores)), scores)
}

func (c Calibration) priorInto(p []float64, scores []float32) []float64 {
	top := slices.Max(scores)
	for class, score := range scores {
		p[class] = math.Exp(c.Sharpness * float64(score-top))
	}
	floats.Scale(1/floats.Sum(p), p)
	return p
}

// joint is Bayes' rule but for its divisor: the probability of each true class together with the label.
func (c Calibration) joint(scores []float32, label int) []float64 {
	joint := c.Prior(scores)
	for class := range joint {
		joint[class] *= c.Transition[class][label]
	}
	return joint
}

// lostClasses finds those that would keep hardly any of their examples. Such a class is too rare, or too
// hard, for the judge to tell.
func lostClasses(labels []int, keeps []bool, classes int) []bool {
	const leastKept = 0.05
	sizes, kept := make([]float64, classes), make([]float64, classes)
	for i, label := range labels {
		sizes[label]++
		if keeps[i] {
			kept[label]++
		}
	}
	lost := make([]bool, classes)
	for class, size := range sizes {
		lost[class] = kept[class] < leastKept*size
	}
	return lost
}

// Posterior returns, for each example, the probability of each true class once its label is known.
// A class that would be lost keeps all its examples.
func (c Calibration) Posterior(scores [][]float32, labels []int) [][]float32 {
	classes := len(c.Transition)
	headroom.Require(4*int64(len(scores))*int64(classes), 0)
	posterior := make([][]float32, len(scores))
	keeps := make([]bool, len(labels))
	for i, label := range labels {
		joint := c.joint(scores[i], label)
		sum := floats.Sum(joint)
		posterior[i] = make([]float32, classes)
		for class, value := range joint {
			if value > 1e-9*sum { // less would only slow a training down, with denormal numbers
				posterior[i][class] = float32(value / sum)
			}
		}
		keeps[i] = floats.MaxIdx(joint) == label
	}
	lost := lostClasses(labels, keeps, classes)
	for i, label := range labels {
		if lost[label] {
			clear(posterior[i])
			posterior[i][label] = 1
		}
	}
	return posterior
}
