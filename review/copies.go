package review

import (
	"cmp"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/subject"
)

// The actions of DecideCopies.
const (
	// KeepOne leaves one of each group of copies: one that a person has checked, or else one to train on.
	KeepOne = "keep-one"
	// DropInTest drops the examples of the test set that have a copy outside it.
	DropInTest = "drop-in-test"
)

// copyGroups are the groups of copies and near-copies.
type copyGroups struct {
	original []int // by row
	groups   [][]int
}

func (s *Session) copiesOf(t subject.Twins) copyGroups {
	c := copyGroups{original: s.all.CopiesByRow(t)}
	groupOf := map[int]int{} // by original
	for row, original := range c.original {
		if original == row {
			continue
		}
		if _, listed := groupOf[original]; !listed {
			groupOf[original] = len(c.groups)
			c.groups = append(c.groups, []int{original})
		}
		c.groups[groupOf[original]] = append(c.groups[groupOf[original]], row)
	}
	return c
}

// DecideCopies drops copies, as one step, and returns how many.
func (s *Session) DecideCopies(action string) (n int, err error) {
	if action != KeepOne && action != DropInTest {
		return 0, usage.Errorf("the action on copies is %.40q, not %s or %s", action, KeepOne, DropInTest)
	}
	return s.take(func() (edit, error) {
		e := edit{}
		for _, row := range s.spareCopies()[action] {
			e[row] = &subject.Answer{Class: data.Dropped, Purpose: decisions.InBulk}
		}
		return e, nil
	})
}

// spareCopies returns the rows that each action would drop. It needs the lock.
func (s *Session) spareCopies() map[string][]int {
	var others, inTest, left []int
	isTest := func(row int) bool { return s.all.Splits[s.indexOf[row]] == userfiles.Test }
	worth := func(row int) (rank int) {
		if class, checked := s.counted[s.placeOf[row]]; checked && class >= 0 {
			rank += 2
		}
		if !isTest(row) {
			rank++
		}
		return rank
	}
	for _, group := range s.copies.groups {
		left = slices.DeleteFunc(append(left[:0], group...), func(row int) bool {
			answer := s.answers[row]
			return answer.Class == data.Dropped || answer.Purpose == decisions.ToMeasure
		})
		if len(left) < 2 {
			continue
		}
		kept := slices.MaxFunc(left, func(a, b int) int { return cmp.Compare(worth(a), worth(b)) })
		leaks := slices.ContainsFunc(left, func(row int) bool { return !isTest(row) })
		for _, row := range left {
			if row != kept {
				others = append(others, row)
			}
			if leaks && isTest(row) {
				inTest = append(inTest, row)
			}
		}
	}
	return map[string][]int{KeepOne: others, DropInTest: inTest}
}
