package text

import (
	"cmp"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/random"
)

// Term is an n-gram that several training texts have.
type Term struct {
	Key uint64
	// Rarity is its inverse document frequency, and Mean its mean weight in the training texts.
	Rarity, Mean float32
}

// FitTFIDF returns the commonest terms of the training rows, and the TFIDF of all rows.
func (s *Set) FitTFIDF(train []int, most int) ([]Term, []Bag) {
	terms := s.terms(train)
	terms = terms[:min(len(terms), most)]
	bags := s.TFIDF(terms)
	sums := make([]float64, len(terms))
	for _, row := range train {
		for i, place := range bags[row].Terms {
			sums[place] += float64(bags[row].Weights[i])
		}
	}
	for i, sum := range sums {
		terms[i].Mean = float32(sum / float64(len(train)))
	}
	return terms, bags
}

// terms lists the n-grams that at least two of some rows have, the commonest first.
func (s *Set) terms(train []int) []Term {
	type tally struct{ texts, lastRow int32 }
	tallies := map[random.Key]tally{}
	var terms []Term
	var g ngrams
	for _, row := range train {
		g.read(s, row)
		for _, key := range append(g.words, g.pieces...) {
			t := tallies[key]
			if t.texts > 0 && t.lastRow == int32(row) {
				continue
			}
			tallies[key] = tally{t.texts + 1, int32(row)}
			if t.texts == 1 {
				terms = append(terms, Term{Key: uint64(key)})
			}
		}
	}
	for i, term := range terms {
		terms[i].Rarity = float32(rarity(int(tallies[random.Key(term.Key)].texts), len(train)))
	}
	slices.SortFunc(terms, func(a, b Term) int {
		return cmp.Or(cmp.Compare(a.Rarity, b.Rarity), cmp.Compare(a.Key, b.Key))
	})
	return terms
}

// rarity is the weight of an n-gram that some of all texts have.
func rarity(some, all int) float64 {
	if some < 2 { // it links no two examples, and would only blur the others
		return 0
	}
	return 1 + math.Log(float64(all)/float64(some))
}

// Bag is the terms that an example has, by their places in a list, and a weight for each.
type Bag struct {
	Terms   []int32
	Weights []float32
}

// Lexicon is some terms, ready to be looked up. It serves one call at a time.
type Lexicon struct {
	terms  []Term
	places map[random.Key]int32
	counts []int32 // all 0 between texts
}

// NewLexicon keeps the slice.
func NewLexicon(terms []Term) *Lexicon {
	l := &Lexicon{terms, make(map[random.Key]int32, len(terms)), make([]int32, len(terms))}
	for i, term := range terms {
		l.places[random.Key(term.Key)] = int32(i)
	}
	return l
}

// TFIDF is that of the terms' Lexicon.
func (s *Set) TFIDF(terms []Term) []Bag { return NewLexicon(terms).TFIDF(s) }

// TFIDF returns each example's bag. A term weighs ln(1 + count)·rarity, and then the words are scaled to a
// squared length of ⅔ and the pieces to ⅓. Scaled as one, the many pieces would drown the words.
func (l *Lexicon) TFIDF(s *Set) []Bag {
	terms, places, counts := l.terms, l.places, l.counts
	var bag Bag
	add := func(keys []random.Key, squaredLength float64) {
		first := len(bag.Terms)
		for _, key := range keys {
			place, known := places[key]
			if !known {
				continue
			}
			if counts[place] == 0 {
				bag.Terms = append(bag.Terms, place)
			}
			counts[place]++
		}
		squares := 0.0
		for _, place := range bag.Terms[first:] {
			weight := math.Ln2
			if counts[place] > 1 {
				weight = math.Log1p(float64(counts[place]))
			}
			weight *= float64(terms[place].Rarity)
			counts[place] = 0
			bag.Weights = append(bag.Weights, float32(weight))
			squares += weight * weight
		}
		factor := float32(math.Sqrt(squaredLength / squares))
		for i := first; i < len(bag.Weights); i++ {
			bag.Weights[i] *= factor
		}
	}

	bags := make([]Bag, s.Len())
	var g ngrams
	for row := range bags {
		g.read(s, row)
		bag = Bag{bag.Terms[:0], bag.Weights[:0]}
		add(g.words, 2.0/3)
		add(g.pieces, 1.0/3)
		bags[row] = Bag{slices.Clone(bag.Terms), slices.Clone(bag.Weights)}
	}
	return bags
}
