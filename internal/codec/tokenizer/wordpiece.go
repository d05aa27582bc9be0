package tokenizer

import (
	"cmp"
	"fmt"
	"unicode/utf8"
)

// wordPiece is BERT's model.
type wordPiece struct {
	ids     map[string]int32
	unknown int32
	// prefix marks the pieces that do not start a word.
	prefix      string
	longestWord int
}

// These are BERT's.
const (
	piecePrefix = "##"
	longestWord = 100
)

func newWordPiece(s *modelSpec) (model, error) {
	name := cmp.Or(s.Unknown, "[UNK]")
	unknown, ok := s.Vocab.ids[name]
	if !ok {
		return nil, fmt.Errorf("the vocabulary has no %s, so it is not BERT's kind", name)
	}
	return &wordPiece{
		ids:         s.Vocab.ids,
		unknown:     unknown,
		prefix:      valueOr(s.Prefix, piecePrefix),
		longestWord: valueOr(s.LongestWord, longestWord),
	}, nil
}

func (w *wordPiece) unknownID() int32 { return w.unknown }

// appendTokens takes the longest known piece, again and again. A word with any unknown part is one
// unknown token.
func (w *wordPiece) appendTokens(ids []int32, word string) []int32 {
	start := len(ids)
	if utf8.RuneCountInString(word) > w.longestWord {
		return append(ids, w.unknown)
	}
	for least := 0; len(word) > least; least = len(w.prefix) {
		end := len(word)
		id, ok := w.ids[word]
		for !ok {
			end--
			if end == least {
				return append(ids[:start], w.unknown)
			}
			id, ok = w.ids[word[:end]]
		}
		ids = append(ids, id)
		word = w.prefix + word[end:]
	}
	return ids
}
