package frozen

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// Beside a text's features, a head reads the tf-idf of its words and of their pieces, which has the names and
// the terms that a pretrained net does not know. Their weights take plain gradient steps. Adam would move a
// word that two texts have as fast as any, and would visit the whole vocabulary at every step.

const (
	// WordsRevision is part of a run's identity, and is raised when a change here alters the results.
	WordsRevision = 1
	// WordsFile holds a run's terms: for each, a 64-bit key and a 32-bit rarity, little-endian.
	WordsFile = "terms.bin"

	// These two were chosen on held-out parts of the training sets of six datasets, with true, given and
	// flipped labels. A faster rate gains a little on true labels, and loses more on flipped ones.
	wordsRate = 8
	// besideWords scales the body's features, which would otherwise fit the labels before the words could.
	besideWords = 0.2

	// mostWeights bounds the terms times the classes. The rarest terms are left out.
	mostWeights = 1 << 24
)

// words is the part of a head that reads them.
type words struct {
	texts   *text.Set
	classes int
	terms   []text.Term // nil until they are counted or restored
	bags    []text.Bag
}

// ReadsWords reports whether the head has more than the body's features of a text.
func (h *Head) ReadsWords() bool { return h.words != nil }

// RestoreWords takes the content of a run's WordsFile, in place of counting the training texts.
func (h *Head) RestoreWords(content []byte) error {
	terms := make([]text.Term, len(content)/binary.Size(text.Term{}))
	read, err := binary.Decode(content, binary.LittleEndian, terms)
	if err != nil || read != len(content) || slices.ContainsFunc(terms, func(t text.Term) bool { return !(t.Rarity >= 1) }) {
		return errors.New("it is not a list of terms")
	}
	h.words.terms = terms
	return nil
}

// countWords completes the plan. It waits until a net is needed, since a stored result needs none.
func (h *Head) countWords() {
	w := h.words
	if w == nil || w.bags != nil {
		return
	}
	if w.terms == nil {
		w.terms = w.texts.Terms(h.train)
		w.terms = w.terms[:min(len(w.terms), mostWeights/w.classes)]
	}
	w.bags = w.texts.TFIDF(w.terms)
	content, _ := binary.Append(nil, binary.LittleEndian, w.terms) // they have a fixed size
	h.Plan.Files = map[string][]byte{WordsFile: content}
	h.Plan.Head.Sparse = model.Sparse{Name: "words", Inputs: len(w.terms), Pace: wordsRate / h.Plan.Recipe.Rate}
}

// load makes the matrix of some rows, in the memory of an earlier one.
func (w *words) load(rows []int, old tensor.CSR) tensor.CSR {
	m := tensor.CSR{Cols: len(w.terms), Start: append(old.Start[:0], 0), Index: old.Index[:0], Weight: old.Weight[:0]}
	for _, row := range rows {
		m.Index = append(m.Index, w.bags[row].Terms...)
		m.Weight = append(m.Weight, w.bags[row].Weights...)
		m.Start = append(m.Start, int32(len(m.Index)))
	}
	return m
}
