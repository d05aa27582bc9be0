package groups

import (
	"reflect"
	"testing"
)

func TestByHand(t *testing.T) {
	grouping := []int{4, 3, 4, 1, 3, 5}
	for _, c := range []struct{ got, want any }{
		{Members(grouping, []int{4, 0, 1, 3, 2}), [][]int{{0, 2}, {1, 4}, {3}}},
		{Members(nil, []int{4, 4}), [][]int{{0}, {1}}},
		{Among(grouping, []int{0, 1, 3}), false},
		{Among(grouping, []int{0, 1, 2}), true},
		{Join(grouping, []int{0, 1, 2, 3, 2, 5}), []int{0, 0, 0, 3, 0, 5}},
		{Join(nil, grouping), []int{0, 1, 0, 3, 1, 5}},
		{Deal([][]int{{0, 1, 2}, {3}, {4}, {5, 6}}, 2), [][]int{{0, 1, 2}, {3, 4, 5, 6}}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}
