package describe_test

import (
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func featuresOf(t *testing.T, examples data.Examples, train ...int) [][]float32 {
	t.Helper()
	features, err := describe.Fixed(examples, train)
	testenv.Must(t, err)
	return slices.Collect(slices.Chunk(features.Load(data.Span(0, examples.Len())), features.Width))
}

func dot(a, b []float32) (sum float64) {
	for j := range a {
		sum += float64(a[j] * b[j])
	}
	return sum
}

func TestSubtreesByHand(t *testing.T) {
	set := graph.NewSet([]int{2}, []int{2})
	path := func(nodes []int32, a, b, c, bond int32) {
		edges := []graph.Edge{{From: a, To: b}, {From: b, To: a}, {From: b, To: c}, {From: c, To: b}}
		for i := range edges {
			edges[i].Features = bond
		}
		testenv.Must(t, set.Add(nodes, edges))
	}
	path([]int32{0, 1, 0}, 0, 1, 2, 0)
	path([]int32{1, 0, 0}, 2, 0, 1, 0) // the same, numbered otherwise
	path([]int32{0, 1, 0}, 0, 1, 2, 1) // with other edges
	x := featuresOf(t, set)

	// At each of four depths, the ends share a colour and the middle has its own.
	depth := math.Pow(math.Log(3), 2) + math.Pow(math.Log(2), 2)
	got := []float64{dot(x[0], x[0]), dot(x[0], x[2])}
	if !slices.Equal(x[0], x[1]) || !testenv.Near(got, []float64{4 * depth, depth}, 1e-5) {
		t.Errorf("the products are %v, and one depth gives %v", got, depth)
	}
}

func TestNgrams(t *testing.T) {
	texts := []string{"My card was lost", "my CARD, was lost!", "lost cards", "exchange rate", "", "銀行卡", "銀行"}
	x := featuresOf(t, &text.Set{First: texts}, 0, 1, 2, 3, 3, 4, 5, 6)
	if !slices.Equal(x[0], x[1]) || math.Abs(dot(x[0], x[0])-1) > 1e-5 || dot(x[4], x[4]) != 0 {
		t.Error("case or punctuation counts, or a length is not 1, or the empty text's not 0")
	}
	if near, far := dot(x[0], x[2]), dot(x[0], x[3]); near < 0.3 || math.Abs(far) > 0.1 || dot(x[5], x[6]) < 0.5 {
		t.Errorf("a like text has the cosine %v, an unlike one %v, and Chinese %v", near, far, dot(x[5], x[6]))
	}
	pairs := featuresOf(t, &text.Set{First: []string{"yes", "no"}, Second: []string{"no", "yes"}}, 0, 0, 1, 1)
	if cosine := dot(pairs[0], pairs[1]); math.Abs(cosine) > 0.1 {
		t.Errorf("a pair and its reverse have the cosine %v", cosine)
	}
}

func TestGradientsTellTheDirectionOfStripes(t *testing.T) {
	const side = 32
	set := &vision.Set{Side: side}
	for _, phase := range []func(y, x int) int{
		func(y, _ int) int { return y },
		func(y, _ int) int { return y + 2 }, // its negative
		func(_, x int) int { return x },
	} {
		var pixels []byte
		for i := range side * side * vision.Channels {
			pixel := i / vision.Channels
			pixels = append(pixels, byte(phase(pixel/side, pixel%side)/2%2*255))
		}
		set.Images = append(set.Images, pixels)
	}
	x := featuresOf(t, set)
	if along, across := dot(x[0], x[1]), dot(x[0], x[2]); math.Abs(along-across-1) > 0.05 {
		t.Errorf("stripes of one direction have the product %v, and of two %v", along, across)
	}
}

func TestColumnsAreScaledOnTheTrainingRows(t *testing.T) {
	x := featuresOf(t, tabular.NewSet([]float32{1, 3, 10}, 1), 0, 1)
	if got := slices.Concat(x...); !testenv.Near(got, []float64{-1, 1, 8}, 1e-6) {
		t.Errorf("got %v", got)
	}
}
