package data_test

import (
	"math"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// sorted returns a dataset that is sorted by class.
func sorted(sizes ...int) *data.Dataset {
	d := &data.Dataset{Classes: make([]string, len(sizes))}
	for class, size := range sizes {
		d.Labels = append(d.Labels, slices.Repeat([]int{class}, size)...)
	}
	d.Train = data.Span(0, len(d.Labels))
	return d
}

func split(t *testing.T, d *data.Dataset, setting data.Setting, seed int64) *data.Split {
	s, err := d.Split(setting, seed)
	testenv.Must(t, err)
	return s
}

func TestSplitSizes(t *testing.T) {
	for n, want := range map[int][3]int{188: {150, 19, 19}, 1113: {890, 111, 112}, 4110: {3288, 411, 411}} {
		d := sorted(n/2, n-n/2)
		s := split(t, d, data.Setting{}, 42)
		if got := [3]int{len(s.Train), len(s.Valid), len(s.Test)}; got != want {
			t.Errorf("%d examples are cut into %v, want %v", n, got, want)
		}
		if !slices.Equal(slices.Sorted(slices.Values(slices.Concat(s.Train, s.Valid, s.Test))), d.Train) {
			t.Error("the splits do not hold each example once")
		}
		if slices.Equal(s.Test, split(t, d, data.Setting{}, 666).Test) {
			t.Error("two seeds share a test set")
		}
	}
	_, err := sorted(1, 1).Split(data.Setting{}, 1)
	testenv.WantError(t, err, "too few examples")
}

func TestNoise(t *testing.T) {
	d := sorted(5000, 5000, 5000)
	clean := split(t, d, data.Setting{}, 1)
	for _, p := range []float64{0, 0.4, 1} {
		s := split(t, d, data.Setting{Noise: p}, 1)
		var shifts [3]float64
		for i, label := range s.TrainLabels {
			shifts[(label-clean.TrainLabels[i]+3)%3] += 1 / float64(len(s.Train))
		}
		if math.Abs(shifts[1]-p/2) > 0.03*p || math.Abs(shifts[2]-p/2) > 0.03*p {
			t.Errorf("noise %v moves labels by 0, 1 and 2 classes in the shares %v", p, shifts)
		}
		if !slices.Equal(s.Test, clean.Test) || !slices.Equal(s.Train, clean.Train) || !slices.IsSorted(d.Labels) {
			t.Errorf("noise %v changed the split or the true labels", p)
		}
	}
}

func TestImbalance(t *testing.T) {
	// Class 1 ranks first, and classes 0 and 2 tie.
	d := sorted(90, 100, 90, 2)
	d.Valid = []int{0}
	for ratio, want := range map[float64][4]int{1: {90, 100, 90, 2}, 8: {50, 100, 25, 2}, 1e9: {1, 100, 1, 1}} {
		var got [4]int
		for _, label := range split(t, d, data.Setting{Imbalance: ratio}, 1).TrainLabels {
			got[label]++
		}
		if got != want {
			t.Errorf("imbalance %v keeps %v, want %v", ratio, got, want)
		}
	}
}

func TestNoiseFallsOnWhatImbalanceLeaves(t *testing.T) {
	d := sorted(400, 400)
	uneven := split(t, d, data.Setting{Imbalance: 4}, 1)
	both := split(t, d, data.Setting{Imbalance: 4, Noise: 1}, 1)
	if !slices.Equal(both.Train, uneven.Train) {
		t.Fatal("the noise has changed which examples are kept")
	}
	for i, label := range both.TrainLabels {
		if label == uneven.TrainLabels[i] {
			t.Fatalf("the label of row %d has not changed", both.Train[i])
		}
	}
}
