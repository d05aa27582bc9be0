package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// byteLevel is GPT-2's splitter. It leaves the bytes as they are, and bpe knows their tokens.
type byteLevel struct{ prefixSpace bool }

func (b byteLevel) appendWords(words []string, text string) []string {
	if b.prefixSpace && !strings.HasPrefix(text, " ") {
		text = " " + text
	}
	for text != "" {
		length := wordLength(text)
		words = append(words, text[:length])
		text = text[length:]
	}
	return words
}

type runeKind int

const (
	letter runeKind = iota
	number
	space
	other
)

func kindOf(r rune) runeKind {
	switch {
	case unicode.IsLetter(r):
		return letter
	case unicode.IsNumber(r):
		return number
	case unicode.IsSpace(r):
		return space
	}
	return other
}

// wordLength measures the first word of text: an English contraction, or a run of one kind of character
// with the space before it. White space leaves its last character to the word that follows.
func wordLength(text string) int {
	// Merging takes time with the square of a word's length. No language has longer ones.
	const longest = 4096
	for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if strings.HasPrefix(text, ending) {
			return len(ending)
		}
	}
	start := 0
	if len(text) > 1 && text[0] == ' ' {
		start = 1
	}
	first, _ := utf8.DecodeRuneInString(text[start:])
	kind, previous := kindOf(first), 0
	for i, r := range text[start:] {
		switch ends := kindOf(r) != kind; {
		case ends && kind == space && previous > 0:
			return previous
		case ends || i >= longest:
			return start + i
		}
		previous = start + i
	}
	return len(text)
}
