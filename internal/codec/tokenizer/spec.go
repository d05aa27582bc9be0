package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// spec is tokenizer.json. The lengths to cut and pad to are not read, since a run has its own.
type spec struct {
	Added      []addedToken `json:"added_tokens"`
	Normalizer *normalizerSpec
	Splitter   *splitterSpec `json:"pre_tokenizer"`
	Model      modelSpec
	Processor  *processorSpec `json:"post_processor"`
	Truncation struct{ Direction string }

	// endToken is the eos_token of tokenizer_config.json.
	endToken string
}

// modelSpec has the fields of every type of model.
type modelSpec struct {
	Type  string
	Vocab vocabulary

	Unknown     string  `json:"unk_token"`
	Prefix      *string `json:"continuing_subword_prefix"`
	LongestWord *int    `json:"max_input_chars_per_word"`

	Merges       []mergeText
	Dropout      float64
	Suffix       string `json:"end_of_word_suffix"`
	IgnoreMerges bool   `json:"ignore_merges"`

	UnknownID    *int32 `json:"unk_id"`
	ByteFallback bool   `json:"byte_fallback"`
}

// vocabulary is written as {token: id}, or for Unigram as [[token, score]].
type vocabulary struct {
	ids    map[string]int32
	scores []float64
}

func (v *vocabulary) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		return json.Unmarshal(text, &v.ids)
	}
	var entries [][2]any
	if err := json.Unmarshal(text, &entries); err != nil {
		return err
	}
	*v = vocabulary{ids: make(map[string]int32, len(entries))}
	for id, entry := range entries {
		token, isText := entry[0].(string)
		score, isNumber := entry[1].(float64)
		if !isText || !isNumber {
			return fmt.Errorf("entry %d of the vocabulary is not a token and a score", id)
		}
		v.ids[token] = int32(id)
		v.scores = append(v.scores, score)
	}
	return nil
}

// kind returns the model's type. Older files leave that out, and it shows in their fields.
func (s *modelSpec) kind() Kind {
	switch {
	case s.Type != "":
		return Kind(s.Type)
	case s.Merges != nil:
		return BPE
	case s.Vocab.scores != nil:
		return "Unigram"
	case s.LongestWord != nil:
		return WordPiece
	}
	return "WordLevel"
}

func (s *modelSpec) build() (model, error) {
	switch s.kind() {
	case WordPiece:
		return newWordPiece(s)
	case BPE:
		return newBPE(s)
	case "Unigram":
		return newUnigram(s)
	}
	return nil, notImplemented("the model %q", s.kind())
}

const endOfText = "<|endoftext|>"

func (s *spec) build() (t *Tokenizer, err error) {
	t = &Tokenizer{}
	if len(s.Model.Vocab.ids) == 0 {
		return nil, errors.New("it has no vocabulary")
	}
	if s.Truncation.Direction == "Left" {
		return nil, notImplemented("truncation from the left")
	}
	if t.normalizers, err = s.Normalizer.build(); err != nil {
		return nil, err
	}
	if t.splitters, err = s.Splitter.build(); err != nil {
		return nil, err
	}
	if err := s.checkBytes(); err != nil {
		return nil, err
	}
	if t.model, err = s.Model.build(); err != nil {
		return nil, err
	}
	if t.single, t.pair, err = s.Processor.build(); err != nil {
		return nil, err
	}
	s.addTokens(t)
	t.stopsAtSpaces = stopsAtSpaces(t)
	if t.Specials(1) == 0 || t.Specials(2) == 0 {
		if t.filler, err = s.filler(t.model); err != nil {
			return nil, err
		}
	}
	t.size, err = s.size(t)
	return t, err
}

func stopsAtSpaces(t *Tokenizer) bool {
	for _, step := range t.normalizers {
		switch step.(type) {
		case clean, spaceIdeographs, form, dropMarks, lowercase:
		default:
			return false
		}
	}
	for content := range t.normalTokens.byContent {
		if strings.Contains(content, " ") {
			return false
		}
	}
	dropSpaces := []splitter{spaceSplit{}, punctuationSplit{}, wordSplit{}}
	return len(t.splitters) > 0 && slices.Contains(dropSpaces, t.splitters[0])
}

// checkBytes has ByteLevel and BPE come together, since here they are one step.
func (s *spec) checkBytes() error {
	splitters := s.Splitter.flatten()
	at := slices.IndexFunc(splitters, func(s *splitterSpec) bool { return s.Type == "ByteLevel" })
	switch isBPE := s.Model.kind() == BPE; {
	case isBPE && (at < 0 || at != len(splitters)-1):
		return notImplemented(`the model "BPE" without "ByteLevel" as the last pre-tokeniser`)
	case !isBPE && at >= 0:
		return notImplemented(`the pre-tokeniser "ByteLevel" before the model %q`, s.Model.kind())
	}
	return nil
}

func (s *spec) addTokens(t *Tokenizer) {
	// Without a normaliser, the two searches differ only if each has tokens.
	oneSearch := len(t.normalizers) == 0 &&
		!slices.ContainsFunc(s.Added, func(token addedToken) bool { return !token.Normalized })
	for _, token := range s.Added {
		token.ID = s.id(token)
		token.Normalized = token.Normalized && !oneSearch
		if token.Normalized {
			token.Content = normalize(t.normalizers, token.Content)
			t.normalTokens.add(token)
		} else {
			t.rawTokens.add(token)
		}
	}
}

// id prefers that of the vocabulary to a token's own.
func (s *spec) id(token addedToken) int32 {
	if id, ok := s.Model.Vocab.ids[token.Content]; ok {
		return id
	}
	return token.ID
}

// lookUp finds a token in the vocabulary, or among the added ones.
func (s *spec) lookUp(content string) (int32, bool) {
	if at := s.added(content); at >= 0 {
		return s.id(s.Added[at]), true
	}
	id, ok := s.Model.Vocab.ids[content]
	return id, ok
}

// added returns the token's place in Added, or -1.
func (s *spec) added(content string) int {
	return slices.IndexFunc(s.Added, func(token addedToken) bool { return token.Content == content })
}

func (s *spec) filler(m model) (int32, error) {
	for _, content := range []string{endOfText, s.endToken} {
		if id, ok := s.lookUp(content); ok {
			return id, nil
		}
	}
	if m.unknownID() == none {
		return 0, fmt.Errorf("it has no %s and no eos_token, one of which must stand for an empty text", endOfText)
	}
	return m.unknownID(), nil
}

// size returns the number of ids that the tokeniser needs.
func (s *spec) size(t *Tokenizer) (int, error) {
	ids := slices.Collect(maps.Values(s.Model.Vocab.ids))
	for _, token := range s.Added {
		ids = append(ids, s.id(token))
	}
	for _, slot := range slices.Concat(t.single, t.pair) {
		ids = append(ids, slot.id)
	}
	if slices.Min(ids) < 0 {
		return 0, errors.New("a token has a negative id")
	}
	return int(slices.Max(ids)) + 1, nil
}

func notImplemented(format string, args ...any) error {
	return fmt.Errorf(format+" is not implemented; give another model", args...)
}

func valueOr[T any](value *T, standard T) T {
	if value == nil {
		return standard
	}
	return *value
}
