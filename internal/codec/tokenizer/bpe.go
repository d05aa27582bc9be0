package tokenizer

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

// bpe is GPT-2's model: byte-pair encoding, of bytes.
type bpe struct {
	bytes  [256]int32
	merges map[[2]int32]merge
}

type merge struct{ rank, token int32 }

// mergeText is two tokens with a space between them. It is written as "a b" or as ["a", "b"].
type mergeText string

func (m *mergeText) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		return json.Unmarshal(text, (*string)(m))
	}
	var pair []string
	err := json.Unmarshal(text, &pair)
	*m = mergeText(strings.Join(pair, " "))
	return err
}

// ByteTokens returns how a vocabulary writes each byte: as itself if it is printable, and otherwise as
// the next character from U+0100 on.
func ByteTokens() (tokens [256]string) {
	spare := rune(256)
	for b := range rune(256) {
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			tokens[b] = string(spare)
			spare++
		} else {
			tokens[b] = string(b)
		}
	}
	return tokens
}

// newBPE has no use for unk_token, fuse_unk and byte_fallback, since each byte must have a token.
func newBPE(s *modelSpec) (_ model, err error) {
	switch {
	case s.Dropout != 0:
		return nil, notImplemented("BPE with dropout")
	case valueOr(s.Prefix, "") != "":
		return nil, notImplemented("BPE with a continuing_subword_prefix")
	case s.Suffix != "":
		return nil, notImplemented("BPE with an end_of_word_suffix")
	case s.IgnoreMerges:
		return nil, notImplemented("BPE with ignore_merges")
	}
	id := func(token string) int32 {
		id, ok := s.Vocab.ids[token]
		if !ok && err == nil {
			err = fmt.Errorf("the vocabulary has no %q, so it is not GPT-2's kind or does not fit the merges", token)
		}
		return id
	}
	b := &bpe{merges: make(map[[2]int32]merge, len(s.Merges))}
	for i, token := range ByteTokens() {
		b.bytes[i] = id(token)
	}
	for rank, pair := range s.Merges {
		left, right, _ := strings.Cut(string(pair), " ")
		b.merges[[2]int32{id(left), id(right)}] = merge{int32(rank), id(left + right)}
	}
	return b, err
}

func (*bpe) unknownID() int32 { return none }

// appendTokens starts from the bytes, and joins the pair of the lowest rank until none can be joined.
func (b *bpe) appendTokens(ids []int32, word string) []int32 {
	tokens, pairs := make([]int32, len(word)), make([]merge, len(word))
	rank := func(i int) {
		ok := i+1 < len(tokens)
		if ok {
			pairs[i], ok = b.merges[[2]int32{tokens[i], tokens[i+1]}]
		}
		if !ok {
			pairs[i].rank = math.MaxInt32
		}
	}
	for i := len(word) - 1; i >= 0; i-- {
		tokens[i] = b.bytes[word[i]]
		rank(i)
	}
	for {
		best := 0
		for i, pair := range pairs {
			if pair.rank < pairs[best].rank {
				best = i
			}
		}
		if pairs[best].rank == math.MaxInt32 {
			return append(ids, tokens...)
		}
		tokens = slices.Replace(tokens, best, best+2, pairs[best].token)
		pairs = slices.Delete(pairs, best, best+1)
		rank(best)
		rank(max(best-1, 0))
	}
}
