package opcheck

import (
	"slices"

	"github.com/curbench-go/curbench/tensor"
)

type (
	tape    = *tensor.Tape
	value   = *tensor.Tensor
	compute = func(t tape, x []value) value
)

func unary(f func(t tape, x value) value) operation {
	return func(d draw) ([][]int, compute) {
		return [][]int{{d.size(), d.size()}}, func(t tape, x []value) value { return f(t, x[0]) }
	}
}

func binary(f func(t tape, x, y value) value, second func(rows, cols int) []int) operation {
	return func(d draw) ([][]int, compute) {
		rows, cols := d.size(), d.size()
		return [][]int{{rows, cols}, second(rows, cols)}, func(t tape, x []value) value { return f(t, x[0], x[1]) }
	}
}

func elements(rows, cols int) []int { return []int{rows, cols} }
func columns(_, cols int) []int     { return []int{cols} }
func rows(rows, _ int) []int        { return []int{rows, 1} }
func scalar(_, _ int) []int         { return []int{1} }

func dense(f func(t tape, x, w, b value) value, transposed bool) operation {
	return func(d draw) ([][]int, compute) {
		n, in, out := d.size(), d.size(), d.size()
		w := []int{in, out}
		if transposed {
			w = []int{out, in}
		}
		return [][]int{{n, in}, w, {out}}, func(t tape, x []value) value { return f(t, x[0], x[1], x[2]) }
	}
}

func norm(f compute) operation {
	return func(d draw) ([][]int, compute) {
		cols := d.size() + 2
		return [][]int{{d.size() + 2, cols}, {cols}, {cols}}, f
	}
}

func batchNorm(relu bool) compute {
	return func(t tape, x []value) value {
		ones := slices.Repeat([]float32{1}, x[1].Len())
		return t.BatchNorm(x[0], x[1], x[2], t.Constant(ones, len(ones)), t.Constant(ones, len(ones)), relu)
	}
}

// sparse has empty rows, and columns that repeat within a row.
func (d draw) sparse() tensor.CSR {
	m := tensor.CSR{Cols: d.size(), Start: []int32{0, 2}}
	for range d.size() {
		m.Start = append(m.Start, m.Start[len(m.Start)-1]+d.Int32N(5))
	}
	m.Index = d.indices(int(m.Start[len(m.Start)-1]), m.Cols)
	if d.IntN(2) == 0 {
		m.Weight = d.floats(len(m.Index))
	}
	return m
}

func (d draw) images() []int {
	if d.large {
		return []int{5, 9 + d.IntN(8), 8 + d.IntN(9), []int{3, 64, 75, 230}[d.IntN(4)]}
	}
	return []int{1 + d.IntN(3), 5 + d.IntN(4), 5 + d.IntN(4), d.size()}
}

func convolution(size, stride, pad int, relu bool) operation {
	return func(d draw) ([][]int, compute) {
		images, out := d.images(), min(d.size(), 140)
		return [][]int{images, {out, images[3], size, size}, {out}},
			func(t tape, x []value) value { return t.Conv(x[0], x[1], x[2], stride, pad, relu) }
	}
}

func convPool(d draw) ([][]int, compute) {
	shapes, _ := convolution(3, 1, 0, false)(d)
	return shapes, func(t tape, x []value) value { return t.ConvPool(x[0], x[1], x[2], 1, 0) }
}

func convNorm(d draw) ([][]int, compute) {
	images := d.images()
	channels := images[3]
	shapes := [][]int{images, {channels, channels, 3, 3}, {channels}, {channels}}
	return shapes, func(t tape, x []value) value {
		ones := slices.Repeat([]float32{1}, channels)
		layer := tensor.ConvNorm{
			Weight: x[1], Stride: 1, Pad: 1, Gamma: x[2], Beta: x[3],
			Mean: t.Constant(ones, channels), Variance: t.Constant(ones, channels),
		}
		return t.ConvNorm(x[0], layer, x[0], false)
	}
}

func onImages(f func(t tape, x value) value) operation {
	return func(d draw) ([][]int, compute) {
		return [][]int{d.images()}, func(t tape, x []value) value { return f(t, x[0]) }
	}
}

func (d draw) sequences() (s tensor.Sequences, rows int) {
	s = tensor.Sequences{0}
	for range 1 + d.IntN(20) {
		rows += 1 + d.IntN(min(d.size(), 70))
		s = append(s, int32(rows))
	}
	return s, rows
}

func attention(causal, oneQuery bool) operation {
	return func(d draw) ([][]int, compute) {
		keys, rows := d.sequences()
		a := tensor.Attention{Queries: keys, Keys: keys, Heads: 1 + d.IntN(3), Causal: causal, Dropout: 0.2}
		if oneQuery {
			a.Queries = tensor.EqualSequences(keys.Len(), 1)
		}
		cols := a.Heads * min(d.size(), 64)
		return [][]int{{int(a.Queries[keys.Len()]), cols}, {rows, cols}, {rows, cols}},
			func(t tape, x []value) value { return t.Attend(x[0], x[1], x[2], a) }
	}
}

func lstm(reverse bool) operation {
	return func(d draw) ([][]int, compute) {
		s, rows := d.sequences()
		n := min(d.size(), 130)
		return [][]int{{rows, 4 * n}, {4 * n, n}},
			func(t tape, x []value) value { return t.LSTM(x[0], t.Affine(x[1], 1/float64(n), 0), s, reverse) }
	}
}

var operations = map[string]operation{
	"Conv": convolution(3, 1, 1, false), "Conv strided": convolution(3, 2, 1, true), "Conv 1×1": convolution(1, 2, 0, false),
	"Conv 5×5": convolution(5, 1, 0, true), "Conv 5×5 strided": convolution(5, 2, 0, false), "Conv patches": convolution(4, 4, 0, false),
	"MaxPool": onImages(tape.MaxPool), "MeanPool": onImages(tape.MeanPool), "Flatten": onImages(tape.Flatten),
	"Blur": onImages(func(t tape, x value) value { return t.Blur(x, []float32{0.1, 0.2, 0.4, 0.2, 0.1}) }),

	"Conv 7×7": convolution(7, 2, 3, false),
	"ConvNorm": convNorm,
	"ConvPool": convPool,
	"MaxPool3": onImages(tape.MaxPool3),
	"InParts":  unary(func(t tape, x value) value { return t.InParts(x, 2, t.Tanh) }),

	"Attend": attention(false, false), "Attend causal": attention(true, false), "Attend last": attention(true, true),
	"LSTM": lstm(false), "LSTM reverse": lstm(true),
	"AddDropout": binary(func(t tape, x, y value) value { return t.AddDropout(x, y, 0.3) }, elements),
	"Embed": unary(func(t tape, x value) value {
		return t.Embed(x, []int32{int32(x.Dim(0) - 1), 0, int32(x.Dim(0) / 2), 0})
	}),
	"Embed twice": unary(func(t tape, x value) value {
		return t.Concat(0, t.Embed(x, []int32{0}), x, t.Embed(x, []int32{int32(x.Dim(0) / 2), 0}))
	}),

	"ReLU": unary(tape.ReLU), "LeakyReLU": unary(tape.LeakyReLU), "ELU": unary(tape.ELU), "Tanh": unary(tape.Tanh),
	"Sigmoid": unary(tape.Sigmoid), "LogSigmoid": unary(tape.LogSigmoid), "GELU": unary(tape.GELU), "GELUTanh": unary(tape.GELUTanh),

	"Exp":        unary(tape.Exp),
	"Log":        unary(func(t tape, x value) value { return t.Log(t.Sigmoid(x)) }),
	"Pow":        unary(func(t tape, x value) value { return t.Pow(t.Sigmoid(x), 0.7) }),
	"Pow whole":  unary(func(t tape, x value) value { return t.Add(t.Pow(x, 3), t.Pow(x, 0)) }),
	"Softmax":    unary(tape.Softmax),
	"LogSoftmax": unary(tape.LogSoftmax),

	"Mean": unary(tape.Mean),
	"Sum":  unary(func(t tape, x value) value { return t.Sum(t.Affine(x, 1e-2, 0)) }),

	"SumRows": unary(tape.SumRows),
	"Affine":  unary(func(t tape, x value) value { return t.Affine(x, -1.5, 2) }),
	"Dropout": unary(func(t tape, x value) value { return t.Dropout(t.Tanh(x), 0.4) }),
	"Reshape": unary(func(t tape, x value) value { return t.Reshape(x, x.Len()) }),
	"Slice":   unary(func(t tape, x value) value { return t.Slice(x, 1, x.Dim(1)/3, x.Dim(1)-x.Dim(1)/4) }),
	"Rows":    unary(func(t tape, x value) value { return t.Rows(x, []int32{0, int32(x.Dim(0) - 1), 0}) }),

	"Add": binary(tape.Add, elements), "Add columns": binary(tape.Add, columns), "Add rows": binary(tape.Add, rows),
	"Mul": binary(tape.Mul, elements), "Mul columns": binary(tape.Mul, columns), "Mul rows": binary(tape.Mul, rows),
	"AddReLU": binary(tape.AddReLU, elements), "AddReLU scalar": binary(tape.AddReLU, scalar), "Mul scalar": binary(tape.Mul, scalar),
	"Mul twice": unary(func(t tape, x value) value { return t.Add(t.Mul(x, x), t.Add(x, x)) }),

	"Concat":      binary(func(t tape, x, y value) value { return t.Concat(1, x, y, x) }, rows),
	"Concat rows": binary(func(t tape, x, y value) value { return t.Concat(0, x, y) }, elements),

	"Linear": dense(tape.Linear, true), "LinearReLU": dense(tape.LinearReLU, true), "MatMul": dense(tape.MatMul, false),
	"Linear twice": dense(func(t tape, x, w, b value) value { return t.Add(t.Linear(x, w, nil), t.Linear(x, w, b)) }, true),

	"BatchNorm": norm(batchNorm(false)), "BatchNorm ReLU": norm(batchNorm(true)),
	"BatchNorm fixed": norm(func(t tape, x []value) value { return batchNorm(false)(t, []value{t.Slice(x[0], 0, 0, 1), x[1], x[2]}) }),
	"LayerNorm":       norm(func(t tape, x []value) value { return t.LayerNorm(x[0], x[1], x[2], 1e-5) }),

	"EmbedBags": unary(func(t tape, x value) value {
		last := int32(x.Dim(0) - 1)
		return t.EmbedBags(x, tensor.CSR{
			Cols:   x.Dim(0),
			Start:  []int32{0, 3, 3, 5},
			Index:  []int32{last, 0, last / 2, 0, last},
			Weight: []float32{0.5, -1, 2, 0.25, 1.5},
		})
	}),
	"Aggregate": func(d draw) ([][]int, compute) {
		m := d.sparse()
		return [][]int{{m.Cols, d.size()}}, func(t tape, x []value) value {
			return t.Add(t.Aggregate(t.Sparse(m), x[0]), t.Aggregate(t.Sparse(m), x[0]))
		}
	},
	"Mix": func(d draw) ([][]int, compute) {
		m, heads := d.sparse(), 1+d.IntN(4)
		return [][]int{{len(m.Index), heads}, {m.Cols, heads * d.size()}},
			func(t tape, x []value) value { return t.Mix(t.Sparse(m), x[0], x[1]) }
	},
	"EntrySoftmax": func(d draw) ([][]int, compute) {
		m := d.sparse()
		return [][]int{{len(m.Index), 1 + d.IntN(9)}}, func(t tape, x []value) value { return t.EntrySoftmax(t.Sparse(m), x[0]) }
	},
	"CrossEntropy": func(d draw) ([][]int, compute) {
		classes := d.size()
		labels := d.indices(d.size(), classes)
		return [][]int{{len(labels), classes}}, func(t tape, x []value) value {
			return t.CrossEntropy(x[0], t.Affine(t.OneHot(labels, classes), 0.9, 0.1/float64(classes)))
		}
	},
}
