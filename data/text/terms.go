package text

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"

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
	var tallies []tally
	places := random.NewNumbering()
	var g ngrams
	for _, row := range train {
		g.read(s, row)
		g.words = append(g.words, g.pieces...)
		for _, key := range g.words {
			if place := places.Find(key); place < 0 {
				places.Add(key)
				tallies = append(tallies, tally{1, int32(row)})
			} else if t := &tallies[place]; t.lastRow != int32(row) {
				*t = tally{t.texts + 1, int32(row)}
			}
		}
	}
	var terms []Term
	for place, t := range tallies {
		if t.texts > 1 {
			terms = append(terms, Term{Key: uint64(places.Keys[place]), Rarity: float32(rarity(int(t.texts), len(train)))})
		}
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
	places *random.Numbering
	counts []int32 // all 0 between texts
}

// NewLexicon keeps the slice.
func NewLexicon(terms []Term) *Lexicon {
	l := &Lexicon{terms, random.NewNumbering(), make([]int32, len(terms))}
	for _, term := range terms {
		l.places.Add(random.Key(term.Key))
	}
	return l
}

// TFIDF is that of the terms' Lexicon.
func (s *Set) TFIDF(terms []Term) []Bag { return NewLexicon(terms).TFIDF(s) }

// TFIDF returns each example's bag. A term weighs ln(1 + count)·rarity, and then the words are scaled to a
// squared length of ⅔ and the pieces to ⅓. Scaled as one, the many pieces would drown the words.
func (l *Lexicon) TFIDF(s *Set) []Bag {
	const rowsOfWorker = 1000
	bags := make([]Bag, s.Len())
	workers := min(runtime.GOMAXPROCS(0), 1+len(bags)/rowsOfWorker)
	var others sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		from, to := len(bags)*worker/workers, len(bags)*(worker+1)/workers
		others.Go(func() { l.fill(bags[from:to], s, from, make([]int32, len(l.terms))) })
	}
	l.fill(bags[:len(bags)/workers], s, 0, l.counts)
	others.Wait()
	return bags
}

// fill makes the bags of the rows from one on.
func (l *Lexicon) fill(bags []Bag, s *Set, firstRow int, counts []int32) {
	terms, places := l.terms, l.places
	var bag Bag
	add := func(keys []random.Key, squaredLength float64) {
		first := len(bag.Terms)
		for _, key := range keys {
			place := places.Find(key)
			if place < 0 {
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

	var g ngrams
	for i := range bags {
		g.read(s, firstRow+i)
		bag = Bag{bag.Terms[:0], bag.Weights[:0]}
		add(g.words, 2.0/3)
		add(g.pieces, 1.0/3)
		bags[i] = Bag{slices.Clone(bag.Terms), slices.Clone(bag.Weights)}
	}
}
