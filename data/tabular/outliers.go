package tabular

import "math"

// usualRange returns nil unless some numbers lie far beyond all the others, as 999999 for "unknown" does, and
// would flatten them. A long tail has no such gap, and is left alone.
func usualRange(numbers []float32) *[2]float32 {
	const (
		gap     = 10 // how many times as far from the middle the nearest outlier is as the farthest of the others
		flatter = 3  // how many times the deviation grows by the outliers
		few     = 10
	)
	some := spaced(numbers)
	if len(some) == 0 {
		return nil
	}
	middle := some[len(some)/2]

	// The distances go into bands by their binary exponent, which spares a sort.
	var bands [256]struct {
		count             int
		nearest, farthest float32
		squares           float64
	}
	outer, outerSquares := 0, 0.0
	for _, number := range numbers {
		distance := float32(math.Abs(float64(number - middle)))
		if distance == 0 || isMissing(distance) {
			continue
		}
		b := &bands[math.Float32bits(distance)>>23]
		if b.count == 0 || distance < b.nearest {
			b.nearest = distance
		}
		if distance > b.farthest {
			b.farthest = distance
		}
		b.count++
		b.squares += float64(distance) * float64(distance)
		outer++
	}
	for _, b := range bands {
		outerSquares += b.squares
	}

	inner, innerSquares, reach := 0, 0.0, float32(0)
	for _, b := range bands {
		if b.count == 0 {
			continue
		}
		if inner >= few && inner > outer && b.nearest >= gap*reach && outerSquares > flatter*flatter*innerSquares {
			// The margin is for new rows, whose usual numbers go a little further.
			return &[2]float32{middle - 2*reach, middle + 2*reach}
		}
		inner += b.count
		outer -= b.count
		innerSquares += b.squares
		outerSquares -= b.squares
		reach = b.farthest
	}
	return nil
}
