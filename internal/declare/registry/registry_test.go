package registry

import (
	"slices"
	"testing"
)

func TestANameIsTakenOnce(t *testing.T) {
	r := Registry[int]{}
	panics := func(value int, name string) (did bool) {
		defer func() { did = recover() != nil }()
		r.Add(value, name)
		return false
	}
	r.Add(1, "new")
	r.Add(2, "old")
	if !panics(3, "new") || !panics(4, "Bad name") {
		t.Error("a name that is taken or malformed was added")
	}
	if all := r.All(); !slices.Equal(all, []int{1, 2}) {
		t.Errorf("it holds %v", all)
	}
}

func TestAYieldingNameCanBeTakenOnce(t *testing.T) {
	var r Registry[int]
	r.AddYielding(1, "news")
	if !r.Yields("news") {
		t.Error("the name does not yield")
	}
	r.Add(2, "news")
	if value, _ := r.Get("news"); value != 2 || r.Yields("news") || len(r.All()) != 1 {
		t.Errorf("the name has %d, among %v", value, r.All())
	}
}
