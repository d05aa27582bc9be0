package option_test

import (
	"testing"

	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

type word string

type settings struct {
	Columns []string `flag:"column"`
	Word    word     `flag:"word"`
	Size    int      `flag:"size" range:"(0,)"`
	Exact   bool     `flag:"exact"`
}

func TestEachKindIsSetAndDescribed(t *testing.T) {
	var s settings
	if text := option.Describe(&s); text != "" {
		t.Errorf("the defaults read %q", text)
	}
	fields := option.Fields(&s)
	for i, texts := range [][]string{{"a", "b"}, {"c"}, {"64"}, {"TRUE"}} {
		testenv.Must(t, fields[i].Set(texts...))
	}
	if text := option.Describe(&s); text != "column a,b word c size 64 exact true" {
		t.Errorf("%+v reads %q", s, text)
	}
	for _, text := range []string{"0", "1.5", "NaN", "1e30", "big"} {
		testenv.WantError(t, fields[2].Set(text), "size must be a whole number > 0")
	}
	testenv.WantError(t, fields[3].Set("maybe"), "exact must be true or false")
}
