package judge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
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
	places []int
	trust  []float64 // a
	pulls  []float64 // a row for each answer: f is k·(1 + s) times these
}

func (q *Inquiry) fit(dev *tensor.Device, places []int, answers data.Answers) (spreading, error) {
	tape := dev.NewTape(tensor.Mode{})
	defer tape.Release()
	truth := make([]int, len(places))
	for j, i := range places {
		truth[j] = answers[i]
	}
	kernel := q.kernel(tape, places, places).Values()
	believed, leads := q.terms(tape, places)
	surprise := tape.Add(q.oneHot(tape, truth), tape.Affine(believed, -1, 0))

	var fits []spreading
	var evidence []float64
	for _, strength := range strengths {
		fit, likelihood, ok := fitAt(dev, strength, kernel, surprise, leads)
		if !ok {
			return spreading{}, errSingular
		}
		fits = append(fits, fit)
		// The classes' surprises go together, so they count as fewer than they are.
		evidence = append(evidence, likelihood*math.Sqrt(float64(q.task.Classes-1)))
	}
	mean := spreading{places: places, trust: make([]float64, len(leads)), pulls: make([]float64, surprise.Len())}
	total := floats.LogSumExp(evidence)
	for k, fit := range fits {
		if share := math.Exp(evidence[k] - total); share > 1e-9 {
			floats.AddScaled(mean.trust, share, fit.trust)
			floats.AddScaled(mean.pulls, share, fit.pulls)
		}
	}
	return mean, nil
}

// fitAt is generalised least squares at one strength. It also returns the logarithm of the marginal
// likelihood of one class, with the variance fitted.
func fitAt(
	dev *tensor.Device, strength float64, kernel []float32, surprise *tensor.Tensor, leads []*tensor.Tensor,
) (fit spreading, likelihood float64, ok bool) {
	tape := dev.NewTape(tensor.Mode{})
	defer tape.Release()
	m, classes := surprise.Dim(0), surprise.Dim(1)
	covariance := make([]float32, m*m)
	for i, value := range kernel {
		covariance[i] = float32(strength) * value
	}
	for i := range m {
		covariance[i*m+i]++
	}
	inverse := inverseFactor(dev, tape, covariance, m)
	if inverse == nil {
		return fit, 0, false
	}
	whiten := func(x *tensor.Tensor) []float64 {
		return lists.Convert[float64](tape.MatMul(inverse, tape.Constant(x.Values(), m, classes), nil).Values())
	}
	rest, columns := whiten(surprise), [][]float64{whiten(leads[0]), whiten(leads[1])}
	if fit.trust, ok = ridge(columns, rest); !ok {
		return fit, 0, false
	}
	for j, column := range columns {
		floats.AddScaled(rest, -fit.trust[j], column)
	}

	likelihood = -float64(m) / 2 * math.Log(floats.Dot(rest, rest)/float64(m)+1e-6)
	fit.pulls = make([]float64, len(rest))
	for i, row := range rowsOf(inverse) {
		likelihood += math.Log(float64(row[i]))
		for j, value := range row[:i+1] {
			floats.AddScaled(fit.pulls[j*classes:][:classes], strength*float64(value), rest[i*classes:][:classes])
		}
	}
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
func (q *Inquiry) predict(tape *tensor.Tape, fit spreading, places []int) *tensor.Tensor {
	estimate, leads := q.terms(tape, places)
	for j, lead := range leads {
		estimate = tape.Add(estimate, tape.Affine(lead, fit.trust[j], 0))
	}
	pulls := tape.Constant(lists.Convert[float32](fit.pulls), len(fit.places), q.task.Classes)
	return tape.Add(estimate, tape.MatMul(q.kernel(tape, places, fit.places), pulls, nil))
}

// terms returns b, and then Y − b and p − b.
func (q *Inquiry) terms(tape *tensor.Tape, places []int) (believed *tensor.Tensor, leads []*tensor.Tensor) {
	gather := func(rows [][]float32) *tensor.Tensor {
		return tape.Constant(slices.Concat(lists.Pick(rows, places)...), len(places), q.task.Classes)
	}
	believed = gather(q.believed)
	less := tape.Affine(believed, -1, 0)
	given := q.oneHot(tape, lists.Pick(q.task.Labels, places))
	return believed, []*tensor.Tensor{tape.Add(given, less), tape.Add(gather(q.unseen), less)}
}

// kernel returns k·(1 + s).
func (q *Inquiry) kernel(tape *tensor.Tape, places, others []int) *tensor.Tensor {
	sum := q.sketches[0].likeness(tape, places, others)
	for _, s := range q.sketches[1:] {
		sum = tape.Add(sum, s.likeness(tape, places, others))
	}
	labels := q.task.Labels
	same := tape.Linear(q.oneHot(tape, lists.Pick(labels, places)), q.oneHot(tape, lists.Pick(labels, others)), nil)
	return tape.Mul(sum, tape.Affine(same, 1, 1))
}

func (q *Inquiry) oneHot(tape *tensor.Tape, classes []int) *tensor.Tensor {
	return tape.OneHot(lists.Convert[int32](classes), q.task.Classes)
}
