package text

import (
	"iter"
	"strings"
	"unicode"

	"github.com/curbench-go/curbench/internal/maths/random"
)

// A text's n-grams are its words, its pairs of words and the pieces of its words. Each is known by a hash.
// Runs store these hashes, so they must stay as they are. model/exported/curbench_words.py makes the same.

// ngrams is those of one example, in the order of its text.
type ngrams struct{ words, pieces []random.Key }

// read replaces them with those of a row. The two texts of a pair share none.
func (g *ngrams) read(s *Set, row int) {
	g.words, g.pieces = g.words[:0], g.pieces[:0]
	g.add(random.Seed(0), s.First[row])
	if s.Second != nil {
		g.add(random.Seed(1), s.Second[row])
	}
}

func (g *ngrams) add(root random.Key, content string) {
	const piece = 4 // characters, with a space before and after the word
	before := root.For("start")
	letters := make([]rune, 0, 32)
	for word := range wordsOf(content) {
		key := root.For(word)
		g.words = append(g.words, key, before.For(word))
		before = key
		letters = append(letters[:0], ' ')
		for _, letter := range word {
			letters = append(letters, letter)
		}
		letters = append(letters, ' ')
		for i, letter := range letters {
			switch {
			case isUnspaced(letter):
				// These scripts put no spaces between their words, which are short.
				g.pieces = append(g.pieces, hashLetters(root, letters[i:i+1]), hashLetters(root, letters[i:i+2]))
			case i+piece <= len(letters):
				g.pieces = append(g.pieces, hashLetters(root, letters[i:i+piece]))
			}
		}
	}
}

func wordsOf(content string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(content), func(r rune) bool { return !isInWords(r) })
}

func isInWords(r rune) bool {
	if 'a' <= r && r <= 'z' || r == ' ' { // nearly all of an English text
		return r != ' '
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsSymbol(r) || unicode.IsMark(r)
}

func isUnspaced(r rune) bool { return r > unicode.MaxLatin1 && unicode.In(r, unspacedScripts...) }

func hashLetters(key random.Key, letters []rune) random.Key {
	for _, letter := range letters {
		key = key.At(int(letter))
	}
	return key
}
