package model

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

var distilBERTFamily = family{
	architecture: "distilbert",
	prefix:       "distilbert",
	tokenizer:    tokenizer.WordPiece,
}

type distilBERTConfig struct {
	Vocabulary       int     `json:"vocab_size"`
	Positions        int     `json:"max_position_embeddings"`
	Width            int     `json:"dim"`
	Inner            int     `json:"hidden_dim"`
	Layers           int     `json:"n_layers"`
	Heads            int     `json:"n_heads"`
	Activation       string  `json:"activation"`
	Dropout          float64 `json:"dropout"`
	AttentionDropout float64 `json:"attention_dropout"`
	HeadDropout      float64 `json:"seq_classif_dropout"`
	Std              float64 `json:"initializer_range"`
}

var distilBERTBase = distilBERTConfig{
	Vocabulary:       30522,
	Positions:        512,
	Width:            768,
	Inner:            3072,
	Layers:           6,
	Heads:            12,
	Activation:       "gelu",
	Dropout:          0.1,
	AttentionDropout: 0.1,
	HeadDropout:      0.2,
	Std:              0.02,
}

// asBERT has no segments.
func (c distilBERTConfig) asBERT() encoderConfig {
	return encoderConfig{
		Vocabulary:       c.Vocabulary,
		Positions:        c.Positions,
		Width:            c.Width,
		Inner:            c.Inner,
		Layers:           c.Layers,
		Heads:            c.Heads,
		Activation:       c.Activation,
		PositionKind:     bertBase.PositionKind,
		Dropout:          c.Dropout,
		AttentionDropout: c.AttentionDropout,
		HeadDropout:      &c.HeadDropout,
		Eps:              bertBase.Eps,
		Std:              c.Std,
	}
}

var distilBERTNames = layerNames{
	layers: "transformer.layer",
	query:  "attention.q_lin",
	key:    "attention.k_lin",
	value:  "attention.v_lin",
	proj:   "attention.out_lin",
	up:     "ffn.lin1",
	down:   "ffn.lin2",
	norm1:  "sa_layer_norm",
	norm2:  "output_layer_norm",
}

// distilBERT is that of Sanh et al. (2019), as in Transformers' DistilBertForSequenceClassification.
type distilBERT struct {
	*encoder
	dense nn.Linear
}

func planDistilBERT(ctx context.Context, task Task) (*Plan, error) {
	own := distilBERTBase
	source, err := distilBERTFamily.open(ctx, task, &own)
	if err != nil {
		return nil, err
	}
	c := own.asBERT()
	shape, err := c.fit(source)
	if err != nil {
		return nil, err
	}
	shape.keepsAttention = true
	return source.plan(ctx, design{
		positions:    c.Positions,
		layers:       c.Layers,
		fitsIntegers: shape.fitsIntegers(),
		head:         c.head("classifier"),
		bare:         func(s nn.Scope) transformer { return shape.declare(s, distilBERTNames) },
		classifier: func(s nn.Scope, bare transformer) Body {
			return distilBERT{encoder: bare.(*encoder), dense: c.dense(s.Sub("pre_classifier"))}
		},
	})
}

func (n distilBERT) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	h := n.firstToken(t, batch.(*text.Batch))
	return t.Dropout(n.dense.ForwardReLU(t, h), *n.HeadDropout)
}
