package model

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/weights"
)

// exportedHead is the folder of the head among the modules of a sentence-transformers model.
const exportedHead = "2_Head"

// textExporter takes the start of the architecture's class names in Transformers, and the names of
// the bare net and of the head within its classifier.
func textExporter(class, prefix, head string) func(*export) (string, error) {
	return func(x *export) (string, error) {
		if err := x.foldOffset(head); err != nil {
			return "", err
		}
		if err := x.describeTokenizer(); err != nil {
			return "", err
		}
		if _, isPooled := x.Files[poolingFile]; !isPooled {
			x.nameClasses(class + "ForSequenceClassification")
			return "transformers.AutoModelForSequenceClassification.from_pretrained(DIR)", nil
		}

		// Transformers has no classifier that pools in this way.
		var p pooling
		if err := x.getJSON(poolingFile, &p); err != nil {
			return "", err
		}
		delete(x.Files, poolingFile)
		x.nameClasses(class + "Model")
		x.splitHead(prefix+".", head+".")
		x.listModules(p)
		return "sentence_transformers.SentenceTransformer(DIR)", nil
	}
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

func (x *export) listModules(p pooling) {
	const models = "sentence_transformers.models."
	x.setJSON("modules.json", []sentenceModule{
		{Index: 0, Name: "0", Path: "", Type: models + "Transformer"},
		{Index: 1, Name: "1", Path: "1_Pooling", Type: models + "Pooling"},
		{Index: 2, Name: "2", Path: exportedHead, Type: models + "Dense"},
	})
	x.setJSON("sentence_bert_config.json", map[string]any{"max_seq_length": x.MaxTokens})

	head := x.more[exportedHead+"/model.safetensors"]
	width := head["linear.weight"].Shape[1]
	config := map[string]any{"word_embedding_dimension": width}
	for key, mode := range poolingModes {
		config[key] = mode == p.Mode
	}
	x.setJSON("1_Pooling/config.json", config)
	x.setJSON(exportedHead+"/config.json", map[string]any{
		"in_features":         width,
		"out_features":        len(x.Classes),
		"bias":                head["linear.bias"].Values != nil,
		"activation_function": "torch.nn.modules.linear.Identity",
	})
}
