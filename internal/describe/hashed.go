package describe

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/curbench-go/curbench/internal/maths/random"
)

// Sorted returns the keys in order. They are hashes, so their first bits put nearly all in their place.
func Sorted(keys []random.Key) []random.Key {
	const mostBits = 11
	if len(keys) > 1<<mostBits {
		return slices.Sorted(slices.Values(keys))
	}
	used := min(bits.Len(uint(len(keys)))+1, mostBits)
	shift := 64 - used
	var ends [1 << mostBits]uint16
	for _, key := range keys {
		ends[key>>shift]++
	}
	total := uint16(0)
	for i, count := range ends[:1<<used] {
		total += count
		ends[i] = total
	}
	sorted := make([]random.Key, len(keys))
	for _, key := range keys {
		ends[key>>shift]--
		sorted[ends[key>>shift]] = key
	}
	for i := range sorted {
		for j := i; j > 0 && sorted[j-1] > sorted[j]; j-- {
			sorted[j-1], sorted[j] = sorted[j], sorted[j-1]
		}
	}
	return sorted
}

var ofOne = math.Log1p(1)

// AddHashed adds ln(1 + count)·weight for each distinct one of some Sorted keys, at a place and with a sign that
// the key gives. That keeps distances about as they are among the counts themselves. The vector's length is a
// power of 2.
func AddHashed(vector []float32, keys []random.Key, weight func(random.Key) float64) {
	for len(keys) > 0 {
		key, count := keys[0], 1
		for count < len(keys) && keys[count] == key {
			count++
		}
		keys = keys[count:]
		size := ofOne
		if count > 1 {
			size = math.Log1p(float64(count))
		}
		sign := 1 - 2*float32(key>>63)
		vector[int(key)&(len(vector)-1)] += sign * float32(size*weight(key))
	}
}

// NotZero sets the first places to those of the values that are not 0, and returns them. It needs as many as there
// are values.
func NotZero(places []uint16, values []float32) []uint16 {
	count := uint32(0)
	for j, value := range values {
		places[count] = uint16(j)
		count += -(math.Float32bits(value) &^ (1 << 31)) >> 31 // a branch would often be mispredicted
	}
	return places[:count]
}

// Hashed is ByRow for at most 4,096 features that are mostly 0, and dear to make. It remembers those of the first
// rows that it is asked for.
func Hashed(name string, width, rows int, fill func(vector []float32, row int)) Features {
	const widest, mostRemembered = 4096, 4 << 20
	type entries struct {
		places []uint16
		values []float32
	}
	known := make([]atomic.Pointer[entries], rows)
	var remembered atomic.Int64
	return ByRow(name, width, func(vector []float32, row int) {
		if e := known[row].Load(); e != nil {
			for at, j := range e.places {
				vector[j] = e.values[at]
			}
			return
		}
		fill(vector, row)
		if remembered.Load() > mostRemembered {
			return
		}
		var places [widest]uint16
		e := &entries{places: slices.Clone(NotZero(places[:], vector))}
		e.values = make([]float32, len(e.places))
		for at, j := range e.places {
			e.values[at] = vector[j]
		}
		known[row].Store(e)
		remembered.Add(int64(len(e.places)) + 10) // and its headers
	})
}
