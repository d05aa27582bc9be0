// Package tokenizer turns text into the token ids that Hugging Face's tokenisers give.
//
// A text passes through the stages that a tokenizer.json describes, each of which has a file here:
// the added tokens are taken out, the rest is normalised and split into words, a model cuts each
// word into tokens, and a template puts the special tokens around them. A stage or an option that
// is not implemented is refused by name.
package tokenizer

import "strings"

// Tokenizer is safe for concurrent use. Its stages are plain values, so that they can be compared.
type Tokenizer struct {
	// rawTokens are looked for before the text is normalised, and normalTokens after.
	rawTokens, normalTokens addedTokens
	normalizers             []normalizer
	splitters               []splitter
	model                   model
	single, pair            template

	size int
	// stopsAtSpaces says that no stage looks across a space.
	stopsAtSpaces bool
	// filler stands for an example that would have no token at all.
	filler int32
}

// model cuts words into tokens.
type model interface {
	appendTokens(ids []int32, word string) []int32
	// unknownID is none if every text can be written.
	unknownID() int32
}

// none is no token's id.
const none = -1

// Size returns the number of ids.
func (t *Tokenizer) Size() int { return t.size }

// Specials returns how many tokens are put around one text, or around a pair.
func (t *Tokenizer) Specials(texts int) int { return len(t.template(texts)) - texts }

// Segments returns how many kinds of segment one text, or a pair, is made of: 1 or 2.
func (t *Tokenizer) Segments(texts int) int {
	slots := t.template(texts)
	return slots[len(slots)-1].segment + 1
}

func (t *Tokenizer) template(texts int) template {
	if texts == 1 {
		return t.single
	}
	return t.pair
}

// Encoder is for one goroutine.
type Encoder struct {
	// Tally covers all the examples so far.
	Tally Tally

	tokenizer *Tokenizer
	limit     int

	// stretches is for text as it was written, and normalWords for what the splitters make of it.
	stretches, normalWords cache
	// These are kept for their memory.
	parts [2][]int32
	words [2][]string
}

// Encoder returns one that cuts examples at limit tokens, which must be more than the Specials.
func (t *Tokenizer) Encoder(limit int) *Encoder {
	return &Encoder{tokenizer: t, limit: limit, stretches: cache{}, normalWords: cache{}}
}

// Encode appends the tokens of one text or of a pair to ids, at least one. It also returns how many
// of them make up the first segment.
func (e *Encoder) Encode(ids []int32, texts ...string) (all []int32, firstSegment int) {
	t := e.tokenizer
	e.parts[1] = e.parts[1][:0]
	for i, text := range texts {
		e.parts[i] = t.rawTokens.split(e.parts[i][:0], text, e.appendRaw)
	}
	specials := t.Specials(len(texts))
	first, second := fit(len(e.parts[0]), len(e.parts[1]), e.limit-specials)
	e.Tally.add(e.parts, first+second, specials, t.model.unknownID())
	if specials+first+second == 0 {
		return append(ids, t.filler), 1
	}
	return t.template(len(texts)).fill(ids, e.parts[0][:first], e.parts[1][:second])
}

func (e *Encoder) appendRaw(ids []int32, text string) []int32 {
	if !e.tokenizer.stopsAtSpaces {
		return e.appendStretch(ids, text)
	}
	// Frequent words then skip all the stages, which makes BERT's tokeniser several times as fast.
	for stretch := range strings.SplitSeq(text, " ") {
		ids = e.stretches.appendTokens(ids, stretch, e.appendStretch)
	}
	return ids
}

func (e *Encoder) appendStretch(ids []int32, text string) []int32 {
	return e.tokenizer.normalTokens.split(ids, normalize(e.tokenizer.normalizers, text), e.appendNormal)
}

func (e *Encoder) appendNormal(ids []int32, text string) []int32 {
	words, spare := append(e.words[0][:0], text), e.words[1]
	for _, s := range e.tokenizer.splitters {
		spare = spare[:0]
		for _, word := range words {
			spare = s.appendWords(spare, word)
		}
		words, spare = spare, words
	}
	e.words = [2][]string{words, spare}
	for _, word := range words {
		ids = e.normalWords.appendTokens(ids, word, e.tokenizer.model.appendTokens)
	}
	return ids
}

// cache remembers the tokens of frequent words.
type cache map[string][]int32

func (c cache) appendTokens(ids []int32, word string, compute func([]int32, string) []int32) []int32 {
	const mostWords, mostBytes = 1 << 16, 32
	if known, ok := c[word]; ok {
		return append(ids, known...)
	}
	start := len(ids)
	ids = compute(ids, word)
	if len(c) < mostWords && len(word) <= mostBytes {
		c[strings.Clone(word)] = append([]int32(nil), ids[start:]...)
	}
	return ids
}

// fit cuts a pair longest-first to a total length. If both are cut, the longer one keeps the odd token.
func fit(first, second, limit int) (int, int) {
	if first > second {
		second, first = fit(second, first, limit)
		return first, second
	}
	first = min(first, limit/2)
	return first, min(second, limit-first)
}
