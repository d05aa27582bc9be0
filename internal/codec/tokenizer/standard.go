package tokenizer

import (
	"cmp"
	"fmt"
)

// Kind is the type of a tokeniser's model. A checkpoint without tokenizer.json has only a vocabulary,
// and its kind decides on the other stages.
type Kind string

// The kinds that can do without tokenizer.json.
const (
	WordPiece Kind = "WordPiece" // BERT's, from vocab.txt
	BPE       Kind = "BPE"       // GPT-2's, from vocab.json and merges.txt
)

// standardClasses lists those of Transformers that have the standard stages of a kind.
var standardClasses = map[Kind][]string{
	WordPiece: {
		"", "BertTokenizer", "DistilBertTokenizer", "ElectraTokenizer", "MobileBertTokenizer",
		"ConvBertTokenizer", "SqueezeBertTokenizer",
	},
	BPE: {"", "GPT2Tokenizer"},
}

// standardSpec puts the usual stages around a vocabulary. names replaces the usual special tokens.
func standardSpec(kind Kind, v vocabulary, merges []mergeText, names specials) (*spec, error) {
	s := &spec{Model: modelSpec{Type: string(kind), Vocab: v}}
	// special adds a token if the vocabulary has it, and returns its content.
	special := func(named namedToken, usual string) string {
		named.Content = cmp.Or(named.Content, usual)
		if _, ok := v.ids[named.Content]; ok && s.added(named.Content) < 0 {
			s.Added = append(s.Added, addedToken(named))
		}
		return named.Content
	}
	if kind == BPE {
		s.Model.Merges = merges
		s.Splitter = &splitterSpec{Type: "ByteLevel", AddPrefixSpace: new(false)}
		for _, named := range []namedToken{names.Unknown, names.Start, names.End} {
			special(named, endOfText)
		}
		return s, nil
	}

	special(names.Padding, "[PAD]")
	special(names.Mask, "[MASK]")
	s.Model.Unknown = special(names.Unknown, "[UNK]")
	cls, sep := special(names.Summary, "[CLS]"), special(names.Separator, "[SEP]")
	for _, token := range []string{s.Model.Unknown, cls, sep} {
		if _, ok := v.ids[token]; !ok {
			return nil, fmt.Errorf("the vocabulary has no %s, so it is not BERT's kind", token)
		}
	}
	s.Normalizer = &normalizerSpec{Type: "BertNormalizer", Lowercase: true}
	s.Splitter = &splitterSpec{Type: "BertPreTokenizer"}
	s.Processor = &processorSpec{
		Type: "BertProcessing",
		Cls:  numberedToken(v.ids[cls]),
		Sep:  numberedToken(v.ids[sep]),
	}
	return s, nil
}

// FromWords returns BERT's uncased tokeniser with a vocabulary of one's own, in the order of the ids.
func FromWords(tokens []string) (*Tokenizer, error) {
	s, err := standardSpec(WordPiece, vocabulary{ids: Numbered(tokens)}, nil, specials{})
	if err != nil {
		return nil, err
	}
	return s.build()
}

// Numbered gives each token its position as its id.
func Numbered(tokens []string) map[string]int32 {
	ids := make(map[string]int32, len(tokens))
	for id, token := range tokens {
		ids[token] = int32(id)
	}
	return ids
}
