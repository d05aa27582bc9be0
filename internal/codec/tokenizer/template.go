package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// template is the order of an example's texts and special tokens, such as [CLS] A [SEP] B [SEP].
type template []slot

type slot struct {
	// text is "A" or "B", or "" for the special token id.
	text    string
	id      int32
	segment int
}

func (t template) fill(ids, first, second []int32) (all []int32, firstSegment int) {
	start := len(ids)
	for _, s := range t {
		switch s.text {
		case "A":
			ids = append(ids, first...)
		case "B":
			ids = append(ids, second...)
		default:
			ids = append(ids, s.id)
		}
		if s.segment == 0 {
			firstSegment = len(ids) - start
		}
	}
	return ids, firstSegment
}

// processorSpec has the fields of every type of post-processor.
type processorSpec struct {
	Type       string
	Processors []*processorSpec // of a Sequence

	Cls, Sep numberedToken

	Single, Pair  []pieceSpec
	SpecialTokens map[string]struct{ IDs []int32 } `json:"special_tokens"`
}

// pieceSpec has one of its fields.
type pieceSpec struct{ Sequence, SpecialToken *slotSpec }

type slotSpec struct {
	ID      string
	Segment int `json:"type_id"`
}

// numberedToken is the id in a pair such as ["[CLS]", 101].
type numberedToken int32

func (n *numberedToken) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &[]any{new(string), (*int32)(n)})
}

// flatten lists the post-processors that change the ids. ByteLevel only trims the tokens' offsets.
func (s *processorSpec) flatten() (all []*processorSpec) {
	if s == nil || s.Type == "ByteLevel" {
		return nil
	}
	if s.Type != "Sequence" {
		return []*processorSpec{s}
	}
	for _, inner := range s.Processors {
		all = append(all, inner.flatten()...)
	}
	return all
}

func (s *processorSpec) build() (single, pair template, err error) {
	a, b := slot{text: "A"}, slot{text: "B"}
	inSecond := func(s slot) slot { return slot{s.text, s.id, 1} }
	all := s.flatten()
	if len(all) == 0 {
		return template{a}, template{a, inSecond(b)}, nil
	}
	if len(all) > 1 {
		return nil, nil, notImplemented("the post-processor %q after %q", all[1].Type, all[0].Type)
	}
	s = all[0]
	cls, sep := slot{id: int32(s.Cls)}, slot{id: int32(s.Sep)}
	switch s.Type {
	case "BertProcessing":
		return template{cls, a, sep}, template{cls, a, sep, inSecond(b), inSecond(sep)}, nil
	case "RobertaProcessing":
		return template{cls, a, sep}, template{cls, a, sep, sep, b, sep}, nil
	case "TemplateProcessing":
		if single, err = s.template(s.Single, "A"); err == nil {
			pair, err = s.template(s.Pair, "A", "B")
		}
		return single, pair, err
	}
	return nil, nil, notImplemented("the post-processor %q", s.Type)
}

func (s *processorSpec) template(pieces []pieceSpec, texts ...string) (template, error) {
	var t template
	var found []string
	for _, piece := range pieces {
		switch {
		case piece.Sequence != nil:
			t = append(t, slot{text: piece.Sequence.ID, segment: piece.Sequence.Segment})
			found = append(found, piece.Sequence.ID)
		case piece.SpecialToken != nil:
			special, ok := s.SpecialTokens[piece.SpecialToken.ID]
			if !ok {
				return nil, fmt.Errorf("its template has no id for %q", piece.SpecialToken.ID)
			}
			for _, id := range special.IDs {
				t = append(t, slot{id: id, segment: piece.SpecialToken.Segment})
			}
		default:
			return nil, errors.New("its template has a piece that is neither a text nor a token")
		}
	}
	slices.Sort(found)
	if !slices.Equal(found, texts) {
		return nil, notImplemented("a template with the texts %v in place of %v", found, texts)
	}
	previous := 0
	for _, slot := range t {
		if slot.segment < previous || slot.segment >= len(texts) {
			return nil, notImplemented("a template whose type_id is not 0 and then, for a pair, 1")
		}
		previous = slot.segment
	}
	return t, nil
}
