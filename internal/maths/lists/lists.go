// Package lists has the few things on slices that package slices lacks.
package lists

type number interface {
	int | int32 | float32 | float64
}

// Pick returns the values at some places, in the order of those.
func Pick[T any](values []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// Convert returns the values in another type.
func Convert[To, From number](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

// Count returns how many of the labels name each class.
func Count[N number](labels []int, classes int) []N {
	sizes := make([]N, classes)
	for _, label := range labels {
		sizes[label]++
	}
	return sizes
}
