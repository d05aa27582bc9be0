package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

// A surveyor is a body that takes something from labelled examples before it is trained.
type surveyor interface {
	survey(load func(rows []int) data.Batch, rows, labels []int)
}

// Survey shows a net that has yet to be trained the rows that it will train on, with the labels that it will be
// given. Most nets take nothing from that. What one takes replaces an earlier survey's, and is saved with the weights.
func (n *Net) Survey(rows, labels []int) {
	if body, ok := n.body.(surveyor); ok && len(rows) > 0 {
		batch := n.NewBatch()
		body.survey(func(rows []int) data.Batch { batch.Load(rows, data.View{}); return batch }, rows, labels)
	}
}

// steps turns a table's numbers into smooth steps, tanh((x − at)/width), as Gorishniy et al. (2022) turn them into
// ramps. Some stand at each number's quantiles, and the others where a tree on that number alone would cut it. How
// many there are depends on the columns alone, so that any rows give a net of the same shape. One without a cut is 0.
type steps struct {
	weight, bias *tensor.Tensor
	numbers      []int // their places among the inputs
	quantiles    int   // of each number
	byTree       int   // of all together
}

// newSteps returns nil without numbers.
func newSteps(s nn.Scope, inputs int, numbers []int) *steps {
	if len(numbers) == 0 {
		return nil
	}
	l := &steps{numbers: numbers, quantiles: min(16, 128/len(numbers)), byTree: min(16*len(numbers), 64)}
	l.weight = s.Buffer("weight", nn.Fill(0), l.count(), inputs)
	l.bias = s.Buffer("bias", nn.Fill(0), l.count())
	return l
}

func (l *steps) count() int {
	if l == nil {
		return 0
	}
	return l.quantiles*len(l.numbers) + l.byTree
}

func (l *steps) forward(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.Tanh(t.Linear(x, l.weight, l.bias))
}

// cut is where a step stands. A tree's has a gain.
type cut struct {
	input           int
	at, width, gain float64
}

// point is one row's number.
type point struct {
	x     float32
	label int32
}

func (l *steps) place(load func(rows []int) data.Batch, rows, labels []int) {
	var cuts, byTree []cut
	sample := l.sample(load, rows, labels)
	tree := newTree(len(sample[0]), slices.Max(labels)+1)
	for i, points := range sample {
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		cuts = append(cuts, quantileCuts(l.numbers[i], points, l.quantiles)...)
		byTree = append(byTree, tree.cuts(l.numbers[i], points)...)
	}
	slices.SortStableFunc(byTree, func(a, b cut) int { return cmp.Compare(b.gain, a.gain) })
	cuts = append(cuts, byTree[:min(len(byTree), l.byTree)]...)

	const sharpest = 1e-4 // standard deviations; float32 cannot place a sharper step
	weight, bias := make([]float32, l.weight.Len()), make([]float32, l.bias.Len())
	for i, c := range cuts {
		width := max(c.width, sharpest)
		weight[i*l.weight.Dim(1)+c.input] = float32(1 / width)
		bias[i] = float32(-c.at / width)
	}
	l.weight.Set(weight)
	l.bias.Set(bias)
}

// sample returns each number's points in rows that are evenly spaced, and few enough to sort in a moment.
func (l *steps) sample(load func(rows []int) data.Batch, rows, labels []int) [][]point {
	const mostRows, mostPoints, atOnce = 50_000, 2_000_000, 100
	size := min(len(rows), mostRows, mostPoints/len(l.numbers))
	taken := make([]int, size)
	points := make([][]point, len(l.numbers))
	for from := 0; from < size; from += atOnce {
		to := min(from+atOnce, size)
		for i := from; i < to; i++ {
			taken[i] = rows[i*len(rows)/size]
		}
		b := load(taken[from:to]).(*tabular.Batch)
		for i := from; i < to; i++ {
			for j, input := range l.numbers {
				points[j] = append(points[j], point{b.Values[(i-from)*b.Width+input], int32(labels[i*len(rows)/size])})
			}
		}
	}
	return points
}

// quantileCuts cuts sorted points into parts of one size, and has a step cross each part whose numbers differ.
func quantileCuts(input int, points []point, parts int) (cuts []cut) {
	quantile := func(halves int) float64 { return float64(points[(len(points)-1)*halves/(2*parts)].x) }
	for i := range parts {
		low, middle, high := quantile(2*i), quantile(2*i+1), quantile(2*i+2)
		if middle == low || middle == high {
			middle = (low + high) / 2
		}
		if low < high {
			cuts = append(cuts, cut{input: input, at: middle, width: min(middle-low, high-middle) / 2})
		}
	}
	return cuts
}

// tree cuts up to so many points of so many classes.
type tree struct {
	classes int
	nLogN   []float64 // by n
}

func newTree(points, classes int) tree {
	t := tree{classes, make([]float64, points+1)}
	for n := 1; n <= points; n++ {
		t.nLogN[n] = float64(n) * math.Log(float64(n))
	}
	return t
}

// cuts halves sorted points again and again, for as long as the classes differ by more than chance.
func (t tree) cuts(input int, points []point) (cuts []cut) {
	var grow func(points []point, depth int)
	grow = func(points []point, depth int) {
		if i, gain := t.bestCut(points); gain > 0 && depth > 0 {
			below, above := float64(points[i-1].x), float64(points[i].x)
			grow(points[:i], depth-1)
			cuts = append(cuts, cut{input, (below + above) / 2, (above - below) / 4, gain})
			grow(points[i:], depth-1)
		}
	}
	grow(points, 16)

	// A cut is seldom known exactly, so its step takes a share of the room that its neighbours leave.
	const share = 0.03
	edges := []float64{float64(points[0].x)}
	for _, c := range cuts {
		edges = append(edges, c.at)
	}
	edges = append(edges, float64(points[len(points)-1].x))
	for i, c := range cuts {
		cuts[i].width = max(c.width, share*min(c.at-edges[i], edges[i+2]-c.at))
	}
	return cuts
}

// bestCut returns how many points lie below the cut with the highest G statistic, and by how much that exceeds what
// chance gives the best of many cuts.
func (t tree) bestCut(points []point) (below int, gain float64) {
	left, right, nLogN := make([]int, t.classes), make([]int, t.classes), t.nLogN
	for _, p := range points {
		right[p.label]++
	}
	chance := 10.0
	for _, count := range right {
		chance += 2 * float64(min(count, 1))
	}
	moved := 0.0 // the change in Σ n·log n over the classes of both sides
	for i, p := range points[:len(points)-1] {
		moved += nLogN[left[p.label]+1] - nLogN[left[p.label]] + nLogN[right[p.label]-1] - nLogN[right[p.label]]
		left[p.label]++
		right[p.label]--
		if p.x == points[i+1].x {
			continue
		}
		if g := 2*(moved+nLogN[len(points)]-nLogN[i+1]-nLogN[len(points)-i-1]) - chance; g > gain {
			below, gain = i+1, g
		}
	}
	return below, gain
}
