package tokenizer

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// addedToken stands for itself wherever it is written, whatever the model would make of it.
type addedToken struct {
	ID      int32
	Content string
	// SingleWord keeps it from being found inside a word.
	SingleWord bool `json:"single_word"`
	// LStrip and RStrip make it swallow the white space before and after it.
	LStrip, RStrip bool
	// Normalized has it looked for in the normalised text.
	Normalized bool
}

// namedToken is written as its content, or as an addedToken without an id.
type namedToken addedToken

func (n *namedToken) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &n.Content) == nil {
		return nil
	}
	return json.Unmarshal(text, (*addedToken)(n))
}

// addedTokens finds tokens in a text: the leftmost first, and of those the longest.
type addedTokens struct {
	byContent map[string]addedToken
	// lengths has, for each first byte, those of the tokens that start with it, ascending.
	lengths [256][]int
}

func (a *addedTokens) add(token addedToken) {
	if token.Content == "" {
		return
	}
	if a.byContent == nil {
		a.byContent = map[string]addedToken{}
	}
	a.byContent[token.Content] = token
	lengths := &a.lengths[token.Content[0]]
	if at, found := slices.BinarySearch(*lengths, len(token.Content)); !found {
		*lengths = slices.Insert(*lengths, at, len(token.Content))
	}
}

// find returns the first token at or after from, and where it starts.
func (a *addedTokens) find(text string, from int) (token addedToken, start int, ok bool) {
	for start := from; start < len(text) && a.byContent != nil; start++ {
		for _, length := range slices.Backward(a.lengths[text[start]]) {
			if token, ok := a.byContent[text[start:min(start+length, len(text))]]; ok {
				return token, start, true
			}
		}
	}
	return token, 0, false
}

// split appends the ids of the tokens in text, and has appendRest do what lies between them.
func (a *addedTokens) split(ids []int32, text string, appendRest func([]int32, string) []int32) []int32 {
	done := 0
	for end := 0; ; {
		token, start, ok := a.find(text, end)
		if !ok {
			break
		}
		end = start + len(token.Content)
		if token.SingleWord && touchesWord(text[:start], text[end:]) {
			continue
		}
		before := text[min(done, start):start]
		if token.LStrip {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if before != "" {
			ids = appendRest(ids, before)
		}
		ids = append(ids, token.ID)
		done = end
		if token.RStrip {
			done = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
	}
	if done == len(text) {
		return ids
	}
	return appendRest(ids, text[done:])
}

func touchesWord(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return isWordCharacter(previous) || isWordCharacter(next)
}
