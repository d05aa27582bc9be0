package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/weights"
)

// Trained is a pretrained net with a trained head, which is to be exported.
type Trained struct {
	// Files is those of its Plan.
	Files   map[string][]byte
	Weights *Snapshot
	Classes []string
	// MaxTokens is where it cut texts.
	MaxTokens int
	// The export's logits are Scale times the net's, plus Biases. Both may be left out.
	Scale  float64
	Biases []float64
	// Terms are those of a head that reads words. Their weights are the head's tensor "words", of [terms, classes].
	Terms []text.Term
}

// Export writes the net into a new or empty folder, in the layout of the library that its pretrained model came
// from. It returns the Python that loads it.
func (t Trained) Export(dir string) (python string, err error) {
	x := &export{Trained: t, arrays: maps.Clone(t.Weights.Arrays)}
	x.Files = maps.Clone(t.Files)
	if err := x.getJSON("config.json", &x.config); err != nil {
		return "", err
	}
	if t.Weights.Metadata[smoothingKey] != "" {
		return "", usage.Errorf("the run's method blurs the convolutions, which no other library does")
	}
	a, err := architectureIn(t.Files["config.json"], "config.json")
	if err != nil {
		return "", err
	}
	use, err := a.export(x)
	if err != nil {
		return "", err
	}
	x.Files["README.md"] = use.readme()
	if err := atomicfile.WriteFolder(dir, x.write); err != nil {
		return "", err
	}
	return strings.Replace(use.load, "DIR", strconv.Quote(filepath.ToSlash(dir)), 1), nil
}

// export is a model's folder in the making. An architecture's function changes it.
type export struct {
	Trained
	config map[string]any
	arrays map[string]weights.Array
	// more holds further files of weights, by their paths.
	more map[string]map[string]weights.Array
}

// nameClasses gives Transformers' config its class and the labels.
func (x *export) nameClasses(class string) {
	labels, ids := map[string]string{}, map[string]int{}
	for id, label := range x.Classes {
		labels[strconv.Itoa(id)] = label
		ids[label] = id
	}
	x.config["architectures"] = []string{class}
	x.config["id2label"] = labels
	x.config["label2id"] = ids
	x.config["problem_type"] = "single_label_classification"
	x.config["dtype"] = "float32"
	for _, stale := range []string{"torch_dtype", "num_labels", "_num_labels"} {
		delete(x.config, stale)
	}
}

// getJSON keeps each number of a map as it is written, since Transformers takes no 1 for a 1.0.
func (x *export) getJSON(name string, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(x.Files[name]))
	decoder.UseNumber()
	if err := decoder.Decode(value); err != nil {
		return fmt.Errorf("the net's %s is damaged: %w", name, err)
	}
	return nil
}

func (x *export) setJSON(name string, value any) {
	content, _ := json.MarshalIndent(value, "", "  ") // it holds no number that is not finite
	x.Files[name] = append(content, '\n')
}

func (x *export) write(dir string) error {
	x.setJSON("config.json", x.config)
	arrays := map[string]map[string]weights.Array{"model.safetensors": x.arrays}
	maps.Copy(arrays, x.more)
	writers := map[string]func(io.Writer) error{}
	for name, arrays := range arrays {
		writers[name] = (&weights.File{Arrays: arrays}).Write
	}
	for name, content := range x.Files {
		writers[name] = func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		}
	}
	for name, write := range writers {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := atomicfile.Write(path, write); err != nil {
			return err
		}
	}
	return nil
}
