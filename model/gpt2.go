package model

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

const (
	gpt2Checkpoint = "openai-community/gpt2"
	gpt2Positions  = 1024
)

var gpt2Family = family{
	architecture: "gpt2",
	prefix:       "transformer",
	standard:     gpt2Checkpoint,
	tokenizer:    tokenizer.BPE,
}

func init() {
	Register(Spec{
		Name:       "gpt2",
		Aliases:    []string{"gpt"},
		Domain:     data.Text,
		Mechanism:  "attention",
		Parameters: 124_441_344,
		CountedOn:  "rte",
		Revision:   1,
		Pretrained: gpt2Checkpoint,
		Plan:       planGPT2,
	})
}

type gpt2Config struct {
	Vocabulary       int     `json:"vocab_size"`
	Positions        int     `json:"n_positions"`
	Width            int     `json:"n_embd"`
	Inner            *int    `json:"n_inner"`
	Layers           int     `json:"n_layer"`
	Heads            int     `json:"n_head"`
	Activation       string  `json:"activation_function"`
	Dropout          float64 `json:"resid_pdrop"`
	EmbeddingDropout float64 `json:"embd_pdrop"`
	AttentionDropout float64 `json:"attn_pdrop"`
	Eps              float64 `json:"layer_norm_epsilon"`
	Std              float64 `json:"initializer_range"`
	Scaled           bool    `json:"scale_attn_weights"`
	ScaledByLayer    bool    `json:"scale_attn_by_inverse_layer_idx"`
}

// gpt2 is the decoder of Radford et al. (2019), as in Transformers' GPT2ForSequenceClassification.
type gpt2 struct {
	gpt2Config
	activate         func(*tensor.Tape, *tensor.Tensor) *tensor.Tensor
	words, positions *tensor.Tensor
	blocks           []gpt2Block
	norm             nn.LayerNorm
}

type gpt2Block struct {
	norm1, norm2        nn.LayerNorm
	qkv, proj, up, down gpt2Linear
}

// gpt2Linear has its weights as [in, out].
type gpt2Linear struct{ weight, bias *tensor.Tensor }

func (l gpt2Linear) forward(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return t.MatMul(x, l.weight, l.bias)
}

// third applies one of three layers that are stored side by side.
func (l gpt2Linear) third(t *tensor.Tape, x *tensor.Tensor, i int) *tensor.Tensor {
	n := l.bias.Len() / 3
	return t.MatMul(x, t.Slice(l.weight, 1, i*n, (i+1)*n), t.Slice(l.bias, 0, i*n, (i+1)*n))
}

func planGPT2(ctx context.Context, task Task) (*Plan, error) {
	c := gpt2Config{50257, gpt2Positions, 768, nil, 12, 12, "gelu_new", 0.1, 0.1, 0.1, 1e-5, 0.02, true, false}
	source, err := gpt2Family.open(ctx, task, &c)
	if err != nil {
		return nil, err
	}
	if c.Inner == nil {
		c.Inner = new(4 * c.Width)
	}
	if !c.Scaled || c.ScaledByLayer || *c.Inner < 1 {
		return nil, source.refuse("this net needs an n_inner above 0, and attention that is scaled by the heads' size alone")
	}
	activate, err := source.check(c.Width, c.Heads, c.Positions, c.Vocabulary, c.Activation)
	if err != nil {
		return nil, err
	}
	return source.plan(ctx, design{
		positions: c.Positions,
		layers:    c.Layers,
		head:      Head{Name: "score", Inputs: c.Width, Weight: nn.Normal(c.Std)},
		bare: func(s nn.Scope) transformer {
			return newGPT2(s.Blank(), &gpt2{gpt2Config: c, activate: activate})
		},
		classifier: func(_ nn.Scope, bare transformer) Body { return bare.(*gpt2) },
	})
}

func newGPT2(s nn.Scope, n *gpt2) *gpt2 {
	n.words = s.Parameter("wte.weight", nil, n.Vocabulary, n.Width)
	n.positions = s.Parameter("wpe.weight", nil, n.Positions, n.Width)
	for i := range n.Layers {
		s := s.Sub("h", i)
		linear := func(name string, in, out int) gpt2Linear {
			return gpt2Linear{s.Sub(name).Parameter("weight", nil, in, out), s.Sub(name).Parameter("bias", nil, out)}
		}
		n.blocks = append(n.blocks, gpt2Block{
			nn.NewLayerNorm(s.Sub("ln_1"), n.Width, n.Eps), nn.NewLayerNorm(s.Sub("ln_2"), n.Width, n.Eps),
			linear("attn.c_attn", n.Width, 3*n.Width), linear("attn.c_proj", n.Width, n.Width),
			linear("mlp.c_fc", n.Width, *n.Inner), linear("mlp.c_proj", *n.Inner, n.Width),
		})
	}
	n.norm = nn.NewLayerNorm(s.Sub("ln_f"), n.Width, n.Eps)
	return n
}

func (n *gpt2) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	b := batch.(*text.Batch)
	return n.states(t, b, b.Sequences.Lasts())
}

// states implements transformer. It takes the tokens in only for the last of their examples.
func (n *gpt2) states(t *tensor.Tape, b *text.Batch, only []int32) *tensor.Tensor {
	h := t.Dropout(t.Add(t.Embed(n.words, b.Tokens), t.Embed(n.positions, b.Positions)), n.EmbeddingDropout)
	attention := tensor.Attention{
		Queries: b.Sequences,
		Keys:    b.Sequences,
		Heads:   n.Heads,
		Causal:  true,
		Dropout: n.AttentionDropout,
	}
	for i, l := range n.blocks {
		x := l.norm1.Forward(t, h)
		k, v := l.qkv.third(t, x, 1), l.qkv.third(t, x, 2)
		if i == len(n.blocks)-1 && only != nil {
			h = t.Rows(h, only)
			x = t.Rows(x, only)
			attention.Queries = tensor.EqualSequences(len(only), 1)
		}
		h = t.AddDropout(h, l.proj.forward(t, t.Attend(l.qkv.third(t, x, 0), k, v, attention)), n.Dropout)
		h = t.AddDropout(h, l.down.forward(t, n.activate(t, l.up.forward(t, l.norm2.Forward(t, h)))), n.Dropout)
	}
	return n.norm.Forward(t, h)
}
