package text_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// A word of one letter has no pieces, so the terms are "a" and "b", and "a" at the start.
func TestTFIDFEqualsItsFormula(t *testing.T) {
	set := &text.Set{First: []string{"a a, b", "A c", "b d a", "e", "b c c"}}
	terms, bags := set.FitTFIDF([]int{0, 1, 2, 3}, 100)
	if len(terms) != 3 {
		t.Fatalf("the terms are %v; one that a second text has only outside training is none", terms)
	}
	a, other := math.Log(3)*(1+math.Log(4.0/3)), math.Log(2)*(1+math.Log(2))
	factor := math.Sqrt(2.0 / 3 / (a*a + 2*other*other))
	if want := []float64{a * factor, other * factor, other * factor}; !testenv.Near(bags[0].Weights, want, 1e-6) {
		t.Errorf("the weights are %v, not %v", bags[0].Weights, want)
	}
	mean := float64(bags[0].Weights[0]+bags[1].Weights[0]+bags[2].Weights[1]) / 4
	if math.Abs(float64(terms[0].Mean)-mean) > 1e-6 || len(bags[3].Terms) != 0 || len(bags[4].Terms) != 1 {
		t.Errorf("the terms are %v, and the bags %v", terms, bags)
	}
	if few, _ := set.FitTFIDF([]int{0, 1, 2, 3}, 1); len(few) != 1 || few[0].Key != terms[0].Key {
		t.Errorf("the commonest term is %v", few)
	}
}

func TestTheTextsOfAPairShareNoTerms(t *testing.T) {
	set := &text.Set{First: []string{"river", "river", ""}, Second: []string{"", "", "river"}}
	if _, bags := set.FitTFIDF([]int{0, 1, 2}, 100); len(bags[0].Terms) != 6 || len(bags[2].Terms) != 0 {
		t.Errorf("the bags are %v", bags)
	}
}

// Stored runs find their weights by these keys.
func TestTermsKeepTheirKeys(t *testing.T) {
	set := &text.Set{First: []string{"Été 中", "été 中"}}
	terms, _ := set.FitTFIDF([]int{0, 1}, 100)
	var keys []uint64
	for _, term := range terms {
		keys = append(keys, term.Key)
	}
	want := []uint64{
		0x15cc2f247826477c, 0x4676da7e70ce3513, 0x6706798cc3b9baed, 0x6903a0998f63fba5,
		0x811a69eb2a227eb4, 0xb0114e04ab0dc5d4, 0xb9665d52712e0bde, 0xc40e4dd5d5406100,
	}
	if !slices.Equal(keys, want) {
		t.Errorf("the keys are %#x", keys)
	}
}

func TestManyTextsGetTheBagsThatEachGetsAlone(t *testing.T) {
	const rows = 2500
	set := &text.Set{}
	for row := range rows {
		set.First = append(set.First, string(rune('ꀀ'+row%1000)))
	}
	terms, bags := set.FitTFIDF(data.Span(0, rows), math.MaxInt)
	if len(terms) != 2000 {
		t.Fatalf("1,000 words, each also at the start, make %d terms", len(terms))
	}
	lexicon := text.NewLexicon(terms)
	for row, bag := range bags {
		alone := lexicon.TFIDF(&text.Set{First: set.First[row : row+1]})[0]
		if len(bag.Terms) != 2 || !reflect.DeepEqual(bag, alone) {
			t.Fatalf("row %d has the bag %v, and alone %v", row, bag, alone)
		}
	}
}
