package model

import (
	"encoding/json"
	"fmt"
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
		content, isPooled := x.Files[poolingFile]
		if !isPooled {
			x.nameClasses(class + "ForSequenceClassification")
			return "transformers.AutoModelForSequenceClassification.from_pretrained(DIR)", nil
		}

		// Transformers has no classifier that pools in this way.
		var p pooling
		if err := json.Unmarshal(content, &p); err != nil {
			return "", fmt.Errorf("the net's %s is damaged: %w", poolingFile, err)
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
	if content, kept := x.Files["tokenizer_config.json"]; kept {
		if err := json.Unmarshal(content, &config); err != nil {
			return fmt.Errorf("the net's tokenizer_config.json is damaged: %w", err)
		}
	} else if json.Unmarshal(x.Files["tokenizer.json"], &stages) == nil && stages.Normalizer.Lowercase != nil {
		config["do_lower_case"] = *stages.Normalizer.Lowercase
	}
	config["model_max_length"] = x.MaxTokens
	x.setJSON("tokenizer_config.json", config)
	return nil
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
