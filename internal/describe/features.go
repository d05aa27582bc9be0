package describe

import (
	"fmt"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/random"
)

// Features are numbers for each row of a dataset. They serve one goroutine at a time.
type Features struct {
	// Name says what they are, for the user.
	Name  string
	Width int
	// BesideNet says that they hold what a pretrained net's features lack.
	BesideNet bool
	// Warnings say what of the examples they do not see.
	Warnings []string
	// Load returns those of some rows, one after another, in a slice that the caller may change.
	Load func(rows []int) []float32
}

// Vectors returns features that are given, a row for each of the dataset's.
func Vectors(name string, vectors [][]float32) Features {
	return ByRow(name, len(vectors[0]), func(vector []float32, row int) { copy(vector, vectors[row]) })
}

// ByRow returns features that fill writes into a row of zeros.
func ByRow(name string, width int, fill func(vector []float32, row int)) Features {
	return Features{Name: name, Width: width, Load: func(rows []int) []float32 {
		values := make([]float32, len(rows)*width)
		for i, row := range rows {
			fill(values[i*width:][:width], row)
		}
		return values
	}}
}

// AddHashed adds ln(1 + count)·weight for each distinct key, at a place and with a sign that the key
// gives. That keeps distances about as they are among the counts themselves. It sorts the keys.
func AddHashed(vector []float32, keys []random.Key, weight func(random.Key) float64) {
	slices.Sort(keys)
	for len(keys) > 0 {
		key, count := keys[0], 1
		for count < len(keys) && keys[count] == key {
			count++
		}
		keys = keys[count:]
		value := float32(math.Log1p(float64(count)) * weight(key))
		if key>>63 == 1 {
			value = -value
		}
		vector[uint64(key)%uint64(len(vector))] += value
	}
}

// ToUnitLength leaves zeros as they are.
func ToUnitLength(vector []float32) {
	length := float32(math.Sqrt(SquaredLength(vector)))
	if length == 0 {
		return
	}
	for j := range vector {
		vector[j] /= length
	}
}

// SquaredLength sums in float64.
func SquaredLength(values []float32) float64 {
	sum := 0.0
	for _, value := range values {
		sum += float64(value) * float64(value)
	}
	return sum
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
	both.Load = func(rows []int) []float32 {
		left, right := first.Load(rows), second.Load(rows)
		for i := range right {
			right[i] *= float32(factor)
		}
		values := make([]float32, 0, len(rows)*both.Width)
		for i := range rows {
			values = append(values, left[i*first.Width:][:first.Width]...)
			values = append(values, right[i*second.Width:][:second.Width]...)
		}
		return values
	}
	return both
}
