package tokenizer

import "slices"

// The files that a run keeps of its tokeniser are part of its identity. They have one of two forms.
// Most checkpoints have the standard stages of their kind, and a run keeps only the files with the
// vocabulary and the casing. Of any other checkpoint it keeps all the files, and RevisionFile.

// RevisionFile says that a run's tokeniser has the stages that its files describe. Without it the
// stages are the standard ones, whatever the files say.
const RevisionFile = "tokenizer_revision.txt"

// keep returns the files from which LoadKept makes the same tokeniser.
func (c *checkpoint) keep(standard bool) map[string][]byte {
	if !standard {
		c.contents[RevisionFile] = []byte("2\n")
		return c.contents
	}
	names := []string{"vocab.json", "merges.txt"}
	if c.combined != nil {
		names = []string{"tokenizer.json"}
	} else if c.kind == WordPiece {
		names = []string{"vocab.txt", "tokenizer_config.json"}
	}
	files := map[string][]byte{}
	for _, name := range names {
		if content, ok := c.contents[name]; ok {
			files[name] = content
		}
	}
	return files
}

// casing returns BERT's normaliser with the two options that count among the standard stages.
func (c *checkpoint) casing() *normalizerSpec {
	written := normalizerSpec{Lowercase: valueOr(c.config.Lowercase, true), StripAccents: c.config.StripAccents}
	if c.combined != nil {
		written = valueOr(c.combined.Normalizer, normalizerSpec{})
	}
	return &normalizerSpec{Type: "BertNormalizer", Lowercase: written.Lowercase, StripAccents: written.StripAccents}
}

// isStandard reports whether the tokeniser has just the stages that a spec from standardSpec names.
func (t *Tokenizer) isStandard(s *spec) bool {
	normalizers, _ := s.Normalizer.build() // standard stages cannot fail
	splitters, _ := s.Splitter.build()
	single, pair, _ := s.Processor.build()
	differs := func(token addedToken) bool {
		token.ID = s.id(token)
		return t.rawTokens.byContent[token.Content] != token
	}
	switch m := t.model.(type) {
	case *wordPiece:
		if m.unknown != s.Model.Vocab.ids[s.Model.Unknown] || m.prefix != piecePrefix || m.longestWord != longestWord {
			return false
		}
	case *bpe:
		if s.added(endOfText) < 0 {
			return false
		}
	default:
		return false
	}
	return slices.Equal(t.normalizers, normalizers) && slices.Equal(t.splitters, splitters) &&
		slices.Equal(t.single, single) && slices.Equal(t.pair, pair) &&
		len(t.normalTokens.byContent) == 0 && len(t.rawTokens.byContent) == len(s.Added) &&
		!slices.ContainsFunc(s.Added, differs)
}
