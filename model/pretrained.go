package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// checkpoint is a pretrained transformer that is being fitted to a set of texts.
type checkpoint struct {
	*hub.Model
	textTask
	name      string
	prefix    string
	tokenizer *tokenizer.Tokenizer
	// stored says that the net is a finished run's, which goes on reading the model as it did.
	stored bool
	// files is what a run keeps of it.
	files map[string][]byte
}

// family is a kind of transformer.
type family struct {
	// architecture is the model_type of its config.json.
	architecture string
	// prefix starts the names of its tensors, but for those of a task's layers.
	prefix string
	// standard is the checkpoint that is used unless the task names one.
	standard  string
	tokenizer tokenizer.Kind
	// needsStages says that its tokeniser is not the standard one of that kind, so a vocabulary will not do.
	needsStages bool
}

// open reads the tokeniser, and config.json into config. That is a struct with its defaults set, in
// which each int is a size and each float a probability or a small constant.
func (f family) open(ctx context.Context, task Task, config any) (c checkpoint, err error) {
	c.name = cmp.Or(task.Pretrained, f.standard)
	c.prefix = f.prefix
	c.stored = task.OfRun
	task.OfRun = task.OfRun && !task.Frozen // a frozen run keeps no tokeniser
	if c.textTask, err = newTextTask(task); err != nil {
		return c, err
	}
	if c.Model, err = hub.Open(ctx, c.name, task.Store); err != nil {
		return c, err
	}
	content, err := c.Read("config.json")
	if err != nil {
		return c, err
	}
	if err := c.decodeConfig(content, f.architecture, config); err != nil {
		return c, err
	}
	if f.needsStages {
		if _, err := c.Path("tokenizer.json"); err != nil {
			return c, err
		}
	}
	if c.tokenizer, c.files, err = c.loadTokenizer(c, f.tokenizer); err != nil {
		return c, err
	}
	c.files["config.json"] = content
	if task.byModel { // the tokeniser may have no use for it, but an export does
		if content, err := c.Read("tokenizer_config.json"); err == nil {
			c.files["tokenizer_config.json"] = content
		}
	}
	return c, nil
}

func (c checkpoint) decodeConfig(content []byte, architecture string, config any) error {
	var kind struct {
		Type string `json:"model_type"`
	}
	err := json.Unmarshal(content, &kind)
	if err == nil && kind.Type != architecture {
		return c.refuse("its architecture is %q, and this net needs %q", kind.Type, architecture)
	}
	if err == nil {
		err = json.Unmarshal(content, config)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", c.Where("config.json"), err)
	}
	if err := checkNumbers(config); err != nil {
		return c.refuse("%v", err)
	}
	return nil
}

// checkNumbers takes each int of a config for a size, and each float for a fraction.
func checkNumbers(config any) error {
	for field, value := range reflect.ValueOf(config).Elem().Fields() {
		badSize := value.CanInt() && (value.Int() < 1 || value.Int() > 1<<20)
		badFraction := value.CanFloat() && (value.Float() < 0 || value.Float() >= 1)
		if badSize || badFraction {
			return fmt.Errorf("%s cannot be %v", field.Tag.Get("json"), value)
		}
	}
	return nil
}

func (c checkpoint) refuse(format string, args ...any) error {
	return fmt.Errorf("%s: %s", c.Where("config.json"), fmt.Sprintf(format, args...))
}

// check compares the config with itself and with the tokeniser, and returns the activation that it names.
func (c checkpoint) check(
	width, heads, positions, vocabulary int,
	activation string,
) (func(*tensor.Tape, *tensor.Tensor) *tensor.Tensor, error) {
	switch {
	case width%heads != 0:
		return nil, c.refuse("%d heads cannot share a width of %d", heads, width)
	case positions < 5:
		return nil, c.refuse("%d positions are too few for a pair of texts", positions)
	case c.tokenizer.Size() > vocabulary:
		return nil, c.refuse("the model has %d tokens, and its tokeniser %d", vocabulary, c.tokenizer.Size())
	}
	switch activation {
	case "gelu":
		return (*tensor.Tape).GELU, nil
	case "gelu_new", "gelu_pytorch_tanh", "gelu_fast":
		return (*tensor.Tape).GELUTanh, nil
	case "relu":
		return (*tensor.Tape).ReLU, nil
	}
	return nil, c.refuse("the activation %q is not gelu, gelu_new or relu", activation)
}

// design is a transformer's layers.
type design struct {
	// positions is the length of the longest example that it takes.
	positions, layers int
	bare              func(nn.Scope) transformer
	// classifier adds what Transformers puts between the bare net and the head.
	classifier func(root nn.Scope, bare transformer) Body
	head       Head
	// hasPooler says that the bare net in Transformers ends in a layer that a pooling passes by.
	hasPooler    bool
	fitsIntegers bool
}

// plan leaves the weights alone until a net is built, since a finished run is scored without them.
func (c checkpoint) plan(ctx context.Context, d design) (*Plan, error) {
	pooling, err := c.pooling()
	if err != nil {
		return nil, err
	}
	if err := c.checkReading(); err != nil {
		return nil, err
	}
	plan := &Plan{
		Head:         d.head,
		Recipe:       c.recipe(d),
		Files:        c.files,
		FitsIntegers: d.fitsIntegers && pooling != nil,
		Weights:      func() (string, error) { return c.Path("model.safetensors") },
		Load:         func(path string, body []nn.Entry) error { return loadPretrained(path, c.prefix+".", body) },
		Body: func(s nn.Scope) Body {
			bare := d.bare(s.Sub(c.prefix))
			if pooling == nil {
				return d.classifier(s, bare)
			}
			if width := d.head.Inputs; d.hasPooler { // it is carried along for an export
				s.Sub(c.prefix, "pooler.dense").Buffer("weight", nn.Fill(0), width, width)
				s.Sub(c.prefix, "pooler.dense").Buffer("bias", nn.Fill(0), width)
			}
			return pooled{transformer: bare, pooling: *pooling}
		},
	}
	if pooling != nil {
		plan.Files[poolingFile], _ = json.Marshal(pooling)
	}
	return plan, c.tokenize(ctx, plan, c.tokenizer, d.positions)
}

// checkReading refuses a model that its own library would read otherwise, or might.
func (c checkpoint) checkReading() error {
	// Of the known models, none has a prompt, and only those of sentence-transformers have modules.
	known := slices.ContainsFunc(Models(), func(s *Spec) bool { return s.Name == c.name }) && !c.IsFolder()
	if c.stored || known && path.Dir(c.name) != "sentence-transformers" {
		return nil
	}
	if !known && (c.byModel || c.Frozen) {
		if err := refusePrompt(c.Model); err != nil {
			return err
		}
	}
	return c.Doubt()
}

// pooling returns nil for a net that is read as Transformers' classifiers read it.
func (c checkpoint) pooling() (*pooling, error) {
	if !c.byModel && !c.Frozen {
		return nil, nil
	}
	p, err := readPooling(c.Model)
	switch {
	case p != nil && p.Mode == "cls" && c.prefix == gpt2Family.prefix:
		return nil, c.refuse("a decoder's first token has seen none of the text, so it cannot be pooled by that")
	case p == nil && c.Frozen:
		// No one token stands for the text before the net is trained to make it so.
		return &pooling{Mode: "mean"}, err
	case p != nil && !c.Frozen:
		// A new head on vectors of length 1 would have logits too small to learn in a few epochs.
		p.Normalize = false
	}
	return p, err
}

// recipe is the paper's for its own nets. Among the others, smaller ones bear a higher rate.
func (c checkpoint) recipe(d design) Recipe {
	optimizer := optim.Config{Kind: optim.AdamW, WeightDecay: 0.01, Clip: 5}
	recipe := paperRecipe(protocol.Transformer, optimizer)
	recipe.Decay = c.byModel
	switch {
	case !c.byModel:
	case d.head.Inputs < 768:
		recipe.Rate = 1e-4
	case d.layers < 12:
		recipe.Rate = 5e-5
	}
	return recipe
}

var oldNames = strings.NewReplacer("LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta")

// loadPretrained takes the tensors with or without the prefix of their names.
func loadPretrained(path, prefix string, body []nn.Entry) error {
	file, err := weights.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, e := range body {
		short := strings.TrimPrefix(e.Name, prefix)
		names := []string{e.Name, short, oldNames.Replace(e.Name), oldNames.Replace(short)}
		found := slices.IndexFunc(names, file.Has)
		if found < 0 && prefix != "" && (short == e.Name || strings.HasPrefix(short, "pooler.")) {
			continue // a checkpoint for masked words has no task's layers, and they are learned with the head
		}
		if err := file.Restore(names[max(found, 0)], e.Tensor); err != nil {
			return fmt.Errorf("%s does not fit its config.json: %w", path, err)
		}
	}
	return nil
}
