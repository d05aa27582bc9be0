package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Files gives the content of a checkpoint's files. For one that does not exist, the error wraps
// fs.ErrNotExist.
type Files interface {
	Read(name string) ([]byte, error)
	Where(name string) string
}

// Load reads a checkpoint's tokenizer.json, or else the vocabulary files of the given kind. It also
// returns the files that a run must keep to load the same tokeniser again.
func Load(files Files, kind Kind) (t *Tokenizer, keep map[string][]byte, err error) {
	c, err := open(files, kind)
	if err != nil {
		return nil, nil, err
	}
	if c.combined == nil && !slices.Contains(standardClasses[kind], c.config.class()) {
		return nil, nil, fmt.Errorf("%s: the tokenizer_class %q is not implemented, and there is no tokenizer.json; "+
			"Transformers' save_pretrained may write one", files.Where("tokenizer_config.json"), c.config.Class)
	}
	if err := c.readTokens(); err != nil {
		return nil, nil, err
	}
	standard, unfit := c.standard() // before the config changes the spec
	if t, err = c.build(); err != nil {
		return nil, nil, fmt.Errorf("the tokeniser of %s: %w", files.Where(""), err)
	}
	return t, c.keep(unfit == nil && t.isStandard(standard)), nil
}

// LoadKept is Load for the files that a run has kept.
func LoadKept(files Files, kind Kind) (t *Tokenizer, keep map[string][]byte, err error) {
	if _, err := files.Read(RevisionFile); err == nil {
		return Load(files, kind)
	}
	c, err := open(files, kind)
	if err == nil {
		err = c.readTokens()
	}
	if err != nil {
		return nil, nil, err
	}
	standard, err := c.standard()
	if err == nil {
		t, err = standard.build()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the tokeniser of %s: %w", files.Where(""), err)
	}
	return t, c.keep(true), nil
}

// checkpoint is what a model's files say of its tokeniser.
type checkpoint struct {
	files    Files
	kind     Kind
	contents map[string][]byte // of the files that were read

	combined   *spec // nil without tokenizer.json
	config     config
	vocabulary vocabulary
	merges     []mergeText
}

// standard describes the standard stages around the checkpoint's vocabulary.
func (c *checkpoint) standard() (*spec, error) {
	s, err := standardSpec(c.kind, c.vocabulary, c.merges, specials{})
	if err == nil && c.kind == WordPiece {
		s.Normalizer = c.casing()
	}
	return s, err
}

func (c *checkpoint) build() (_ *Tokenizer, err error) {
	s := c.combined
	if s == nil {
		if s, err = standardSpec(c.kind, c.vocabulary, c.merges, c.config.specials); err != nil {
			return nil, err
		}
	}
	if err := c.config.apply(s); err != nil {
		return nil, fmt.Errorf("in tokenizer_config.json, %w", err)
	}
	return s.build()
}

func open(files Files, kind Kind) (*checkpoint, error) {
	c := &checkpoint{files: files, kind: kind, contents: map[string][]byte{}}
	if err := optional(c.readJSON("tokenizer.json", &c.combined)); err != nil {
		return nil, err
	}
	return c, optional(c.readJSON("tokenizer_config.json", &c.config))
}

func (c *checkpoint) readTokens() error {
	if c.combined != nil {
		c.vocabulary, c.merges = c.combined.Model.Vocab, c.combined.Model.Merges
		return nil
	}
	if err := c.readVocabulary(); err != nil || c.config.Added != nil {
		return err
	}
	return c.readOlderTokens()
}

func (c *checkpoint) readVocabulary() error {
	if c.kind == WordPiece {
		tokens, err := c.readLines("vocab.txt")
		c.vocabulary.ids = Numbered(tokens)
		return err
	}
	if err := c.readJSON("vocab.json", &c.vocabulary.ids); err != nil {
		return err
	}
	lines, err := c.readLines("merges.txt")
	for i, line := range lines {
		if i > 0 || !strings.HasPrefix(line, "#version") {
			c.merges = append(c.merges, mergeText(line))
		}
	}
	return err
}

// readOlderTokens reads the two files whose content newer checkpoints have in their config.
func (c *checkpoint) readOlderTokens() error {
	if err := optional(c.readJSON("special_tokens_map.json", &c.config.specials)); err != nil {
		return err
	}
	var ids map[string]int32
	if err := optional(c.readJSON("added_tokens.json", &ids)); err != nil {
		return err
	}
	named := slices.Concat(c.config.roles(), c.config.Additional, c.config.Extra)
	c.config.Added = map[int32]addedToken{}
	for content, id := range ids {
		token := addedToken{Content: content, Normalized: true}
		if at := slices.IndexFunc(named, func(n namedToken) bool { return n.Content == content }); at >= 0 {
			token = addedToken(named[at])
		}
		if _, taken := c.config.Added[id]; taken {
			return fmt.Errorf("%s is damaged: two tokens have the id %d", c.files.Where("added_tokens.json"), id)
		}
		c.config.Added[id] = token
	}
	return nil
}

func (c *checkpoint) readFile(name string) ([]byte, error) {
	content, err := c.files.Read(name)
	if err == nil {
		c.contents[name] = content
	}
	return content, err
}

func (c *checkpoint) readJSON(name string, value any) error {
	content, err := c.readFile(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", c.files.Where(name), err)
	}
	return nil
}

func (c *checkpoint) readLines(name string) (lines []string, err error) {
	content, err := c.readFile(name)
	for line := range strings.Lines(string(content)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, err
}

func optional(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
