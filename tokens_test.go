package curbench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// tellingEnds returns an LSTM's run on texts whose last word, after 130 others, tells their class.
func tellingEnds(t *testing.T, checkpoint map[string]string) curbench.Config {
	table := "text,label\n"
	for row := range 20 {
		class := []string{"good", "bad"}[row%2]
		table += fmt.Sprintf("%s%s,%s\n", strings.Repeat("so ", 130+row), class, class)
	}
	return curbench.Config{
		Data:       filepath.Join(testenv.Folder(t, map[string]string{"t.csv": table}), "t.csv"),
		Net:        "lstm",
		Pretrained: testenv.Folder(t, checkpoint),
		Epochs:     1,
	}
}

// tellsApart reports whether the run gives two texts different probabilities.
func tellsApart(t *testing.T, dir, one, other string) bool {
	p, err := curbench.Predict(t.Context(), dir, &text.Set{First: []string{one, other}}, curbench.Options{})
	testenv.Must(t, err)
	return !slices.Equal(p.Probabilities[0], p.Probabilities[1])
}

func TestMaxTokensHoldsForARunsWholeLife(t *testing.T) {
	config := tellingEnds(t, map[string]string{"vocab.txt": "[UNK]\n[CLS]\n[SEP]\nso\ngood\nbad\n"})
	options := curbench.Options{Out: t.TempDir()}
	locate := func(limit int) string {
		config.DataOptions.MaxTokens = limit
		dir, err := curbench.Locate(t.Context(), config, options)
		testenv.Must(t, err)
		return dir
	}
	if locate(0) != locate(128) || locate(0) == locate(4) {
		t.Error("the limit must change a run's identity, unless it is the default")
	}

	config.DataOptions.MaxTokens = 4
	result, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	evaluation, err := curbench.Evaluate(t.Context(), result.Dir, options)
	testenv.Must(t, err)
	for _, warnings := range [][]string{result.Warnings, evaluation.Warnings} {
		if !strings.Contains(strings.Join(warnings, ""), "100.0% of the examples are cut at 4 tokens") {
			t.Errorf("the warnings are %q", warnings)
		}
	}
	if !tellsApart(t, result.Dir, "so good", "so bad") || tellsApart(t, result.Dir, "so so good", "so so bad") {
		t.Error("predict should read two words, and no third")
	}

	config.DataOptions.MaxTokens = -1
	_, err = curbench.Run(t.Context(), config, options)
	testenv.WantError(t, err, "max-tokens must be a whole number > 0")
}

// Release e350216 did not see the Lowercase within a Sequence, and its runs have no revision file.
func TestARunKeepsTheTokeniserThatItWasTrainedWith(t *testing.T) {
	config := tellingEnds(t, map[string]string{"tokenizer.json": `{
		"normalizer": {"type": "Sequence", "normalizers": [{"type": "Lowercase"}]},
		"pre_tokenizer": {"type": "BertPreTokenizer"},
		"post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
		"model": {"type": "WordPiece", "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "so": 3}}}`})
	config.DataOptions.MaxTokens = 4
	result, err := curbench.Run(t.Context(), config, curbench.Options{Out: t.TempDir()})
	testenv.Must(t, err)
	if tellsApart(t, result.Dir, "so", "SO") {
		t.Error("a new run should read capitals as small letters")
	}

	for _, name := range []string{"model/tokenizer_revision.txt", "SHA256SUMS"} {
		testenv.Must(t, os.Remove(filepath.Join(result.Dir, name)))
	}
	if !tellsApart(t, result.Dir, "so", "SO") {
		t.Error("a run in the first release's form should read capitals as other words")
	}
}
