package judge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/maths/lists"
)

// An Inquiry explains the one-hot answers T by
//
//	T = b + a₁(Y − b) + a₂(p − b) + f + noise
//
// with Y the one-hot labels as given, p the judge's probabilities, and b its belief once it knows Y. So a₁ says how
// much more the labels deserve to be trusted, and a₂ how much more the judge does. For each class, f is a Gaussian
// process with the kernel w·k·(1 + s), where k is the sum of the sketches' likenesses, and s is 1 if two given
// labels agree. The noise and the prior of a have one variance.

// strengths are the values of w. Their fits are averaged by how well each explains the answers, so that where
// mistakes follow no pattern, an answer speaks for little more than itself.
var strengths = []float64{0, 0.1, 0.3, 1, 3}

// spreading is a fit to some answers.
type spreading struct {
	kernel func(places []int) cpu.Matrix // with the answers
	trust  []float64                     // a
	pulls  []float32                     // a column for each answer, and a row for each class: f is the kernel times these
}

func (q *Inquiry) fit(dev *cpu.CPU, places []int, answers data.Answers) (spreading, error) {
	mean := spreading{kernel: q.kernelWith(dev, places), trust: make([]float64, 2)}
	kernel := mean.kernel(places)
	defer dev.Release(kernel)
	// It has T − b, Y − b and p − b, one after another, each with a row for each class.
	classes := q.task.Classes
	terms := cpu.MatrixOf(make([]float32, 3*classes*len(places)), len(places))
	for j, i := range places {
		for class, believed := range q.believed[i] {
			terms.Row(class)[j] = -believed
			terms.Row(classes + class)[j] = -believed
			terms.Row(2*classes + class)[j] = q.unseen[i][class] - believed
		}
		terms.Row(answers[i])[j]++
		terms.Row(classes + q.task.Labels[i])[j]++
	}

	var fits []spreading
	var evidence []float64
	for _, strength := range strengths {
		fit, likelihood, ok := fitAt(dev, strength, kernel, terms)
		if !ok {
			return spreading{}, errSingular
		}
		fits = append(fits, fit)
		// The classes' surprises go together, so they count as fewer than they are.
		evidence = append(evidence, likelihood*math.Sqrt(float64(q.task.Classes-1)))
	}
	mean.pulls = make([]float32, classes*len(places))
	total := floats.LogSumExp(evidence)
	for k, fit := range fits {
		if share := math.Exp(evidence[k] - total); share > 1e-9 {
			floats.AddScaled(mean.trust, share, fit.trust)
			dev.Kernels().Axpby(mean.pulls, mean.pulls, fit.pulls, 1, float32(share))
		}
	}
	return mean, nil
}

// fitAt is generalised least squares at one strength. It also returns the logarithm of the marginal
// likelihood of one class, with the variance fitted.
func fitAt(dev *cpu.CPU, strength float64, kernel, terms cpu.Matrix) (fit spreading, likelihood float64, ok bool) {
	m := kernel.Rows
	inverse := dev.NewMatrix(m, m)
	defer dev.Release(inverse)
	dev.EachRow(inverse, func(i int, row []float32) {
		dev.Kernels().Scale(row, kernel.Row(i), float32(strength), 0)
		row[i]++
	})
	if strength > 0 && !invertFactor(dev, inverse) {
		return fit, 0, false
	}
	whitened := lists.Convert[float64](slices.Concat(rowsOf(dev.Product(terms, inverse, nil))...))
	each := slices.Collect(slices.Chunk(whitened, len(whitened)/3))
	rest, columns := each[0], each[1:]
	if fit.trust, ok = ridge(columns, rest); !ok {
		return fit, 0, false
	}
	for j, column := range columns {
		floats.AddScaled(rest, -fit.trust[j], column)
	}

	likelihood = -float64(m) / 2 * math.Log(floats.Dot(rest, rest)/float64(m)+1e-6)
	for i := range m {
		likelihood += math.Log(float64(inverse.Row(i)[i]))
	}
	floats.Scale(strength, rest)
	fit.pulls = make([]float32, len(rest))
	dev.Multiply(cpu.MatrixOf(fit.pulls, m), cpu.MatrixOf(lists.Convert[float32](rest), m), inverse.T(), nil)
	return fit, likelihood, true
}

// ridge returns the weights of a few columns that come nearest to a target, with a penalty of 1.
func ridge(columns [][]float64, target []float64) (weights []float64, ok bool) {
	n := len(columns)
	system, moments := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for i, column := range columns {
		for j, other := range columns {
			system.Set(i, j, floats.Dot(column, other))
		}
		system.Set(i, i, system.At(i, i)+1)
		moments.SetVec(i, floats.Dot(column, target))
	}
	weights = make([]float64, n)
	return weights, mat.NewVecDense(n, weights).SolveVec(system, moments) == nil
}

// predict returns T, without its noise, for some places.
func (q *Inquiry) predict(dev *cpu.CPU, fit spreading, places []int) [][]float32 {
	kernel := fit.kernel(places)
	defer dev.Release(kernel)
	estimates := rowsOf(dev.Product(kernel, cpu.MatrixOf(fit.pulls, kernel.Cols).T(), nil))
	inLabels, inJudge := float32(fit.trust[0]), float32(fit.trust[1])
	for at, i := range places {
		for class, believed := range q.believed[i] {
			estimates[at][class] += (1-inLabels-inJudge)*believed + inJudge*q.unseen[i][class]
		}
		estimates[at][q.task.Labels[i]] += inLabels
	}
	return estimates
}

// kernelWith returns a function that gives k·(1 + s) between some places and the others. Its result must be released.
func (q *Inquiry) kernelWith(dev *cpu.CPU, others []int) func(places []int) cpu.Matrix {
	var likenesses []func(cpu.Matrix, []int)
	for _, s := range q.sketches {
		likenesses = append(likenesses, s.likeness(dev, others))
	}
	labelled := make([][]int, q.task.Classes) // the others, by their label
	for j, i := range others {
		labelled[q.task.Labels[i]] = append(labelled[q.task.Labels[i]], j)
	}
	return func(places []int) cpu.Matrix {
		sum, next := dev.NewMatrix(len(places), len(others)), dev.NewMatrix(len(places), len(others))
		defer dev.Release(next)
		likenesses[0](sum, places)
		for _, likeness := range likenesses[1:] {
			likeness(next, places)
			dev.EachRow(sum, func(i int, row []float32) { dev.Kernels().Axpby(row, row, next.Row(i), 1, 1) })
		}
		dev.EachRow(sum, func(i int, row []float32) {
			for _, j := range labelled[q.task.Labels[places[i]]] {
				row[j] *= 2
			}
		})
		return sum
	}
}
