package tokenizer_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

const words = "[UNK]\n[CLS]\n[SEP]\na\nA\n中\n"

// edited returns a checkpoint of the fixture, with one change to its tokenizer.json.
func edited(t *testing.T, name, old, replacement string) folder {
	_, cases := references(t)
	content := cases[name].Files["tokenizer.json"]
	if !strings.Contains(content, old) {
		t.Fatalf("%s has no %s", name, old)
	}
	return folder{"tokenizer.json": strings.Replace(content, old, replacement, 1)}
}

func with(files folder, name, content string) folder {
	files = maps.Clone(files)
	files[name] = content
	return files
}

func TestWhatIsNotImplementedIsRefusedByName(t *testing.T) {
	configured := func(config string) folder {
		return folder{"vocab.txt": words, "tokenizer_config.json": config}
	}
	for want, files := range map[string]folder{
		`the normaliser "Nmt"`:       edited(t, "sequence", `"NFD"`, `"Nmt"`),
		`the expression "\\s+"`:      edited(t, "unigram", `" {2,}"`, `"\\s+"`),
		`pre-tokeniser "Digits"`:     edited(t, "unigram", `"WhitespaceSplit"`, `"Digits"`),
		`prepend_scheme "first"`:     edited(t, "unigram", `"always"`, `"first"`),
		`Unigram with byte_fallback`: edited(t, "unigram", `"byte_fallback":false`, `"byte_fallback":true`),
		`without an unk_id`:          edited(t, "unigram", `"unk_id":2`, `"unk_id":null`),
		`a template whose type_id`:   edited(t, "unigram", `"type_id":0`, `"type_id":1`),
		`the texts [A A]`:            edited(t, "unigram", `"id":"B"`, `"id":"A"`),
		`the model "WordLevel"`:      edited(t, "bert", `"WordPiece"`, `"WordLevel"`),
		`post-processor "Newer"`:     edited(t, "bert", `"BertProcessing"`, `"Newer"`),
		`"ByteLevel" before`:         edited(t, "bert", `"BertPreTokenizer"`, `"ByteLevel"`),
		`truncation from the left`:   edited(t, "bert", `"truncation":null`, `"truncation":{"direction":"Left"}`),
		`"BPE" without "ByteLevel"`:  edited(t, "roberta", `"ByteLevel"`, `"Whitespace"`),
		`without use_regex`:          edited(t, "roberta", `"use_regex":true`, `"use_regex":false`),
		`BPE with dropout`:           edited(t, "roberta", `"dropout":null`, `"dropout":0.1`),
		`BPE with ignore_merges`:     edited(t, "roberta", `"ignore_merges":false`, `"ignore_merges":true`),
		`end_of_word_suffix`:         edited(t, "roberta", `_suffix":null`, `_suffix":"</w>"`),
		`continuing_subword_prefix`:  edited(t, "roberta", `_prefix":null`, `_prefix":"##"`),

		`"BertJapaneseTokenizer"`: configured(`{"tokenizer_class": "BertJapaneseTokenizer"}`),
		`"mecab"`:                 configured(`{"word_tokenizer_type": "mecab"}`),
		`do_basic_tokenize`:       configured(`{"do_basic_tokenize": false}`),
		`never_split`:             configured(`{"never_split": ["[UNK]", "c++"]}`),
		`truncation_side`:         configured(`{"truncation_side": "left"}`),
		`split_special_tokens`:    configured(`{"split_special_tokens": true}`),
		`add_bos_token`:           with(bytePairs(), "tokenizer_config.json", `{"add_bos_token": true}`),
		`add_eos_token`:           with(bytePairs(), "tokenizer_config.json", `{"add_eos_token": true}`),
	} {
		_, _, err := files.load()
		testenv.WantError(t, err, want, "is not implemented", "model")
	}
}

func TestFaultyFilesAreRefused(t *testing.T) {
	sequence := edited(t, "sequence", "", "")
	for want, files := range map[string]folder{
		"model/tokenizer.json is damaged": {"tokenizer.json": `{"model": `},
		"it has no vocabulary":            {"tokenizer.json": `{}`},
		"has no [CLS]":                    {"vocab.txt": "[UNK]\n"},
		"a token has a negative id":       edited(t, "bert", `"a":6`, `"a":-6`),
		"its unk_id":                      edited(t, "unigram", `"unk_id":2`, `"unk_id":2000`),
		"precompiled_charsmap is damaged": edited(t, "unigram", `charsmap":"AAQA`, `charsmap":"AAQB`),
		"tokenize_chinese_chars is true":  with(sequence, "tokenizer_config.json", `{"tokenize_chinese_chars": true}`),
		"does not fit the merges":         with(bytePairs(), "merges.txt", "a b"),
		"do_lower_case is false, and the": with(sequence, "tokenizer_config.json", `{"do_lower_case": false}`),
		`token "<e>" has no id`:           with(sequence, "tokenizer_config.json", `{"extra_special_tokens": {"e": "<e>"}}`),
	} {
		_, _, err := files.load()
		testenv.WantError(t, err, want)
	}
}

// The files that a run keeps are its identity.
func TestStandardTokenisersKeepTheFilesThatTheReleaseKept(t *testing.T) {
	const config, special = "tokenizer_config.json", "special_tokens_map.json"
	const usual = `{"do_lower_case": true, "tokenize_chinese_chars": true, "never_split": null,
		"added_tokens_decoder": {"0": {"content": "[PAD]", "normalized": false, "special": true}}}`
	for want, files := range map[string]folder{
		"tokenizer.json":                  with(edited(t, "bert", "", ""), config, usual),
		"vocab.txt":                       {"vocab.txt": words, special: `{"unk_token": "[UNK]"}`},
		"tokenizer_config.json vocab.txt": {"vocab.txt": words, config: `{"do_lower_case": false}`},
		"merges.txt vocab.json": with(bytePairs(), config,
			`{"eos_token": {"content": "<|endoftext|>", "normalized": true}}`),
	} {
		_, kept, err := files.load()
		testenv.Must(t, err)
		if names(kept) != want {
			t.Errorf("a run keeps %q, not %q", names(kept), want)
		}
	}
}

func TestTheFirstReadingIsKeptForStoredRuns(t *testing.T) {
	for _, c := range []struct {
		files      folder
		text       string
		first, now []int32
	}{
		{edited(t, "sequence", "", ""), "B", []int32{2, 12, 3}, []int32{2, 7, 3}},
		{edited(t, "added tokens", "", ""), "<e>", []int32{2, 23, 10, 24, 3}, []int32{2, 48, 3}},
		{
			folder{"vocab.txt": words, "tokenizer_config.json": `{"tokenize_chinese_chars": false}`},
			"中中", []int32{1, 5, 5, 2}, []int32{1, 0, 2},
		},
	} {
		first, kept, err := tokenizer.LoadKept(c.files, c.files.kind())
		testenv.Must(t, err)
		ids, _ := first.Encoder(9).Encode(nil, c.text)
		if !slices.Equal(ids, c.first) || kept[tokenizer.RevisionFile] != nil {
			t.Errorf("at first, %q gives %v, and a run keeps %s", c.text, ids, names(kept))
		}
		now, kept, err := c.files.load()
		testenv.Must(t, err)
		ids, _ = now.Encoder(9).Encode(nil, c.text)
		if !slices.Equal(ids, c.now) || kept[tokenizer.RevisionFile] == nil {
			t.Errorf("now, %q gives %v, and a run keeps %s", c.text, ids, names(kept))
		}
	}
}

// A tokeniser is refused, or it works.
func FuzzLoad(f *testing.F) {
	_, cases := references(f)
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		f.Add(cases[name].Files["tokenizer.json"], cases[name].Files["tokenizer_config.json"])
	}
	f.Fuzz(func(t *testing.T, combined, config string) {
		loaded, _, err := folder{"tokenizer.json": combined, "tokenizer_config.json": config}.load()
		if err == nil {
			checkEncoding(t, loaded, "abc  Ａﬁ 中文, <mask> <e> e\u0301", "")
		}
	})
}
