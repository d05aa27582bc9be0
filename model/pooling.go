package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/tensor"
)

// transformer is a pretrained text net without the layers of any task.
type transformer interface {
	// states returns the last layer's output for each token. If only lists one token of each example,
	// that layer is computed for these alone.
	states(t *tensor.Tape, b *text.Batch, only []int32) *tensor.Tensor
}

// pooling makes one vector of an example's tokens, as a sentence-transformers model does.
type pooling struct {
	// Mode is one of poolingModes.
	Mode string `json:"mode"`
	// Normalize scales the vector to length 1.
	Normalize bool `json:"normalize"`
}

// poolingFile is what a run keeps of a model's modules.
const poolingFile = "pooling.json"

// poolingModes gives the name of each by its switch in the older configs.
var poolingModes = map[string]string{
	"pooling_mode_cls_token":   "cls",
	"pooling_mode_mean_tokens": "mean",
	"pooling_mode_lasttoken":   "lasttoken",
}

// pooled is a body that reads a transformer through a pooling.
type pooled struct {
	transformer
	pooling
}

func (n pooled) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	b := batch.(*text.Batch)
	var h *tensor.Tensor
	switch n.Mode {
	case "cls":
		h = n.states(t, b, b.Sequences.Firsts())
	case "lasttoken":
		h = n.states(t, b, b.Sequences.Lasts())
	default:
		h = t.Aggregate(t.Sparse(means(b.Sequences)), n.states(t, b, nil))
	}
	if n.Normalize {
		squaredLength := t.Affine(t.SumRows(t.Mul(h, h)), 1, 1e-24)
		h = t.Mul(h, t.Reshape(t.Pow(squaredLength, -0.5), h.Dim(0), 1))
	}
	return h
}

// means returns the matrix that averages the rows of each sequence.
func means(s tensor.Sequences) tensor.CSR {
	m := tensor.CSR{Cols: int(s[s.Len()]), Start: slices.Clone(s)}
	for i := range s.Len() {
		for row := s[i]; row < s[i+1]; row++ {
			m.Index = append(m.Index, row)
			m.Weight = append(m.Weight, 1/float32(s[i+1]-s[i]))
		}
	}
	return m
}

// sentenceModule is an entry of modules.json.
type sentenceModule struct {
	Index int    `json:"idx"`
	Name  string `json:"name"`
	Path  string `json:"path"`
	Type  string `json:"type"`
}

// readPooling returns nil for a model that is not one of sentence-transformers'.
func readPooling(source *hub.Model) (*pooling, error) {
	p := &pooling{}
	if source.IsFolder() {
		if err := readJSON(source, poolingFile, p); !errors.Is(err, fs.ErrNotExist) {
			return p, err
		}
	}
	var modules []sentenceModule
	if err := readJSON(source, "modules.json", &modules); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, module := range modules {
		var err error
		switch kind := strings.TrimPrefix(path.Ext(module.Type), "."); {
		case kind == "Transformer" && module.Path == "":
		case kind == "Pooling" && fs.ValidPath(module.Path):
			p.Mode, err = readPoolingMode(source, path.Join(module.Path, "config.json"))
		case kind == "Normalize":
			p.Normalize = true
		case module.Path == exportedHead: // a new run has a new head
		default:
			err = fmt.Errorf("%s: the module %s in %q is not implemented; only Transformer, Pooling "+
				"and Normalize are", source.Where("modules.json"), module.Type, module.Path)
		}
		if err != nil {
			return nil, err
		}
	}
	if p.Mode == "" {
		return nil, fmt.Errorf("%s lists no Pooling", source.Where("modules.json"))
	}
	return p, nil
}

// refusePrompt is for a model before whose texts sentence-transformers would put some words.
func refusePrompt(source *hub.Model) error {
	const file = "config_sentence_transformers.json"
	if _, err := source.Path("modules.json"); err != nil {
		return nil //nolint:nilerr // it is no model of theirs, as readPooling has found
	}
	var config struct {
		Name    string `json:"default_prompt_name"`
		Prompts map[string]string
	}
	err := readJSON(source, file, &config)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if prompt := config.Prompts[config.Name]; prompt != "" {
		return fmt.Errorf("%s: default_prompt_name is not implemented; put its prompt %q before your texts, "+
			"and give a copy of the model without that key", source.Where(file), prompt)
	}
	return nil
}

func readPoolingMode(source *hub.Model, file string) (string, error) {
	var config map[string]any
	if err := readJSON(source, file, &config); err != nil {
		return "", err
	}
	var modes []string
	for _, key := range slices.Sorted(maps.Keys(config)) {
		switch {
		case key == "pooling_mode" && config[key] != nil:
			modes = append(modes, strings.Trim(fmt.Sprint(config[key]), "[]"))
		case poolingModes[key] != "" && config[key] == true:
			modes = append(modes, poolingModes[key])
		case strings.HasPrefix(key, "pooling_mode_") && config[key] == true:
			modes = append(modes, key)
		}
	}
	known := slices.Sorted(maps.Values(poolingModes))
	if len(modes) != 1 || !slices.Contains(known, modes[0]) {
		return "", fmt.Errorf("%s: the pooling %q is not implemented; it must be one of %s",
			source.Where(file), modes, strings.Join(known, ", "))
	}
	return modes[0], nil
}

// readJSON decodes one of a model's files. If there is none, the error wraps fs.ErrNotExist.
func readJSON(source *hub.Model, file string, value any) error {
	content, err := source.Read(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", source.Where(file), err)
	}
	return nil
}
