package model

import (
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

// encoderConfig has the keys of BERT's and RoBERTa's config.json.
type encoderConfig struct {
	Vocabulary       int      `json:"vocab_size"`
	Positions        int      `json:"max_position_embeddings"`
	Segments         int      `json:"type_vocab_size"`
	Width            int      `json:"hidden_size"`
	Inner            int      `json:"intermediate_size"`
	Layers           int      `json:"num_hidden_layers"`
	Heads            int      `json:"num_attention_heads"`
	Activation       string   `json:"hidden_act"`
	PositionKind     string   `json:"position_embedding_type"`
	Dropout          float64  `json:"hidden_dropout_prob"`
	AttentionDropout float64  `json:"attention_probs_dropout_prob"`
	HeadDropout      *float64 `json:"classifier_dropout"`
	Eps              float64  `json:"layer_norm_eps"`
	Std              float64  `json:"initializer_range"`
	Decoder          bool     `json:"is_decoder"`
	Padding          *int32   `json:"pad_token_id"`
}

// bertBase has what Transformers assumes where a config.json is silent.
var bertBase = encoderConfig{
	Vocabulary:       30522,
	Positions:        512,
	Segments:         2,
	Width:            768,
	Inner:            3072,
	Layers:           12,
	Heads:            12,
	Activation:       "gelu",
	PositionKind:     "absolute",
	Dropout:          0.1,
	AttentionDropout: 0.1,
	Eps:              1e-12,
	Std:              0.02,
}

// fit checks the config against the tokeniser, and returns an encoder that has no tensors yet.
func (c encoderConfig) fit(source checkpoint) (n encoder, err error) {
	if c.HeadDropout == nil {
		c.HeadDropout = &c.Dropout
	}
	switch {
	case c.PositionKind != "absolute":
		return n, source.refuse("this net needs absolute positions, not %q", c.PositionKind)
	case c.Decoder && !source.stored:
		return n, source.refuse("is_decoder is not implemented: this net's tokens also see those after them")
	case c.Segments > 0 && c.Segments < source.tokenizer.Segments(source.texts()):
		return n, source.refuse("this net needs two segments for pairs")
	case *c.HeadDropout < 0 || *c.HeadDropout >= 1:
		return n, source.refuse("this net needs a classifier_dropout below 1")
	}
	n.encoderConfig = c
	n.integers.shape = tensor.Transformer{
		Width: c.Width, Inner: c.Inner, Heads: c.Heads, Eps: float32(c.Eps), NormsReplace: true,
	}
	n.activate, err = source.check(c.Width, c.Heads, c.Positions, c.Vocabulary, c.Activation)
	return n, err
}

// head is the last layer of a sequence classifier in Transformers.
func (c encoderConfig) head(name string) Head {
	return Head{Name: name, Inputs: c.Width, Weight: nn.Normal(c.Std), Bias: nn.Fill(0)}
}

// dense declares the layer that comes before the head.
func (c encoderConfig) dense(s nn.Scope) nn.Linear {
	return nn.NewLinearWith(s, c.Width, c.Width, nn.Normal(c.Std), nn.Fill(0))
}

// encoder is the transformer of Vaswani et al. (2017) that BERT and its kin share, with a norm after
// each branch.
type encoder struct {
	encoderConfig
	activate func(*tensor.Tape, *tensor.Tensor) *tensor.Tensor
	// places, unless nil, gives each token its row in the table of positions.
	places func(*text.Batch) []int32
	// keepsAttention spares the attention's branch its dropout.
	keepsAttention bool

	words, positions, segments *tensor.Tensor // segments may be nil
	norm                       nn.LayerNorm
	layers                     []encoderLayer
	integers                   integerBlocks
}

type encoderLayer struct {
	query, key, value, proj, up, down nn.Linear
	norm1, norm2                      nn.LayerNorm
}

// layerNames is what a checkpoint calls the list of layers, and the parts of one.
type layerNames struct {
	layers                            string
	query, key, value, proj, up, down string
	norm1, norm2                      string
}

// declare returns the encoder with tensors, which are left to be loaded.
func (n encoder) declare(root nn.Scope, names layerNames) *encoder {
	s := root.Blank().Sub("embeddings")
	table := func(name string, rows int) *tensor.Tensor {
		return s.Sub(name).Parameter("weight", nil, rows, n.Width)
	}
	n.words = table("word_embeddings", n.Vocabulary)
	n.positions = table("position_embeddings", n.Positions)
	if n.Segments > 0 {
		n.segments = table("token_type_embeddings", n.Segments)
	}
	n.norm = nn.NewLayerNorm(s.Sub("LayerNorm"), n.Width, n.Eps)
	for i := range n.Layers {
		s := root.Blank().Sub(names.layers, i)
		n.layers = append(n.layers, encoderLayer{
			query: nn.NewLinear(s.Sub(names.query), n.Width, n.Width),
			key:   nn.NewLinear(s.Sub(names.key), n.Width, n.Width),
			value: nn.NewLinear(s.Sub(names.value), n.Width, n.Width),
			proj:  nn.NewLinear(s.Sub(names.proj), n.Width, n.Width),
			up:    nn.NewLinear(s.Sub(names.up), n.Width, n.Inner),
			down:  nn.NewLinear(s.Sub(names.down), n.Inner, n.Width),
			norm1: nn.NewLayerNorm(s.Sub(names.norm1), n.Width, n.Eps),
			norm2: nn.NewLayerNorm(s.Sub(names.norm2), n.Width, n.Eps),
		})
	}
	return &n
}

func (n *encoder) embed(t *tensor.Tape, b *text.Batch) *tensor.Tensor {
	h := t.Embed(n.words, b.Tokens)
	if n.segments != nil {
		h = t.Add(h, t.Embed(n.segments, b.Segments))
	}
	places := b.Positions
	if n.places != nil {
		places = n.places(b)
	}
	return t.Add(h, t.Embed(n.positions, places))
}

// states implements transformer.
func (n *encoder) states(t *tensor.Tape, b *text.Batch, only []int32) *tensor.Tensor {
	h := n.embed(t, b)
	if n.integers.packed != nil {
		h = n.integers.evaluate(t, h, b.Sequences)
		if only != nil {
			h = t.Rows(h, only)
		}
		return n.layers[n.Layers-1].norm2.Forward(t, h)
	}
	h = t.Dropout(n.norm.Forward(t, h), n.Dropout)
	attention := tensor.Attention{
		Queries: b.Sequences,
		Keys:    b.Sequences,
		Heads:   n.Heads,
		Dropout: n.AttentionDropout,
	}
	for i, l := range n.layers {
		var queries []int32
		if i == len(n.layers)-1 {
			queries = only
		}
		// As one part, a layer leaves its memory to the next.
		h = t.InParts(h, h.Dim(0), func(h *tensor.Tensor) *tensor.Tensor {
			return n.layer(t, l, h, attention, queries)
		})
	}
	return h
}

// layer computes the rows in only, or all if that is nil.
func (n *encoder) layer(
	t *tensor.Tape,
	l encoderLayer,
	h *tensor.Tensor,
	attention tensor.Attention,
	only []int32,
) *tensor.Tensor {
	k, v := l.key.Forward(t, h), l.value.Forward(t, h)
	if only != nil {
		h = t.Rows(h, only)
		attention.Queries = tensor.EqualSequences(len(only), 1)
	}
	branch := l.proj.Forward(t, t.Attend(l.query.Forward(t, h), k, v, attention))
	if n.keepsAttention {
		h = t.Add(h, branch)
	} else {
		h = t.AddDropout(h, branch, n.Dropout)
	}
	h = l.norm1.Forward(t, h)
	branch = l.down.Forward(t, n.activate(t, l.up.Forward(t, h)))
	return l.norm2.Forward(t, t.AddDropout(h, branch, n.Dropout))
}

func (n *encoder) fitsIntegers() bool {
	return n.Activation == "gelu" && n.integers.shape.FitsIntegers()
}

// forIntegers implements packable. Each norm goes to the branch after it, which leaves the last one over.
func (n *encoder) forIntegers() (blocks []tensor.Block, _ *integerBlocks) {
	before := n.norm
	for _, l := range n.layers {
		blocks = append(blocks, tensor.Block{
			Norm1: normLayer(before),
			Query: linearLayer(l.query, nil),
			Key:   linearLayer(l.key, nil),
			Value: linearLayer(l.value, nil),
			Proj:  linearLayer(l.proj, nil),
			Norm2: normLayer(l.norm1),
			Up:    linearLayer(l.up, nil),
			Down:  linearLayer(l.down, nil),
		})
		before = l.norm2
	}
	return blocks, &n.integers
}

// firstToken returns the state of [CLS], or of what stands in its place.
func (n *encoder) firstToken(t *tensor.Tape, b *text.Batch) *tensor.Tensor {
	return n.states(t, b, b.Sequences.Firsts())
}
