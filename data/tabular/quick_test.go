package tabular_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func inputsOf(values []float32, width int) *tabular.Batch {
	inputs, _ := tabular.NewSet(values, width).Inputs()
	b := inputs.NewBatch().(*tabular.Batch)
	b.Load(data.Span(0, len(values)/width), data.View{})
	return b
}

// A wide column goes through vector kernels, and a column of single numbers does not.
func TestAnEmbeddingIsScaledAsItsNumbersAre(t *testing.T) {
	const rows, width = 12_000, 19 // enough rows for one to lie over 100 deviations out
	stream := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, rows*width)
	for i := range values {
		values[i] = float32(stream.NormFloat64())
	}
	for row := range rows {
		values[row*width] = 7
		values[row*width+1] += 1e6
	}
	values[5*width+2] = 1e9
	values[6*width+3] = float32(math.NaN())
	values[7*width] = float32(math.Inf(1))

	testenv.EachSet(t, func(t *testing.T) {
		wide := inputsOf(values, width)
		for j := range width {
			column := make([]float32, rows)
			for row := range column {
				column[row] = values[row*width+j]
			}
			single := inputsOf(column, 1)
			for row := range rows {
				got, want := wide.Values[row*wide.Width+j], single.Values[row*single.Width]
				if !(math.Abs(float64(got-want)) <= 1e-5) {
					t.Fatalf("number %d of row %d is %v, and on its own %v", j, row, got, want)
				}
			}
		}
	})
}
