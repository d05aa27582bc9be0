package tokenizer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// config is what Transformers lays over a tokeniser: tokenizer_config.json, and in older checkpoints
// special_tokens_map.json and added_tokens.json. Only what is written there overrides tokenizer.json.
type config struct {
	Class string `json:"tokenizer_class"`

	Lowercase      *bool `json:"do_lower_case"`
	StripAccents   *bool `json:"strip_accents"`
	ChineseChars   *bool `json:"tokenize_chinese_chars"`
	AddPrefixSpace *bool `json:"add_prefix_space"`

	Added map[int32]addedToken `json:"added_tokens_decoder"`
	specials

	BasicTokenize  *bool    `json:"do_basic_tokenize"`
	NeverSplit     []string `json:"never_split"`
	WordTokenizer  string   `json:"word_tokenizer_type"`
	TruncationSide string   `json:"truncation_side"`
	SplitSpecials  bool     `json:"split_special_tokens"`
	AddStart       bool     `json:"add_bos_token"`
	AddEnd         bool     `json:"add_eos_token"`
}

// specials is the tokens that have a role.
type specials struct {
	Unknown   namedToken `json:"unk_token"`
	Summary   namedToken `json:"cls_token"`
	Separator namedToken `json:"sep_token"`
	Padding   namedToken `json:"pad_token"`
	Mask      namedToken `json:"mask_token"`
	Start     namedToken `json:"bos_token"`
	End       namedToken `json:"eos_token"`

	Additional tokenList `json:"additional_special_tokens"`
	Extra      tokenList `json:"extra_special_tokens"`
}

// tokenList is written as a list, or as an object with a token for each role.
type tokenList []namedToken

func (l *tokenList) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return json.Unmarshal(text, (*[]namedToken)(l))
	}
	var roles map[string]namedToken
	err := json.Unmarshal(text, &roles)
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		*l = append(*l, roles[role])
	}
	return err
}

func (c *config) class() string { return strings.TrimSuffix(c.Class, "Fast") }

// apply changes the spec as Transformers would.
func (c *config) apply(s *spec) error {
	if err := c.addTokens(s); err != nil {
		return err
	}
	if err := c.refuseTheRest(s); err != nil {
		return err
	}
	for _, splitter := range s.Splitter.flatten() {
		if splitter.Type == "ByteLevel" && c.AddPrefixSpace != nil {
			splitter.AddPrefixSpace = c.AddPrefixSpace
		}
	}
	// These classes are tokenizer.json and no more, whatever another class left in their config.
	if c.class() == "PreTrainedTokenizer" || c.class() == "TokenizersBackend" {
		return nil
	}
	for _, splitter := range s.Splitter.flatten() {
		if splitter.Type == "Metaspace" && c.AddPrefixSpace != nil {
			splitter.AddPrefixSpace = c.AddPrefixSpace
			if splitter.PrependScheme == "never" {
				splitter.PrependScheme = "always" // unless AddPrefixSpace says no
			}
		}
	}
	if s.Model.kind() != WordPiece {
		return nil
	}
	return c.applyToBERT(s.Normalizer.flatten())
}

func (c *config) applyToBERT(normalizers []*normalizerSpec) error {
	find := func(name string) int {
		return slices.IndexFunc(normalizers, func(n *normalizerSpec) bool { return n.Type == name })
	}
	if at := find("BertNormalizer"); at >= 0 {
		n := normalizers[at]
		n.Lowercase = valueOr(c.Lowercase, n.Lowercase)
		n.StripAccents = cmp.Or(c.StripAccents, n.StripAccents)
		n.ChineseChars = cmp.Or(c.ChineseChars, n.ChineseChars)
		return nil
	}
	// Transformers 4 follows such a normaliser, and Transformers 5 the config.
	for _, option := range []struct {
		key   string
		value *bool
		step  string
	}{
		{"do_lower_case", c.Lowercase, "Lowercase"},
		{"strip_accents", c.StripAccents, "StripAccents"},
		{"tokenize_chinese_chars", c.ChineseChars, "BertNormalizer"},
	} {
		if option.value != nil && *option.value != (find(option.step) >= 0) {
			return fmt.Errorf("%s is %v, and the normaliser in tokenizer.json does the opposite; "+
				"make them agree", option.key, *option.value)
		}
	}
	return nil
}

func (c *config) addTokens(s *spec) error {
	places := map[string]int{}
	for at, token := range s.Added {
		places[token.Content] = at
	}
	for _, id := range slices.Sorted(maps.Keys(c.Added)) {
		token := c.Added[id]
		token.ID = id
		if at, ok := places[token.Content]; ok {
			s.Added[at] = token
		} else {
			s.Added = append(s.Added, token)
		}
	}
	s.endToken = c.End.Content

	// add reports whether the token has an id.
	add := func(token namedToken) bool {
		_, ok := s.lookUp(token.Content)
		if ok && s.added(token.Content) < 0 {
			s.Added = append(s.Added, addedToken(token))
		}
		return ok
	}
	// A class has a name for each role, whether or not the vocabulary has that token.
	for _, token := range c.roles() {
		add(token)
	}
	for _, token := range slices.Concat(c.Additional, c.Extra) {
		if !add(token) {
			return fmt.Errorf("the special token %q has no id", token.Content)
		}
	}
	return nil
}

func (s *specials) roles() []namedToken {
	return []namedToken{s.Unknown, s.Summary, s.Separator, s.Padding, s.Mask, s.Start, s.End}
}

func (c *config) refuseTheRest(s *spec) error {
	hasTemplate := len(s.Processor.flatten()) > 0
	switch {
	case !valueOr(c.BasicTokenize, true):
		return notImplemented("turning do_basic_tokenize off")
	case slices.ContainsFunc(c.NeverSplit, func(word string) bool { return s.added(word) < 0 }):
		return notImplemented("never_split")
	case c.WordTokenizer != "" && c.WordTokenizer != "basic":
		return notImplemented("the word_tokenizer_type %q", c.WordTokenizer)
	case c.TruncationSide == "left":
		return notImplemented(`the truncation_side "left"`)
	case c.SplitSpecials:
		return notImplemented("split_special_tokens")
	case c.AddStart && !hasTemplate:
		return notImplemented("add_bos_token")
	case c.AddEnd && !hasTemplate:
		return notImplemented("add_eos_token")
	}
	return nil
}
