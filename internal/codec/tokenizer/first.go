package tokenizer

// The first release took only the vocabulary, and whether to lower-case and strip accents, and gave
// every checkpoint the standard stages. Most have just those. Their runs keep the same files as
// they did then, and so the same identity. All others also keep RevisionFile.

// RevisionFile is among the files of a run whose tokeniser is not what the first release made of
// them. The files of a run without it are to be loaded under reading.AsFirst.
const RevisionFile = "tokenizer_revision.txt"

const revision = "2\n"

// buildFirst returns the tokeniser that the first release made of the checkpoint.
func (c *checkpoint) buildFirst() (*Tokenizer, error) {
	s, err := standardSpec(c.kind, c.vocabulary, c.merges, specials{})
	if err != nil {
		return nil, err
	}
	if c.kind == WordPiece {
		s.Normalizer.Lowercase = valueOr(c.config.Lowercase, true)
		s.Normalizer.StripAccents = c.config.StripAccents
		if c.combined != nil {
			written := valueOr(c.combined.Normalizer, normalizerSpec{})
			s.Normalizer.Lowercase = written.Lowercase
			s.Normalizer.StripAccents = written.StripAccents
		}
	}
	return s.build()
}

// firstFiles returns those of the files that the first release read.
func (c *checkpoint) firstFiles() map[string][]byte {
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
