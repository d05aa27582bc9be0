package model

import (
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/weights"
)

// exportedHead is the folder of the head among the modules of a sentence-transformers model.
const exportedHead = "2_Head"

// textExporter takes the start of the architecture's class names in Transformers, and the names of
// the bare net and of the head within its classifier.
func textExporter(class, prefix, head string) func(*export) (exportUse, error) {
	return func(x *export) (exportUse, error) {
		x.MaxTokens = min(x.MaxTokens, x.positions())
		if err := x.describeTokenizer(); err != nil {
			return exportUse{}, err
		}
		if _, isPooled := x.Files[poolingFile]; !isPooled {
			x.nameClasses(class + "ForSequenceClassification")
			err := x.foldHead(head)
			if err == nil && prefix == gpt2Family.prefix {
				err = x.moveBias(head, prefix+".ln_f")
			}
			return textClassifierUse, err
		}

		// Transformers has no classifier that pools in this way.
		var p pooling
		if err := errors.Join(x.getJSON(poolingFile, &p), x.foldHead(head)); err != nil {
			return exportUse{}, err
		}
		delete(x.Files, poolingFile)
		x.nameClasses(class + "Model")
		x.splitHead(prefix+".", head+".")
		return x.listModules(p), nil
	}
}

// positions returns the length of the longest example that the net takes.
func (x *export) positions() int {
	c := struct {
		Type    string `json:"model_type"`
		Encoder int    `json:"max_position_embeddings"`
		Decoder int    `json:"n_positions"`
		Padding int    `json:"pad_token_id"`
	}{Encoder: bertBase.Positions, Decoder: gpt2Positions, Padding: 1}
	_ = x.getJSON("config.json", &c) // the net has been planned from it
	switch c.Type {
	case gpt2Family.architecture:
		return c.Decoder
	case "roberta", "xlm-roberta":
		return c.Encoder - c.Padding - 1
	}
	return c.Encoder
}

// describeTokenizer has Transformers cut texts where the run did, and keep their letter case if it did.
func (x *export) describeTokenizer() error {
	delete(x.Files, tokenizer.RevisionFile)
	config := map[string]any{}
	var stages struct{ Normalizer struct{ Lowercase *bool } }
	if _, kept := x.Files["tokenizer_config.json"]; kept {
		if err := x.getJSON("tokenizer_config.json", &config); err != nil {
			return err
		}
	} else if json.Unmarshal(x.Files["tokenizer.json"], &stages) == nil && stages.Normalizer.Lowercase != nil {
		config["do_lower_case"] = *stages.Normalizer.Lowercase
	}
	config["model_max_length"] = x.MaxTokens
	// Padding before a text would shift its positions.
	config["padding_side"] = "right"
	config["truncation_side"] = "right"
	if x.config["model_type"] == gpt2Family.architecture {
		config["pad_token"], x.config["pad_token_id"] = x.padding(config)
	}
	x.setJSON("tokenizer_config.json", config)
	return nil
}

// padding returns the token that fills a batch of GPT-2, by whose id the classifier finds each text's
// end. The original has none, and lends its end of text.
func (x *export) padding(config map[string]any) (token string, id int) {
	var stages struct {
		Model struct{ Vocab map[string]int }
		Added []struct {
			ID      int
			Content string
		} `json:"added_tokens"`
	}
	ids := map[string]int{}
	// The tokeniser has been read from those of these files that are there.
	_ = x.getJSON("vocab.json", &ids)
	_ = x.getJSON("added_tokens.json", &ids)
	_ = x.getJSON("tokenizer.json", &stages)
	maps.Copy(ids, stages.Model.Vocab)
	for _, added := range stages.Added {
		ids[added.Content] = added.ID
	}
	for _, role := range []string{"pad_token", "eos_token"} {
		named := config[role]
		if fields, isObject := named.(map[string]any); isObject {
			named = fields["content"]
		}
		token, _ = named.(string)
		if id, known := ids[token]; known {
			return token, id
		}
	}
	const endOfText = "<|endoftext|>"
	return endOfText, ids[endOfText]
}

// splitHead leaves the bare net's tensors, without their prefix, and gives the head a file of its own.
func (x *export) splitHead(prefix, head string) {
	body, dense := map[string]weights.Array{}, map[string]weights.Array{}
	for name, array := range x.arrays {
		if rest, inHead := strings.CutPrefix(name, head); inHead {
			dense["linear."+rest] = array
		} else {
			body[strings.TrimPrefix(name, prefix)] = array
		}
	}
	x.arrays = body
	x.more = map[string]map[string]weights.Array{exportedHead + "/model.safetensors": dense}
}

func (x *export) listModules(p pooling) exportUse {
	head := x.more[exportedHead+"/model.safetensors"]
	width := head["linear.weight"].Shape[1]
	config := map[string]any{"word_embedding_dimension": width}
	for key, mode := range poolingModes {
		config[key] = mode == p.Mode
	}
	x.setJSON("1_Pooling/config.json", config)
	x.setJSON("sentence_bert_config.json", map[string]any{"max_seq_length": x.MaxTokens})

	const stock = "sentence_transformers.models."
	use, first, last := sentenceUse, stock+"Transformer", stock+"Dense"
	dense := map[string]any{"in_features": width, "out_features": len(x.Classes)}
	if len(x.Terms) > 0 {
		use, first, last = wordsUse, wordsModule+".Transformer", wordsModule+".Head"
		x.addWords(dense, head)
	} else {
		dense["bias"] = head["linear.bias"].Values != nil
		dense["activation_function"] = "torch.nn.modules.linear.Identity"
	}
	x.setJSON(exportedHead+"/config.json", dense)

	var modules []sentenceModule
	add := func(path, kind string) {
		modules = append(modules, sentenceModule{Index: len(modules), Name: strconv.Itoa(len(modules)), Path: path, Type: kind})
	}
	add("", first)
	add("1_Pooling", stock+"Pooling")
	if p.Normalize {
		add("2_Normalize", stock+"Normalize")
	}
	add(exportedHead, last)
	x.setJSON("modules.json", modules)
	return use
}

// wordsModule is the same for all runs. What is a run's own goes into the head's config and weights.
const wordsModule = "curbench_words"

//go:embed exported/curbench_words.py
var wordsSource []byte

func (x *export) addWords(config map[string]any, head map[string]weights.Array) {
	keys, rarities := make([]uint64, len(x.Terms)), make([]float32, len(x.Terms))
	for i, term := range x.Terms {
		keys[i], rarities[i] = term.Key, term.Rarity
	}
	config["terms"], config["alphabet"] = keys, text.NewAlphabet()
	head["linear.rarity"] = weights.Array{Shape: []int{len(rarities)}, Values: rarities}
	x.Files[wordsModule+".py"] = wordsSource
}
