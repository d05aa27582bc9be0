package model

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

type timmConfig struct {
	Pooling   string         `json:"global_pool"`
	Arguments map[string]any `json:"model_args"`
	Images    struct {
		Size          [3]int     `json:"input_size"` // channels, height, width
		Interpolation string     `json:"interpolation"`
		CropShare     float64    `json:"crop_pct"`
		CropMode      string     `json:"crop_mode"`
		Mean          [3]float64 `json:"mean"`
		Std           [3]float64 `json:"std"`
	} `json:"pretrained_cfg"`
}

// timmResNet is the ResNet for large images, as in timm and torchvision: a 7×7 stem, and max pooling.
type timmResNet struct{ *resNet }

// timmResNetPlanner takes the number of blocks in each stage.
func timmResNetPlanner(bottlenecks bool, depths ...int) func(context.Context, Task) (*Plan, error) {
	return func(ctx context.Context, task Task) (*Plan, error) {
		source, err := openImageModel(ctx, task)
		if err != nil {
			return nil, err
		}
		processor, err := source.timmProcessor()
		if err != nil {
			return nil, err
		}
		head := Head{Name: "fc", Inputs: 512}
		if bottlenecks {
			head.Inputs *= 4
		}
		plan := source.plan(processor, "", head, func(s nn.Scope) Body {
			return timmResNet{newResNet(s.Blank(), 7, 2, bottlenecks, depths)}
		})
		plan.Recipe = fineTuning(3e-3)
		return plan, nil
	}
}

// timmProcessor is timm's create_transform for evaluation.
func (m imageModel) timmProcessor() (p vision.Processor, err error) {
	const file = "config.json"
	var c timmConfig
	if err := m.keep(file, &c); err != nil {
		return p, err
	}
	images := c.Images
	filters := map[string]imagefile.Filter{"": imagefile.Bicubic, "bicubic": imagefile.Bicubic, "bilinear": imagefile.Bilinear}
	p = vision.Processor{
		Side:         cmp.Or(m.side, images.Size[1]),
		Filter:       filters[images.Interpolation],
		Mean:         images.Mean,
		Std:          images.Std,
		RoundsToEven: true,
	}
	p.Shortest = int(float64(p.Side) / cmp.Or(images.CropShare, 0.875))
	delete(c.Arguments, "num_classes")
	switch {
	case len(c.Arguments) > 0:
		return p, m.refuse(file, "only plain ResNets work, and its model_args set %q",
			slices.Sorted(maps.Keys(c.Arguments)))
	case cmp.Or(c.Pooling, "avg") != "avg":
		return p, m.refuse(file, "its global_pool is %q, and this net needs \"avg\"", c.Pooling)
	case images.Size[0] != 3 || images.Size[1] != images.Size[2]:
		return p, m.refuse(file, "its input_size is %v, and this net needs squares of 3 channels", images.Size)
	case p.Filter == 0 || cmp.Or(images.CropMode, "center") != "center":
		return p, m.refuse(file, "this net needs bicubic or bilinear interpolation, and the crop_mode \"center\"")
	}
	return p, m.checkProcessor(file, p)
}

// Features evaluates the early layers, whose maps are large, on few images at a time, and the later
// ones, whose weights are large, on many.
func (n timmResNet) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	early := func(h *tensor.Tensor) *tensor.Tensor {
		h = t.MaxPool3(t.ConvNorm(h, n.stem, nil, true))
		return n.stage(t, 0, h)
	}
	middle := func(h *tensor.Tensor) *tensor.Tensor {
		return n.stage(t, 1, t.InParts(h, 2, early))
	}
	return t.InParts(images(t, batch), 64, func(h *tensor.Tensor) *tensor.Tensor {
		h = t.InParts(h, 8, middle)
		return t.MeanPool(n.stage(t, 3, n.stage(t, 2, h)))
	})
}

func (n timmResNet) stage(t *tensor.Tape, stage int, h *tensor.Tensor) *tensor.Tensor {
	for _, b := range n.stages[stage] {
		h = t.InParts(h, h.Dim(0), func(x *tensor.Tensor) *tensor.Tensor { return b.forward(t, x) })
	}
	return h
}

func (b residualBlock) forward(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	h, last := x, len(b.branch)-1
	for _, layer := range b.branch[:last] {
		h = t.ConvNorm(h, layer, nil, true)
	}
	if b.shortcut != nil {
		x = t.ConvNorm(x, *b.shortcut, nil, false)
	}
	return t.ConvNorm(h, b.branch[last], x, true)
}
