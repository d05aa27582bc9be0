package frozen

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// Head is logistic regression on a body's features. They are centred, and scaled by one factor to a
// mean square of 1, so that one recipe serves all nets. Both are measured on the training split, and
// saved with the weights. A table's other columns follow the features of its texts, with a factor of
// their own: together they vary as much as those do, or hundreds of features would drown one column.
// A head that reads words scales the features of the texts down after that.
type Head struct {
	// Plan can build a net once Give has been called.
	Plan *model.Plan

	width    int // of the body's features
	train    []int
	features [][]float32

	// texts is nil unless they have other columns, which make so many inputs.
	texts   *text.Set
	columns int

	words *words // nil unless it may read them; see words.go
}

// NewHead takes the rows of the training split. A head that is only restored needs none. Only texts have words.
func NewHead(body *Body, dataset *data.Dataset, train []int, withWords bool) *Head {
	h := &Head{width: body.Width(), train: train}
	texts, isText := dataset.Examples.(*text.Set)
	if isText && withWords {
		h.words = &words{texts: texts, classes: len(dataset.Classes)}
	}
	if isText && texts.OtherColumns() != nil {
		h.texts = texts.FitOthers(data.Span(0, texts.Len())) // unless a run has
		h.columns = h.texts.OtherFeatures(nil).Width
	}
	inputs := h.width + h.columns
	h.Plan = &model.Plan{
		Inputs:       h,
		Body:         h.declare,
		Head:         model.Head{Name: "head", Inputs: inputs},
		Architecture: map[string]int{"features": inputs},
		Warnings:     body.Plan.Warnings,
		Recipe: model.Recipe{
			Optimizer: optim.Config{Kind: optim.AdamW, WeightDecay: 1},
			Rate:      rate(h.width, body.Examples.Len()),
			Decay:     true,
			Epochs:    30,
		},
	}
	return h
}

// rate falls with the width, since Adam moves each weight by about that much, and so a logit by as much
// for each feature. Few examples make few steps, which must be longer.
func rate(width, examples int) float64 {
	boost := min(max(5000/float64(examples), 1), 4)
	return boost * 0.5 / float64(width)
}

// Give hands over the features of all rows.
func (h *Head) Give(features [][]float32) {
	h.features = features
	h.countWords()
}

// standardiser is the head's body.
type standardiser struct{ shift, factor *tensor.Tensor }

func (h *Head) declare(s nn.Scope) model.Body {
	mean, deviation := measure(h.train, h.width, func(row int) []float32 { return h.features[row] })
	factors := []float64{1 / deviation}
	if h.readsWords() {
		factors[0] *= besideWords
	}
	if h.texts != nil {
		others := h.texts.OtherFeatures(nil)
		centre, spread := measure(h.train, h.columns, func(row int) []float32 { return others.Load([]int{row}) })
		factor := math.Sqrt(float64(h.width)/float64(h.columns)) / spread
		mean = append(mean, centre...)
		factors = append(slices.Repeat(factors, h.width), slices.Repeat([]float64{factor}, h.columns)...)
	}
	return standardiser{
		shift:  s.Buffer("features.shift", func(_ *rand.Rand, i int) float64 { return -mean[i] }, len(mean)),
		factor: s.Buffer("features.factor", func(_ *rand.Rand, i int) float64 { return factors[i] }, len(factors)),
	}
}

// measure returns each feature's mean, and the root of the mean of their variances.
func measure(rows []int, width int, features func(row int) []float32) (mean []float64, deviation float64) {
	mean = make([]float64, width)
	squares := 0.0
	for _, row := range rows {
		for i, value := range features(row) {
			mean[i] += float64(value)
			squares += float64(value) * float64(value)
		}
	}
	count := float64(max(len(rows), 1))
	floats.Scale(1/count, mean)
	variance := (squares/count - floats.Dot(mean, mean)) / float64(width)
	if variance < 1e-12 { // all examples are alike
		return mean, 1
	}
	return mean, math.Sqrt(variance)
}

func (n standardiser) Features(t *tensor.Tape, loaded data.Batch) *tensor.Tensor {
	b := loaded.(*batch)
	inputs := b.width + b.columns
	x := t.Constant(b.values, len(b.values)/inputs, inputs)
	return t.Mul(t.Add(x, n.shift), n.factor)
}

// NewBatch implements data.Inputs.
func (h *Head) NewBatch() data.Batch {
	b := &batch{Head: h}
	if h.texts != nil {
		b.others = h.texts.OtherFeatures(nil)
	}
	return b
}

type batch struct {
	*Head
	others describe.Features
	values []float32
	sparse tensor.CSR
}

// SparseInputs implements model.SparseBatch.
func (b *batch) SparseInputs() tensor.CSR { return b.sparse }

func (b *batch) Load(rows []int, _ data.View) {
	if b.readsWords() {
		b.sparse = b.words.load(rows, b.sparse)
	}
	b.values = b.values[:0]
	var others []float32
	if b.texts != nil {
		others = b.others.Load(rows)
	}
	for i, row := range rows {
		b.values = append(b.values, b.features[row]...)
		b.values = append(b.values, others[i*b.columns:][:b.columns]...)
	}
}
