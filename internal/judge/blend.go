package judge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/curbench-go/curbench/internal/maths/lists"
)

// blendOf returns the weighted sum of several judges' scores that explains the labels best, if the true
// class is drawn from its softmax and some share of the labels at random.
//
// No weight is negative. A score that leaves an example out leans a little away from its label, and
// turned round it would give the label away.
func blendOf(judges [][][]float32, labels []int) [][]float32 {
	b := blend{judges: judges, labels: labels}
	for _, scores := range judges {
		b.scales = append(b.scales, 1/spreadOf(scores))
	}
	// The optimiser asks for the value and then the gradient at each point, and one pass gives both.
	gradient := make([]float64, len(judges)+1)
	problem := optimize.Problem{
		Func: func(x []float64) float64 { return b.loss(x, gradient) },
		Grad: func(to, _ []float64) { copy(to, gradient) },
	}
	settings := &optimize.Settings{FuncEvaluations: 40, GradientThreshold: 1e-4}
	// A line search that gets no further is an error to it, and leaves the best point so far.
	best, _ := optimize.Minimize(problem, make([]float64, len(gradient)), settings, &optimize.BFGS{})

	weights := b.weights(best.X)
	sum := make([]float64, len(judges[0][0]))
	blended := make([][]float32, len(labels))
	for i := range blended {
		b.sum(sum, weights, i)
		blended[i] = lists.Convert[float32](sum)
	}
	return blended
}

// blend has the parameters x: the logarithm of each judge's weight, and then the logit of the share of
// random labels.
type blend struct {
	judges [][][]float32
	scales []float64 // they bring each judge's scores to one spread
	labels []int
}

func (b blend) weights(x []float64) (weights []float64) {
	for k, scale := range b.scales {
		weights = append(weights, scale*math.Exp(x[k]))
	}
	return weights
}

// sum sets the scores of the example i, of which the highest is 0.
func (b blend) sum(scores, weights []float64, i int) {
	clear(scores)
	for k, judge := range b.judges {
		for class, score := range judge[i] {
			scores[class] += weights[k] * float64(score)
		}
	}
	floats.AddConst(-slices.Max(scores), scores)
}

// loss is the mean of −ln((1 − ε)·p[label] + ε/classes). A weak prior keeps x finite where the classes
// can be told apart without a mistake.
func (b blend) loss(x, gradient []float64) float64 {
	const precision = 0.25 // of that prior
	weights, last := b.weights(x), len(x)-1
	random := 1 / (1 + math.Exp(-x[last]))
	p := make([]float64, len(b.judges[0][0]))
	uniform := 1 / float64(len(p))

	loss := precision * floats.Dot(x, x) / 2
	floats.ScaleTo(gradient, precision, x)
	for i, label := range b.labels {
		b.sum(p, weights, i)
		for class, score := range p {
			p[class] = math.Exp(score)
		}
		floats.Scale(1/floats.Sum(p), p)
		chance := (1-random)*p[label] + random*uniform
		loss -= math.Log(chance)
		for k, judge := range b.judges {
			lead := float64(judge[i][label])
			for class, score := range judge[i] {
				lead -= p[class] * float64(score)
			}
			gradient[k] -= (1 - random) * p[label] / chance * weights[k] * lead
		}
		gradient[last] -= (uniform - p[label]) / chance * random * (1 - random)
	}
	floats.Scale(1/float64(len(b.labels)), gradient)
	return loss / float64(len(b.labels))
}
