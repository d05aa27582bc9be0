package describe

import (
	"fmt"
	"math"
	"slices"
)

// Features are numbers for each row of a dataset. They serve several goroutines at once.
type Features struct {
	// Name says what they are, for the user.
	Name  string
	Width int
	// BesideNet says that they hold what a pretrained net's features lack.
	BesideNet bool
	// Warnings say what of the examples they do not see.
	Warnings []string
	// Fill writes those of some rows over zeros, each a stride after the last.
	Fill func(values []float32, stride int, rows []int)
}

// Load returns those of some rows, one after another.
func (f Features) Load(rows []int) []float32 {
	values := make([]float32, len(rows)*f.Width)
	f.Fill(values, f.Width, rows)
	return values
}

// Vectors returns features that are given, a row for each of the dataset's.
func Vectors(name string, vectors [][]float32) Features {
	return ByRow(name, len(vectors[0]), func(vector []float32, row int) { copy(vector, vectors[row]) })
}

// ByRow returns features that fill writes into a row of zeros.
func ByRow(name string, width int, fill func(vector []float32, row int)) Features {
	return Features{Name: name, Width: width, Fill: func(values []float32, stride int, rows []int) {
		for i, row := range rows {
			fill(values[i*stride:][:width], row)
		}
	}}
}

// ToUnitLength leaves zeros as they are.
func ToUnitLength(vector []float32) {
	length := float32(math.Sqrt(SquaredLength(vector)))
	if length == 0 {
		return
	}
	var places [512]uint16
	for part := range slices.Chunk(vector, len(places)) {
		for _, j := range NotZero(places[:], part) {
			part[j] /= length
		}
	}
}

// SquaredLength sums in float64.
func SquaredLength(values []float32) float64 {
	var a, b, c, d float64 // one sum would wait for each addition
	for ; len(values) >= 4; values = values[4:] {
		a += float64(values[0]) * float64(values[0])
		b += float64(values[1]) * float64(values[1])
		c += float64(values[2]) * float64(values[2])
		d += float64(values[3]) * float64(values[3])
	}
	for _, value := range values {
		a += float64(value) * float64(value)
	}
	return a + b + c + d
}

// Fixed returns the FixedFeatures of any examples, or says that they have none.
func Fixed(examples any, rows []int) (Features, error) {
	featured, ok := examples.(Featured)
	if !ok {
		return Features{}, fmt.Errorf("it has no features for examples of the type %T; set judge=net", examples)
	}
	return featured.FixedFeatures(rows), nil
}

// Joined returns the first features followed by the second, which are multiplied by a factor.
func Joined(first, second Features, factor float64) Features {
	both := first
	both.Name += " with " + second.Name
	both.Width += second.Width
	scale := float32(factor)
	both.Fill = func(values []float32, stride int, rows []int) {
		if len(rows) == 0 {
			return
		}
		first.Fill(values, stride, rows)
		second.Fill(values[first.Width:], stride, rows)
		for i := range rows {
			right := values[i*stride+first.Width:][:second.Width]
			for j := range right {
				right[j] *= scale
			}
		}
	}
	return both
}
