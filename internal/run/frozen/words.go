package frozen

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// Beside a text's features, a head may read the tf-idf of its words and of their pieces, which has the names
// and the terms that a pretrained net does not know. Their weights take plain gradient steps. Adam would move
// a word that two texts have as fast as any, and would visit the whole vocabulary at every step.

const (
	// WordsRevision is part of a run's identity, and is raised when a change here alters the results.
	WordsRevision = 2
	// WordsFile holds a run's terms, in the little-endian bytes of text.Term. It is empty if they did not help.
	WordsFile = "terms.bin"

	// These two were chosen on held-out parts of the training sets of six datasets, with true, given and
	// flipped labels. A faster rate gains a little on true labels, and loses more on flipped ones.
	wordsRate = 8
	// besideWords scales the body's features, which would otherwise fit the labels before the words could.
	besideWords = 0.2

	// mostWeights bounds the terms times the classes. The rarest terms are left out.
	mostWeights = 1 << 24
	// Terms that are not centred learn how common each class is, at the cost of the rare ones. Every step
	// visits those that are, so they are only the commonest, which make most of the mean.
	mostCentred, mostCentredWeights = 1 << 11, 1 << 15
)

// words is the part of a head that reads them.
type words struct {
	texts   *text.Set
	classes int

	terms []text.Term
	bags  []text.Bag // nil without terms
	// centre is added to each example's bag.
	centre text.Bag
	// known says that the terms have been counted or restored, and settled that they will not be dropped.
	known, settled bool
}

// MayReadWords reports whether the head is one that keeps a WordsFile.
func (h *Head) MayReadWords() bool { return h.words != nil }

func (h *Head) readsWords() bool { return h.Plan.Head.Sparse.Inputs > 0 }

// RestoreWords takes the content of a run's WordsFile, in place of counting the training texts.
func (h *Head) RestoreWords(content []byte) error {
	terms := make([]text.Term, len(content)/binary.Size(text.Term{}))
	read, err := binary.Decode(content, binary.LittleEndian, terms)
	if err != nil || read != len(content) || slices.ContainsFunc(terms, isDamaged) {
		return errors.New("it is not a list of terms")
	}
	if w := h.words; !w.known || !slices.Equal(terms, w.terms) {
		h.takeTerms(terms, nil)
	}
	h.words.settled = true
	return nil
}

func isDamaged(t text.Term) bool { return !(t.Rarity >= 1 && t.Mean >= 0) }

// countWords waits until a net is needed, since a stored result needs none.
func (h *Head) countWords() {
	w := h.words
	if w == nil || w.known {
		return
	}
	h.takeTerms(w.texts.FitTFIDF(h.train, mostWeights/w.classes))
}

// takeTerms completes the plan. It makes the bags if they are nil.
func (h *Head) takeTerms(terms []text.Term, bags []text.Bag) {
	w := h.words
	if bags == nil && len(terms) > 0 {
		bags = w.texts.TFIDF(terms)
	}
	w.terms, w.bags, w.known = terms, bags, true
	w.centre = text.Bag{}
	for i, term := range terms[:min(len(terms), mostCentred, 1+mostCentredWeights/w.classes)] {
		w.centre.Terms = append(w.centre.Terms, int32(i))
		w.centre.Weights = append(w.centre.Weights, -term.Mean)
	}
	content, _ := binary.Append(nil, binary.LittleEndian, terms) // they have a fixed size
	h.Plan.Files = map[string][]byte{WordsFile: content}
	h.Plan.Head.Sparse = model.Sparse{Name: "words", Inputs: len(terms)}
	h.paceWords(protocol.BatchSize)
}

// paceWords sees to it that an example of a small batch moves its words no further than one of the usual.
func (h *Head) paceWords(batchSize int) {
	share := min(float64(batchSize)/protocol.BatchSize, 1)
	h.Plan.Head.Sparse.Pace = share * wordsRate / h.Plan.Recipe.Rate
}

// load makes the matrix of some rows, in the memory of an earlier one.
func (w *words) load(rows []int, old tensor.CSR) tensor.CSR {
	m := tensor.CSR{Cols: len(w.terms), Start: append(old.Start[:0], 0), Index: old.Index[:0], Weight: old.Weight[:0]}
	add := func(bag text.Bag) {
		m.Index = append(m.Index, bag.Terms...)
		m.Weight = append(m.Weight, bag.Weights...)
		m.Start = append(m.Start, int32(len(m.Index)))
	}
	for _, row := range rows {
		add(w.bags[row])
	}
	add(w.centre)
	return m
}
