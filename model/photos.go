package model

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
)

// sizesFile holds the vision.Processor of a run, whose --image-size may have changed the model's own.
const sizesFile = "image_processor.json"

// imageModel is a pretrained model that is being fitted to a set of images.
type imageModel struct {
	*hub.Model
	set *vision.Set
	// side is that which the user chose for the images, or 0.
	side int
	// files is what a run keeps of it.
	files map[string][]byte
}

func openImageModel(ctx context.Context, task Task) (m imageModel, err error) {
	if m.set, err = examplesOf[*vision.Set](task); err != nil {
		return m, err
	}
	if m.set.Pretrained != nil {
		m.side = m.set.Pretrained.Side
	}
	m.files = map[string][]byte{}
	m.Model, err = hub.Open(ctx, task.Pretrained, task.Store)
	return m, err
}

// keep decodes a file into a struct with its defaults set, and keeps it with the run.
func (m imageModel) keep(file string, config any) (err error) {
	if m.files[file], err = m.Read(file); err != nil {
		return err
	}
	if err := json.Unmarshal(m.files[file], config); err != nil {
		return fmt.Errorf("%s is damaged: %w", m.Where(file), err)
	}
	return nil
}

func (m imageModel) refuse(file, format string, args ...any) error {
	return fmt.Errorf("%s: %s", m.Where(file), fmt.Sprintf(format, args...))
}

// checkProcessor refuses the numbers of a file that make no image.
func (m imageModel) checkProcessor(file string, p vision.Processor) error {
	const largest = 2048
	switch {
	case p.Side < 1 || p.Side > largest || p.Shortest < p.Side || p.Shortest > 4*largest:
		return m.refuse(file, "images cannot be resized to %d pixels and cut to %d", p.Shortest, p.Side)
	case min(p.Std[0], p.Std[1], p.Std[2]) <= 0:
		return m.refuse(file, "the deviations %v must be three numbers above 0", p.Std)
	}
	return nil
}

// plan leaves the weights alone until a net is built. A checkpoint may leave out prefix, with which the
// names of the body's tensors start.
func (m imageModel) plan(p vision.Processor, prefix string, head Head, body func(nn.Scope) Body) *Plan {
	m.files[sizesFile], _ = json.Marshal(p) // its numbers are finite
	reread := func(_ context.Context, d *data.Dataset) (data.Inputs, []string, error) {
		return d.Examples.(*vision.Set).Through(p), nil, nil
	}
	return &Plan{
		Inputs:       m.set.Through(p),
		Reread:       reread,
		Body:         body,
		Head:         head,
		Architecture: p,
		Files:        m.files,
		Weights:      func() (string, error) { return m.Path("model.safetensors") },
		Load:         func(path string, body []nn.Entry) error { return loadPretrained(path, prefix, body) },
	}
}

// fineTuning is AdamW, on a cosine that is stepped by batch.
func fineTuning(rate float64) Recipe {
	return Recipe{
		Optimizer: optim.Config{Kind: optim.AdamW, WeightDecay: 0.01, Clip: 1},
		Rate:      rate,
		Decay:     true,
		Epochs:    5,
	}
}
