package copies

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestExact(t *testing.T) {
	rows := []string{"a", "b", "a", "c", "b", "a"}
	got := Exact(len(rows), func(w io.Writer, row int) { _, _ = io.WriteString(w, rows[row]) })
	if want := []int{0, 1, 0, 3, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// cloud has normal points in so many dimensions, as their projections.
func cloud(stream *rand.Rand, n, dimensions int) []Sketch {
	axes := make([]Sketch, dimensions)
	for i := range axes {
		axes[i] = step(stream, Sketch{}, 1)
	}
	sketches := make([]Sketch, n)
	for i := range sketches {
		for _, axis := range axes {
			along := float32(stream.NormFloat64())
			for j, value := range axis {
				sketches[i][j] += along * value
			}
		}
	}
	return sketches
}

// step goes about so far in a random direction.
func step(stream *rand.Rand, from Sketch, length float64) Sketch {
	for j := range from {
		from[j] += float32(length * stream.NormFloat64() / math.Sqrt(Width))
	}
	return from
}

func TestNearFindsPlantedPairsAndHardlyAnyOther(t *testing.T) {
	const n, planted = 3000, 100
	for _, dimensions := range []int{2, 8, 64} {
		stream := rand.New(rand.NewPCG(1, uint64(dimensions)))
		sketches := cloud(stream, n, dimensions)
		radius := radiusOf(t, sketches)
		for i := range planted {
			sketches = append(sketches, step(stream, sketches[i], 0.7*radius))
		}
		near, err := Near(sketches, radius, 2, atOnce)
		if err != nil {
			t.Fatal(err)
		}
		found, others := 0, 0
		for i, original := range near {
			if i >= n && original == i-n {
				found++
			} else if original != i {
				others++
			}
		}
		if radius == 0 || found < planted-2 || others > 3 {
			t.Errorf("in %d dimensions, within %.2g: %d of %d pairs, and %d others", dimensions, radius, found, planted, others)
		}
	}
}

func TestAChainIsNotOneGroup(t *testing.T) {
	sketches := make([]Sketch, 6)
	for i := range sketches {
		sketches[i][0] = 0.6 * float32(i)
	}
	near, err := Near(sketches, 1, 1, atOnce)
	if err != nil {
		t.Fatal(err)
	}
	if want := []int{0, 0, 2, 2, 4, 4}; !slices.Equal(near, want) {
		t.Errorf("got %v, want %v", near, want)
	}
}

func TestRadiusIsNotMisledWhenAllHaveCopies(t *testing.T) {
	stream := rand.New(rand.NewPCG(3, 4))
	sketches := cloud(stream, 500, 64)
	alone := radiusOf(t, sketches)
	for _, sketch := range sketches {
		sketches = append(sketches, step(stream, sketch, 0.01))
	}
	if doubled := radiusOf(t, sketches); math.Abs(doubled/alone-1) > 0.1 {
		t.Errorf("the radius goes from %v to %v", alone, doubled)
	}
}

func atOnce(count int, do func(i int) error) error {
	var group errgroup.Group
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func radiusOf(t *testing.T, sketches []Sketch) float64 {
	radius, err := Radius(sketches, 1, atOnce)
	if err != nil {
		t.Fatal(err)
	}
	return radius
}
