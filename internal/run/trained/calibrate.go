package trained

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
)

// These are the standard deviations of the priors, which keep a few examples from moving the probabilities far.
const (
	scaleSpread = 0.5 // of the scale's logarithm
	biasSpread  = 1.0
)

// Calibrate finds the likeliest scale and biases, from the logits of some held-out examples. The offset, which may
// be nil, is what a method has added to them: the biases start by taking it out.
//
// With agree, it leaves the biases out, so that the predicted class is the likeliest.
func Calibrate(logits [][]float32, labels []int, offset []float32, agree bool) Calibration {
	if agree {
		return fitCalibration(logits, labels, nil, 0)
	}
	return fitCalibration(logits, labels, offset, len(logits[0]))
}

// Sharpen is Calibrate for labels with mistakes that the net has unlearnt. They would bring those back through the
// biases, and by making it less sure. So it can only become surer.
func Sharpen(logits [][]float32, labels []int) Calibration {
	c := fitCalibration(logits, labels, nil, 0)
	c.Scale = max(c.Scale, 1)
	return c
}

// fitCalibration has as many biases free as there are classes, or none.
func fitCalibration(logits [][]float32, labels []int, offset []float32, free int) Calibration {
	c := Uncalibrated(len(logits[0]))
	c.Examples = len(labels)
	p := make([]float64, len(c.Biases))
	shift := make([]float64, len(c.Biases))
	for class, value := range offset {
		shift[class] = float64(value)
	}
	// x is ln Scale, and then the biases of the logits without the offset.
	minimise(1+free, func(x, gradient []float64) float64 {
		c.Scale = math.Exp(x[0])
		floats.AddScaledTo(c.Biases[:free], x[1:], -c.Scale, shift[:free])
		loss := prior(x[:1], gradient[:1], scaleSpread) + prior(x[1:], gradient[1:], biasSpread)
		for i, label := range labels {
			loss += c.fill(p, logits[i]) - c.Scale*float64(logits[i][label]) - c.Biases[label]
			p[label]--
			floats.Add(gradient[1:], p[:free])
			for class, logit := range logits[i] {
				gradient[0] += p[class] * c.Scale * (float64(logit) - shift[class])
			}
		}
		return loss
	})
	return c
}

// Biased reports whether the likeliest class can differ from the predicted one.
func (c Calibration) Biased() bool { return floats.Norm(c.Biases, 1) > 0 }

// Carry moves the calibration to a net that was trained for longer, and whose logits have grown with that. It takes
// both nets' logits of the same examples.
func (c Calibration) Carry(from, to [][]float32) Calibration {
	if before, after := spread(from), spread(to); before > 0 && after > 0 {
		c.Scale *= before / after
	}
	return c
}

// spread is the root of the sum of each row's variance.
func spread(logits [][]float32) float64 {
	sum := 0.0
	row := make([]float64, len(logits[0]))
	for _, values := range logits {
		for class, value := range values {
			row[class] = float64(value)
		}
		sum += stat.Variance(row, nil)
	}
	return math.Sqrt(sum)
}

// MatchShares moves the biases until each class's mean probability over some examples is its share of their labels.
// The net may have trained on them. They tell much more than the few that are held out, of which the rare classes
// have a handful.
func (c Calibration) MatchShares(logits [][]float32, labels []int) Calibration {
	p := make([]float64, len(c.Biases))
	wanted := make([]float64, len(p))
	for _, label := range labels {
		wanted[label]++
	}
	start := c.Biases
	c.Biases = slices.Clone(start)
	minimise(len(p), func(x, gradient []float64) float64 {
		floats.AddTo(c.Biases, start, x)
		loss := prior(x, gradient, biasSpread) - floats.Dot(wanted, x)
		floats.Sub(gradient, wanted)
		for _, row := range logits {
			loss += c.fill(p, row)
			floats.Add(gradient, p)
		}
		return loss
	})
	return c
}

// prior is the penalty of a normal distribution around 0. It overwrites the gradient.
func prior(x, gradient []float64, deviation float64) float64 {
	floats.ScaleTo(gradient, 1/(deviation*deviation), x)
	return floats.Dot(gradient, x) / 2
}

// minimise starts from 0. Its last call of the function is at the least value.
func minimise(size int, function func(x, gradient []float64) float64) {
	gradient := make([]float64, size)
	problem := optimize.Problem{
		Func: func(x []float64) float64 { return function(x, gradient) },
		// The optimiser asks for the gradient only where it has just asked for the value.
		Grad: func(to, _ []float64) { copy(to, gradient) },
	}
	settings := &optimize.Settings{GradientThreshold: 1e-3, MajorIterations: 100}
	x := make([]float64, size)
	// A line search that fails on rounding still leaves the best point.
	if result, _ := optimize.Minimize(problem, x, settings, &optimize.LBFGS{}); result != nil && result.F < function(x, gradient) {
		x = result.X
	}
	function(x, gradient)
}
