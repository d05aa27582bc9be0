package copies

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/curbench-go/curbench/internal/maths/random"
)

// Width is how many numbers a Sketch has. They keep distances to about a sixteenth.
const Width = 128

// Sketch is an example's projection on random directions.
type Sketch [Width]float32

// Each calls a function for 0 to count − 1, on several threads, and returns the first error.
type Each = func(count int, do func(i int) error) error

// Near returns, for each sketch, an earlier one that lies within the radius and is itself near none
// before it, or else its own place.
//
// Each round sorts the sketches by the side of the mean on which some of their numbers lie, and compares
// those that come close in that order (Charikar, STOC 2002). It can miss a pair, the more likely the
// farther apart it is.
func Near(sketches []Sketch, radius float64, key random.Key, each Each) ([]int, error) {
	const rounds, window = 32, 8
	limit := float32(radius * radius)
	earliest := make([]int, len(sketches))
	for i := range earliest {
		earliest[i] = i
	}
	var mu sync.Mutex // of earliest
	sides := sidesOf(sketches)
	err := each(rounds, func(round int) error {
		order := sortBySides(sketches, sides, key.At(round).Rand().Perm(Width))
		for at, a := range order {
			for _, b := range order[max(at-window, 0):at] {
				if squaredDistance(&sketches[a], &sketches[b], limit) <= limit {
					mu.Lock()
					earliest[max(a, b)] = min(earliest[max(a, b)], a, b)
					mu.Unlock()
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A chain of small steps must not join two that are far apart.
	for i, neighbour := range earliest {
		earliest[i] = earliest[neighbour]
		if squaredDistance(&sketches[i], &sketches[earliest[i]], limit) > limit {
			earliest[i] = i
		}
	}
	return earliest, nil
}

// sides has a bit for each number of a sketch, which says whether it is above the mean.
type sides [Width / 64]uint64

func sidesOf(sketches []Sketch) []sides {
	var mean Sketch
	for i := range sketches {
		for j, value := range &sketches[i] {
			mean[j] += value / float32(len(sketches))
		}
	}
	all := make([]sides, len(sketches))
	for i := range sketches {
		for j, value := range &sketches[i] {
			all[i][j/64] |= uint64(math.Float32bits(mean[j]-value)>>31) << (j % 64)
		}
	}
	return all
}

// sortBySides breaks ties by one more number, since data of few dimensions has few patterns of sides.
func sortBySides(sketches []Sketch, all []sides, numbers []int) []int {
	const bits = 32
	entries := make([]uint64, len(sketches)) // some sides, and then the place
	for i, sides := range all {
		var some uint64
		for bit, j := range numbers[:bits] {
			some |= sides[uint(j)/64] >> (uint(j) % 64) & 1 << uint(bit&63)
		}
		entries[i] = some<<bits | uint64(i)
	}
	slices.Sort(entries)
	order := make([]int, len(entries))
	byNumber := func(a, b int) int {
		return cmp.Or(cmp.Compare(sketches[a][numbers[bits]], sketches[b][numbers[bits]]), a-b)
	}
	tied := 0
	for i, entry := range entries {
		order[i] = int(uint32(entry))
		if i+1 == len(entries) || entries[i+1]>>bits != entry>>bits {
			slices.SortFunc(order[tied:i+1], byNumber)
			tied = i + 1
		}
	}
	return order
}

// squaredDistance stops soon after the sum has passed the limit.
func squaredDistance(a, b *Sketch, limit float32) (sum float32) {
	const step = 32
	for first := 0; first < Width && sum <= limit; first += step {
		x, y := (*[step]float32)(a[first:]), (*[step]float32)(b[first:])
		for j := 0; j < step-3; j += 4 {
			p, q, r, s := x[j]-y[j], x[j+1]-y[j+1], x[j+2]-y[j+2], x[j+3]-y[j+3]
			sum += (p*p + q*q) + (r*r + s*s)
		}
	}
	return sum
}

// Radius returns a distance within which hardly any two sketches lie by chance: at most a quarter of the
// usual one to the fifth neighbour, which a few copies of each example leave as it is.
//
// In d dimensions the number of neighbours within a distance r grows as r^d. So the fifth and the tenth
// neighbour give d, and data of few dimensions, where close pairs are common, gets a smaller radius.
func Radius(sketches []Sketch, key random.Key, each Each) (float64, error) {
	const samples, chance = 127, 1e-5
	if len(sketches) <= 10 {
		return 0, nil
	}
	sample := key.Rand().Perm(len(sketches))[:min(samples, len(sketches))]
	distances := make([][]float32, len(sample))
	err := each(len(sample), func(i int) error {
		distances[i] = nearestTo(sketches, sample[i], 10)
		return nil
	})
	if err != nil {
		return 0, err
	}
	var fifths, growths []float64
	for _, nearest := range distances {
		if fifth, tenth := nearest[4], nearest[9]; fifth > 0 {
			fifths = append(fifths, math.Sqrt(float64(fifth)))
			growths = append(growths, math.Sqrt(float64(tenth/fifth)))
		}
	}
	if fifths == nil {
		return 0, nil
	}
	dimensions := math.Ln2 / math.Log(median(growths))
	return median(fifths) * min(0.25, math.Pow(chance, 1/dimensions)), nil
}

// nearestTo returns the squared distances from one sketch to its nearest others, in order.
func nearestTo(sketches []Sketch, i, count int) []float32 {
	nearest := slices.Repeat([]float32{math.MaxFloat32}, count)
	for j := range sketches {
		farthest := nearest[count-1]
		distance := squaredDistance(&sketches[i], &sketches[j], farthest)
		if j != i && distance < farthest {
			nearest[count-1] = distance
			slices.Sort(nearest)
		}
	}
	return nearest
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
