package judge

import (
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/maths/random"
)

// folds is how many parts of all the seats may be left out at a time.
const folds = 10

// seating is a task's examples as a fit takes them. Copies with one label share a seat, so that they
// count once. A seat that is alone in its group is left out by a formula. The others are dealt into
// folds, with each group whole, and a fold is left out by a fit without it.
type seating struct {
	kind    Kind
	quick   bool
	classes int
	key     random.Key

	rows, labels []int // of each seat
	// parts has those that are alone, and then each fold.
	parts  []part
	seatOf []int // by example
}

// part is the seats from…to − 1.
type part struct{ from, to int }

func seat(t Task) *seating {
	// firsts has the first example of each seat, and leaders gives each example its seat's.
	var firsts []int
	leaders := data.Span(0, len(t.Rows))
	for _, same := range groups.Members(t.Copies, t.Rows) {
		start := len(firsts)
		for _, i := range same {
			at := slices.IndexFunc(firsts[start:], func(j int) bool { return t.Labels[j] == t.Labels[i] })
			if at < 0 {
				firsts = append(firsts, i)
			} else {
				leaders[i] = firsts[start+at]
			}
		}
	}

	s := &seating{kind: t.Kind, quick: t.Quick || t.Blend, classes: t.Classes, key: t.Key, seatOf: make([]int, len(t.Rows))}
	for _, places := range deal(groups.Members(groups.Join(t.Groups, t.Copies), lists.Pick(t.Rows, firsts))) {
		s.parts = append(s.parts, part{len(s.rows), len(s.rows) + len(places)})
		for _, i := range lists.Pick(firsts, places) {
			s.seatOf[i] = len(s.rows)
			s.rows = append(s.rows, t.Rows[i])
			s.labels = append(s.labels, t.Labels[i])
		}
	}
	s.seatOf = lists.Pick(s.seatOf, leaders)
	return s
}

// deal returns the members that are alone, and then those of each fold. There are as few folds as
// keep each to a small share of all.
func deal(members [][]int) [][]int {
	var alone []int
	var several [][]int
	inSeveral := 0
	for _, group := range members {
		if len(group) == 1 {
			alone = append(alone, group[0])
		} else {
			several = append(several, group)
			inSeveral += len(group)
		}
	}
	k := int(math.Ceil(folds * float64(inSeveral) / float64(len(alone)+inSeveral)))
	return append([][]int{alone}, groups.Deal(several, min(k, len(several)))...)
}
