package checknets

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/tokenizer"
)

var letters = strings.Split("abcdefghijklmnopqrstuvwxyz", "")

// textModels lists the cases that are no registered net, but a pretrained model's folder.
var textModels = []string{"distilbert", "roberta", "sentence"}

// writeCheckpoint writes all of a text net's pretrained model but the weights.
func writeCheckpoint(dir, net string, full bool) error {
	const encoder = `"vocab_size": 30, "hidden_size": 32, "num_hidden_layers": 2,
		"num_attention_heads": 4, "intermediate_size": 48`
	pieces := append(strings.Fields("[PAD] [UNK] [CLS] [SEP]"), letters...)
	files := map[string]string{"vocab.txt": strings.Join(pieces, "\n") + "\n"}
	architecture, sizes := "bert", encoder
	switch net {
	case "distilbert":
		architecture = net
		sizes = `"vocab_size": 30, "dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 48`
	case "roberta":
		architecture = net
		sizes += `, "pad_token_id": 0`
		files = map[string]string{"tokenizer.json": fmt.Sprintf(robertaStages, numbered(pieces))}
	case "sentence":
		maps.Copy(files, sentenceModules)
	case "gpt2":
		architecture = net
		sizes = `"vocab_size": 257, "n_embd": 32, "n_layer": 2, "n_head": 4`
		tokens := tokenizer.ByteTokens()
		files = map[string]string{
			"vocab.json": numbered(append(tokens[:], "<|endoftext|>")),
			"merges.txt": "#version: 0.2\n",
		}
	}
	files["config.json"] = fmt.Sprintf(`{"model_type": %q, %s}`, architecture, sizes)
	if full {
		files["config.json"] = fmt.Sprintf(`{"model_type": %q}`, architecture)
	}
	return writeFiles(dir, files)
}

const robertaStages = `{
	"pre_tokenizer": {"type": "Whitespace"},
	"model": {"type": "WordPiece", "unk_token": "[UNK]", "vocab": %s},
	"post_processor": {"type": "RobertaProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]}
}`

var sentenceModules = map[string]string{
	"modules.json": `[
		{"path": "", "type": "sentence_transformers.models.Transformer"},
		{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
		{"path": "2_Normalize", "type": "sentence_transformers.models.Normalize"}
	]`,
	"1_Pooling/config.json": `{"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true}`,
}

func numbered(tokens []string) string {
	vocabulary, _ := json.Marshal(tokenizer.Numbered(tokens))
	return string(vocabulary)
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}
