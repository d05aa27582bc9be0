package testnet

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/atomicfile"
	"github.com/curbench-go/curbench/internal/testenv"
	"github.com/curbench-go/curbench/internal/tokenizer"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
)

var letters = strings.Split("abcdefghijklmnopqrstuvwxyz", "")

// Checkpoint writes a tiny pretrained model for a text net, with the formula's weights, and returns its folder.
func Checkpoint(t testing.TB, net string) string {
	t.Helper()
	files := map[string]string{
		"vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\n" + strings.Join(letters, "\n") + "\n",
		"config.json": `{"model_type": "bert", "vocab_size": 30, "hidden_size": 32, "num_hidden_layers": 2,
			"num_attention_heads": 4, "intermediate_size": 48}`,
	}
	if net == "gpt2" {
		tokens := tokenizer.ByteTokens()
		vocabulary, err := json.Marshal(tokenizer.Numbered(append(tokens[:], "<|endoftext|>")))
		testenv.Must(t, err)
		files = map[string]string{
			"vocab.json": string(vocabulary), "merges.txt": "#version: 0.2\n",
			"config.json": `{"model_type": "gpt2", "vocab_size": 257, "n_embd": 32, "n_layer": 2, "n_head": 4}`,
		}
	}
	dir := testenv.Folder(t, files)
	if net == "lstm" {
		return dir
	}
	spec, err := model.Lookup(net)
	testenv.Must(t, err)
	plan, err := spec.Plan(t.Context(), model.Task{Dataset: &data.Dataset{Examples: texts()}, Pretrained: dir})
	testenv.Must(t, err)
	scope, file := nn.NewScope(testenv.Device(t, 1), 0), weights.File{Arrays: map[string]weights.Array{}}
	plan.Body(scope)
	for _, e := range scope.Entries() {
		file.Arrays[e.Name] = weights.Array{Shape: e.Tensor.Shape(), Values: testenv.Weights(e.Name, e.Tensor.Shape()...)}
	}
	testenv.Must(t, atomicfile.Write(filepath.Join(dir, "model.safetensors"), file.Write))
	return dir
}
