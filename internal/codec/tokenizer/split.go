package tokenizer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// splitter, or pre-tokeniser, cuts a text into the words that no token reaches across.
type splitter interface {
	appendWords(words []string, text string) []string
}

// splitterSpec has the fields of every type of pre-tokeniser.
type splitterSpec struct {
	Type          string
	PreTokenizers []*splitterSpec // of a Sequence

	AddPrefixSpace *bool `json:"add_prefix_space"`
	UseRegex       *bool `json:"use_regex"`

	Replacement   string
	PrependScheme string `json:"prepend_scheme"`
	Split         *bool
}

// flatten lists the pre-tokenisers in their order, with no Sequence left.
func (s *splitterSpec) flatten() (all []*splitterSpec) {
	if s == nil {
		return nil
	}
	if s.Type != "Sequence" {
		return []*splitterSpec{s}
	}
	for _, inner := range s.PreTokenizers {
		all = append(all, inner.flatten()...)
	}
	return all
}

func (s *splitterSpec) build() (steps []splitter, err error) {
	for _, s := range s.flatten() {
		var step splitter
		switch s.Type {
		case "BertPreTokenizer":
			step = punctuationSplit{}
		case "WhitespaceSplit":
			step = spaceSplit{}
		case "Whitespace":
			step = wordSplit{}
		case "Metaspace":
			step, err = s.metaspace()
		case "ByteLevel":
			step = byteLevel{prefixSpace: valueOr(s.AddPrefixSpace, true)}
			if !valueOr(s.UseRegex, true) {
				err = notImplemented(`the pre-tokeniser "ByteLevel" without use_regex`)
			}
		default:
			err = notImplemented("the pre-tokeniser %q", s.Type)
		}
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// spaceSplit cuts at white space, and drops it.
type spaceSplit struct{}

func (spaceSplit) appendWords(words []string, text string) []string {
	return slices.AppendSeq(words, strings.FieldsSeq(text))
}

// punctuationSplit is spaceSplit that also makes a word of each punctuation mark.
type punctuationSplit struct{}

func (punctuationSplit) appendWords(words []string, text string) []string {
	start := 0
	for i, r := range text {
		if 'a' <= r && r <= 'z' {
			continue
		}
		isMark := unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
		if !isMark && !unicode.IsSpace(r) {
			continue
		}
		if start < i {
			words = append(words, text[start:i])
		}
		start = i + utf8.RuneLen(r)
		if isMark {
			words = append(words, text[i:start])
		}
	}
	if start < len(text) {
		words = append(words, text[start:])
	}
	return words
}

// wordSplit keeps the matches of \w+|[^\w\s]+.
type wordSplit struct{}

func (wordSplit) appendWords(words []string, text string) []string {
	for field := range strings.FieldsSeq(text) {
		start, inWord := 0, false
		for i, r := range field {
			if i > 0 && isWordCharacter(r) != inWord {
				words = append(words, field[start:i])
				start = i
			}
			inWord = isWordCharacter(r)
		}
		words = append(words, field[start:])
	}
	return words
}

// isWordCharacter is \w as Unicode defines it. Go's own is for ASCII.
func isWordCharacter(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic,
		unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control)
}

// metaspace writes a mark for each space, as SentencePiece does.
type metaspace struct {
	mark string
	// prepend has the text start with a mark, and split has each mark start a word.
	prepend, split bool
}

func (s *splitterSpec) metaspace() (splitter, error) {
	if !slices.Contains([]string{"", "always", "never"}, s.PrependScheme) {
		return nil, notImplemented(`the pre-tokeniser "Metaspace" with the prepend_scheme %q`, s.PrependScheme)
	}
	if utf8.RuneCountInString(s.Replacement) != 1 {
		return nil, notImplemented(`the pre-tokeniser "Metaspace" with the replacement %q`, s.Replacement)
	}
	return metaspace{
		mark:    s.Replacement,
		prepend: s.PrependScheme != "never" && valueOr(s.AddPrefixSpace, true),
		split:   valueOr(s.Split, true),
	}, nil
}

func (m metaspace) appendWords(words []string, text string) []string {
	text = strings.ReplaceAll(text, " ", m.mark)
	if m.prepend && !strings.HasPrefix(text, m.mark) {
		text = m.mark + text
	}
	for m.split {
		next := strings.Index(text[1:], m.mark) + 1
		if next == 0 {
			break
		}
		words = append(words, text[:next])
		text = text[next:]
	}
	return append(words, text)
}
