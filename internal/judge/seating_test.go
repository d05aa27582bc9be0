package judge

import (
	"reflect"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// Whatever a group's labels are, its members' scores must be the same.
func TestNoLabelOfItsGroupReachesAnExample(t *testing.T) {
	task := rings(300)
	task.Groups = data.Span(0, 300)
	for row := range 120 {
		task.Groups[row] = row % 30
	}
	members := []int{7, 37, 67, 97}
	changed := task
	changed.Labels = slices.Clone(task.Labels)
	for _, row := range members {
		changed.Labels[row] = (task.Labels[row] + 1) % 3
	}
	scores := func(task Task) (ofMembers, ofOthers []float32) {
		s := seat(task)
		all := leftOutAt(t, task, landmarks, 1)
		means, err := s.nearestMeans(t.Context(), device(t), task.Features[0])
		testenv.Must(t, err)
		seats := lists.Pick(s.seatOf, members)
		return slices.Concat(slices.Concat(lists.Pick(all, seats), lists.Pick(means, seats))...), slices.Concat(all...)
	}
	before, othersBefore := scores(task)
	after, othersAfter := scores(changed)
	if !testenv.Near(before, after, 1e-4) {
		t.Errorf("the scores went from %v to %v", before, after)
	}
	if testenv.Near(othersBefore, othersAfter, 1e-3) {
		t.Error("the labels reach no example at all")
	}
}

func TestCopiesCountOnce(t *testing.T) {
	const n = 200
	once := rings(n)
	thrice := once
	thrice.Rows = data.Span(0, 3*n)
	thrice.Labels = slices.Repeat(once.Labels, 3)
	thrice.Copies = slices.Repeat(once.Rows, 3)
	points := slices.Collect(slices.Chunk(once.Features[0].Load(once.Rows), 2))
	thrice.Features = []describe.Features{describe.Vectors("test", slices.Repeat(points, 3))}
	if want := slices.Repeat(fit(t, once, 1).Scores, 3); !reflect.DeepEqual(fit(t, thrice, 1).Scores, want) {
		t.Error("copies change the scores")
	}
}

func TestOneGroupHasNothingToLearnFrom(t *testing.T) {
	task := rings(50)
	task.Groups = make([]int, 50)
	if scores := slices.Concat(fit(t, task, 1).Scores...); slices.Max(scores) != 0 || slices.Min(scores) != 0 {
		t.Errorf("the scores are %v", scores)
	}
}
