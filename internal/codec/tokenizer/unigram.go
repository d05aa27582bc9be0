package tokenizer

import (
	"errors"
	"slices"
	"unicode/utf8"
)

// unigram is SentencePiece's model (Kudo, 2018). Each token has a score, its log-probability, and a
// word is cut so that the sum is highest.
type unigram struct {
	ids          map[string]int32
	scores       []float64
	longestToken int // in bytes

	unknown      int32
	unknownScore float64
}

func newUnigram(s *modelSpec) (model, error) {
	const unknownPenalty = 10
	switch {
	case s.ByteFallback:
		return nil, notImplemented("Unigram with byte_fallback")
	case s.UnknownID == nil:
		return nil, notImplemented("Unigram without an unk_id")
	case *s.UnknownID < 0 || int(*s.UnknownID) >= len(s.Vocab.scores):
		return nil, errors.New("its unk_id is not that of a token with a score")
	}
	u := &unigram{
		ids:          s.Vocab.ids,
		scores:       s.Vocab.scores,
		unknown:      *s.UnknownID,
		unknownScore: slices.Min(s.Vocab.scores) - unknownPenalty,
	}
	for token := range u.ids {
		u.longestToken = max(u.longestToken, len(token))
	}
	return u, nil
}

func (u *unigram) unknownID() int32 { return u.unknown }

// path is the best way to write the start of a word: its score, and its last token.
type path struct {
	score  float64
	id     int32
	length int32 // of that token, in bytes
}

// improve keeps the earlier of two equal paths.
func (p *path) improve(other path) {
	if p.length == 0 || other.score > p.score {
		*p = other
	}
}

// appendTokens is Viterbi's algorithm. Unknown characters in a row become one token.
func (u *unigram) appendTokens(ids []int32, word string) []int32 {
	best := make([]path, len(word)+1) // best[i] is for word[:i]
	for start := range word {
		before := best[start].score
		for end := start; end < len(word) && (end == start || end-start < u.longestToken); {
			isFirst := end == start
			_, size := utf8.DecodeRuneInString(word[end:])
			end += size
			if id, ok := u.ids[word[start:end]]; ok {
				best[end].improve(path{before + u.scores[id], id, int32(end - start)})
			} else if isFirst {
				best[end].improve(path{before + u.unknownScore, u.unknown, int32(size)})
			}
		}
	}
	first := len(ids)
	for end := len(word); end > 0; end -= int(best[end].length) {
		id := best[end].id
		if id != u.unknown || len(ids) == first || ids[len(ids)-1] != u.unknown {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}
