package model

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/imageops"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

type dinoConfig struct {
	Width            int     `json:"hidden_size"`
	Expansion        int     `json:"mlp_ratio"`
	Layers           int     `json:"num_hidden_layers"`
	Heads            int     `json:"num_attention_heads"`
	Channels         int     `json:"num_channels"`
	Patch            int     `json:"patch_size"`
	TrainedSide      int     `json:"image_size"`
	Activation       string  `json:"hidden_act"`
	Biased           bool    `json:"qkv_bias"`
	Gated            bool    `json:"use_swiglu_ffn"`
	Masks            bool    `json:"use_mask_token"`
	Dropout          float64 `json:"hidden_dropout_prob"`
	AttentionDropout float64 `json:"attention_probs_dropout_prob"`
	DropPath         float64 `json:"drop_path_rate"`
	Eps              float64 `json:"layer_norm_eps"`
}

func (c dinoConfig) shape() tensor.Transformer {
	return tensor.Transformer{Width: c.Width, Inner: c.Expansion * c.Width, Heads: c.Heads, Eps: float32(c.Eps)}
}

// dinoV2 is the vision transformer of Oquab et al. (2024), as in Transformers' Dinov2ForImageClassification.
type dinoV2 struct {
	dinoConfig
	patches          nn.Conv
	token, positions *tensor.Tensor
	blocks           []dinoBlock
	norm             nn.LayerNorm
	integers         integerBlocks
}

type dinoBlock struct {
	norm1, norm2                      nn.LayerNorm
	query, key, value, proj, up, down nn.Linear
	scale1, scale2                    *tensor.Tensor
}

func planDINOv2(ctx context.Context, task Task) (*Plan, error) {
	const file = "config.json"
	source, err := openImageModel(ctx, task)
	if err != nil {
		return nil, err
	}
	c := dinoConfig{
		Width: 768, Expansion: 4, Layers: 12, Heads: 12, Channels: 3, Patch: 14, TrainedSide: 224,
		Activation: "gelu", Biased: true, Masks: true, Eps: 1e-6,
	}
	if err := source.keep(file, &c); err != nil {
		return nil, err
	}
	if err := checkNumbers(&c); err != nil {
		return nil, source.refuse(file, "%v", err)
	}
	processor, err := source.transformersProcessor()
	switch {
	case err != nil:
		return nil, err
	case c.Gated || c.Activation != "gelu" || c.Channels != 3 || !c.Biased:
		return nil, source.refuse(file, "this net needs 3 channels, qkv_bias, and gelu without use_swiglu_ffn")
	case c.Width%c.Heads != 0:
		return nil, source.refuse(file, "%d heads cannot share a width of %d", c.Heads, c.Width)
	case c.Patch > min(c.TrainedSide, processor.Side):
		return nil, source.refuse(file, "a patch of %d pixels is larger than the images", c.Patch)
	}
	head := Head{Name: "classifier", Inputs: 2 * c.Width, Weight: nn.Fill(0), Bias: nn.Fill(0)}
	plan := source.plan(processor, "dinov2.", head, func(s nn.Scope) Body {
		return newDINOv2(s.Blank().Sub("dinov2"), c)
	})
	plan.Recipe = fineTuning(3e-5)
	plan.FitsIntegers = c.shape().FitsIntegers()
	if c.DropPath > 0 && !task.Frozen {
		plan.Warnings = []string{"the model's drop_path_rate is not applied"}
	}
	return plan, nil
}

func newDINOv2(root nn.Scope, c dinoConfig) Body {
	s, trained := root.Sub("embeddings"), c.TrainedSide/c.Patch
	n := &dinoV2{
		dinoConfig: c,
		integers:   integerBlocks{shape: c.shape()},
		patches:    nn.NewConv(s.Sub("patch_embeddings.projection"), 3, c.Width, c.Patch, c.Patch, 0, true),
		token:      s.Parameter("cls_token", nil, 1, 1, c.Width),
		positions:  s.Parameter("position_embeddings", nil, 1, 1+trained*trained, c.Width),
	}
	if c.Masks {
		s.Buffer("mask_token", nil, 1, c.Width) // only so that Transformers finds it in an export
	}
	for i := range c.Layers {
		s := root.Sub("encoder.layer", i)
		square := func(name string) nn.Linear { return nn.NewLinear(s.Sub("attention", name), c.Width, c.Width) }
		n.blocks = append(n.blocks, dinoBlock{
			norm1:  nn.NewLayerNorm(s.Sub("norm1"), c.Width, c.Eps),
			query:  square("attention.query"),
			key:    square("attention.key"),
			value:  square("attention.value"),
			proj:   square("output.dense"),
			scale1: s.Parameter("layer_scale1.lambda1", nil, c.Width),
			norm2:  nn.NewLayerNorm(s.Sub("norm2"), c.Width, c.Eps),
			up:     nn.NewLinear(s.Sub("mlp.fc1"), c.Width, c.Expansion*c.Width),
			down:   nn.NewLinear(s.Sub("mlp.fc2"), c.Expansion*c.Width, c.Width),
			scale2: s.Parameter("layer_scale2.lambda1", nil, c.Width),
		})
	}
	n.norm = nn.NewLayerNorm(root.Sub("layernorm"), c.Width, c.Eps)
	return n
}

// Features returns the class token, and beside it the mean of the patches.
func (n *dinoV2) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	pixels := images(t, batch)
	across := pixels.Dim(1) / n.Patch
	patches := across * across
	positions := t.Aggregate(t.Sparse(positionsAt(n.TrainedSide/n.Patch, across)), n.positions)

	return t.InParts(pixels, 4, func(pixels *tensor.Tensor) *tensor.Tensor {
		count := pixels.Dim(0)
		tokens := t.Reshape(t.Rows(n.token, make([]int32, count)), count, 1, n.Width)
		h := t.Reshape(n.patches.Forward(t, pixels), count, patches, n.Width)
		h = t.Dropout(t.Add(t.Concat(1, tokens, h), positions), n.Dropout)
		h = n.norm.Forward(t, n.allBlocks(t, h))
		class := t.Reshape(t.Slice(h, 1, 0, 1), count, n.Width)
		grid := t.Reshape(t.Slice(h, 1, 1, 1+patches), count, across, across, n.Width)
		return t.Concat(1, class, t.MeanPool(grid))
	})
}

// allBlocks takes h of [images, tokens, width].
func (n *dinoV2) allBlocks(t *tensor.Tape, h *tensor.Tensor) *tensor.Tensor {
	if n.integers.packed != nil {
		return n.integers.evaluate(t, h, tensor.EqualSequences(h.Dim(0), h.Dim(1)))
	}
	for _, b := range n.blocks {
		h = t.InParts(h, h.Dim(0), func(h *tensor.Tensor) *tensor.Tensor { return n.block(t, b, h) })
	}
	return h
}

// forIntegers implements packable.
func (n *dinoV2) forIntegers() (blocks []tensor.Block, _ *integerBlocks) {
	for _, b := range n.blocks {
		blocks = append(blocks, tensor.Block{
			Norm1: normLayer(b.norm1),
			Query: linearLayer(b.query, nil),
			Key:   linearLayer(b.key, nil),
			Value: linearLayer(b.value, nil),
			Proj:  linearLayer(b.proj, b.scale1),
			Norm2: normLayer(b.norm2),
			Up:    linearLayer(b.up, nil),
			Down:  linearLayer(b.down, b.scale2),
		})
	}
	return blocks, &n.integers
}

func (n *dinoV2) block(t *tensor.Tape, b dinoBlock, h *tensor.Tensor) *tensor.Tensor {
	all := tensor.EqualSequences(h.Dim(0), h.Dim(1))
	attention := tensor.Attention{Queries: all, Keys: all, Heads: n.Heads, Dropout: n.AttentionDropout}
	x := b.norm1.Forward(t, h)
	x = t.Attend(b.query.Forward(t, x), b.key.Forward(t, x), b.value.Forward(t, x), attention)
	h = t.AddDropout(h, scaled(t, b.proj, b.scale1).Forward(t, x), n.Dropout)
	x = t.GELU(b.up.Forward(t, b.norm2.Forward(t, h)))
	return t.Add(h, scaled(t, b.down, b.scale2).Forward(t, x))
}

// scaled returns a layer whose outputs are those of l times scale. The weights are fewer than the outputs.
func scaled(t *tensor.Tape, l nn.Linear, scale *tensor.Tensor) nn.Linear {
	return nn.Linear{Weight: t.Mul(l.Weight, t.Reshape(scale, scale.Len(), 1)), Bias: t.Mul(l.Bias, scale)}
}

// positionsAt returns the matrix that keeps the class token's position, and resizes the square of the
// others as PyTorch's bicubic interpolation does.
func positionsAt(trained, across int) tensor.CSR {
	m := tensor.CSR{Cols: 1 + trained*trained, Start: []int32{0, 1}, Index: []int32{0}, Weight: []float32{1}}
	for patch := range across * across {
		for y, down := range imageops.Bicubic(patch/across, trained, across) {
			for x, along := range imageops.Bicubic(patch%across, trained, across) {
				m.Index = append(m.Index, int32(1+y*trained+x))
				m.Weight = append(m.Weight, float32(down*along))
			}
		}
		m.Start = append(m.Start, int32(len(m.Index)))
	}
	return m
}
