package defaults

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/fetch/hub"
)

// isEnglish reports whether the English model's vocabulary reads nearly all of the texts. It can spell
// German and Russian too, in pieces, so what tells is how many words it has whole.
func isEnglish(ctx context.Context, texts []string, store data.Store) (bool, error) {
	const sample = 2000
	source, err := hub.Open(ctx, hub.English, store)
	if err != nil {
		return false, err
	}
	vocabulary, _, err := tokenizer.Load(source, tokenizer.WordPiece)
	if err != nil {
		return false, err
	}
	encoder := vocabulary.Encoder(vocabulary.Specials(1) + 1)
	isWhole := func(word string) bool {
		encoder.Tally = tokenizer.Tally{}
		encoder.Encode(nil, word)
		return encoder.Tally.Tokens == 1 && encoder.Tally.Unknown == 0
	}
	sampled, foreign := 0, 0
	for row := 0; row < len(texts); row += 1 + len(texts)/sample {
		sampled++
		if isForeign(texts[row], isWhole) {
			foreign++
		}
	}
	return foreign <= sampled/5, nil
}

// englishWords mark a text as English, however technical the others are.
var englishWords = strings.Fields("the of and with for to that this from")

// isForeign reports whether under half of a text's letters are in whole words. Letters are counted, since
// an English vocabulary has many languages' shortest words.
func isForeign(text string, isWhole func(word string) bool) bool {
	letters, known := 0, 0
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }
	for word := range strings.FieldsFuncSeq(text, separates) {
		if slices.Contains(englishWords, strings.ToLower(word)) {
			return false
		}
		length := utf8.RuneCountInString(word)
		letters += length
		if isWhole(word) {
			known += length
		}
	}
	return 2*known < letters
}
