package trained

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// These are the standard deviations of the priors, which keep a few examples from moving the probabilities far.
const (
	scaleSpread = 0.5 // of the scale's logarithm
	biasSpread  = 1.0
)

// Calibrate finds the likeliest scale and biases, from the logits of some held-out examples. The offset, which may
// be nil, is what a method has added to them: the biases start by taking it out.
//
// With agree, it leaves the biases out unless the labels clearly call for them (by the Bayesian information
// criterion), so that the predicted class is the likeliest.
func Calibrate(logits [][]float32, labels []int, offset []float32, agree bool) Calibration {
	classes := len(logits[0])
	biased, loss := fitCalibration(logits, labels, offset, classes)
	if !agree {
		return biased
	}
	plain, plainLoss := fitCalibration(logits, labels, nil, 0)
	if plainLoss-loss > float64(classes-1)/2*math.Log(float64(len(labels)))+clearly {
		return biased
	}
	return plain
}

// clearly is a Bayes factor of 20, as a logarithm.
const clearly = 3

// fitCalibration has as many biases free as there are classes, or none. It also returns the negative logarithm of
// the posterior.
func fitCalibration(logits [][]float32, labels []int, offset []float32, free int) (Calibration, float64) {
	c := Uncalibrated(len(logits[0]))
	c.Examples = len(labels)
	p := make([]float64, len(c.Biases))
	shift := make([]float64, len(c.Biases))
	for class, value := range offset {
		shift[class] = float64(value)
	}
	// x is ln Scale, and then the biases of the logits without the offset.
	least := minimise(1+free, func(x, gradient []float64) float64 {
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
	return c, least
}

// Biased reports whether the likeliest class can differ from the predicted one.
func (c Calibration) Biased() bool { return floats.Norm(c.Biases, 1) > 0 }

// Carry moves the biases to another net, whose own differ by the chance of its last steps. They become those that
// give some examples the same mean probabilities under both. It takes each net's logits of them, and no label.
func (c Calibration) Carry(from, to [][]float32) Calibration {
	p := make([]float64, len(c.Biases))
	wanted := make([]float64, len(p))
	for _, logits := range from {
		c.fill(p, logits)
		floats.Add(wanted, p)
	}
	start := c.Biases
	c.Biases = slices.Clone(start)
	minimise(len(p), func(x, gradient []float64) float64 {
		floats.AddTo(c.Biases, start, x)
		loss := prior(x, gradient, biasSpread) - floats.Dot(wanted, x)
		floats.Sub(gradient, wanted)
		for _, logits := range to {
			loss += c.fill(p, logits)
			floats.Add(gradient, p)
		}
		return loss
	})
	return c
}

// prior is the penalty of a normal distribution around 0. It overwrites the gradient.
func prior(x, gradient []float64, spread float64) float64 {
	floats.ScaleTo(gradient, 1/(spread*spread), x)
	return floats.Dot(gradient, x) / 2
}

// minimise starts from 0, and returns the least value. Its last call of the function is at that point.
func minimise(size int, function func(x, gradient []float64) float64) float64 {
	gradient := make([]float64, size)
	problem := optimize.Problem{
		Func: func(x []float64) float64 { return function(x, gradient) },
		Grad: func(out, x []float64) { function(x, out) },
	}
	settings := &optimize.Settings{GradientThreshold: 1e-3, MajorIterations: 100}
	x := make([]float64, size)
	// A line search that fails on rounding still leaves the best point.
	if result, _ := optimize.Minimize(problem, x, settings, &optimize.LBFGS{}); result != nil && result.F < function(x, gradient) {
		x = result.X
	}
	return function(x, gradient)
}
