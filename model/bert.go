package model

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

const bertCheckpoint = "google-bert/bert-base-uncased"

var bertFamily = family{
	architecture: "bert",
	prefix:       "bert",
	standard:     bertCheckpoint,
	tokenizer:    tokenizer.WordPiece,
}

func init() {
	Register(Spec{
		Name:       "bert",
		Domain:     data.Text,
		Mechanism:  "attention",
		Parameters: 109_483_778,
		CountedOn:  "rte",
		Revision:   1,
		Pretrained: bertCheckpoint,
		Plan:       planBERT,
	})
}

var bertNames = layerNames{
	layers: "encoder.layer",
	query:  "attention.self.query",
	key:    "attention.self.key",
	value:  "attention.self.value",
	proj:   "attention.output.dense",
	up:     "intermediate.dense",
	down:   "output.dense",
	norm1:  "attention.output.LayerNorm",
	norm2:  "output.LayerNorm",
}

// bert is the encoder of Devlin et al. (2019), as in Transformers' BertForSequenceClassification.
type bert struct {
	*encoder
	pooler nn.Linear
}

func planBERT(ctx context.Context, task Task) (*Plan, error) {
	c := bertBase
	source, err := bertFamily.open(ctx, task, &c)
	if err != nil {
		return nil, err
	}
	shape, err := c.fit(source)
	if err != nil {
		return nil, err
	}
	return source.plan(ctx, design{
		positions:    c.Positions,
		layers:       c.Layers,
		fitsIntegers: shape.fitsIntegers(),
		hasPooler:    true,
		head:         c.head("classifier"),
		bare:         func(s nn.Scope) transformer { return shape.declare(s, bertNames) },
		classifier: func(s nn.Scope, bare transformer) Body {
			return bert{encoder: bare.(*encoder), pooler: c.dense(s.Sub("bert.pooler.dense"))}
		},
	})
}

func (n bert) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	h := n.firstToken(t, batch.(*text.Batch))
	return t.Dropout(t.Tanh(n.pooler.Forward(t, h)), *n.HeadDropout)
}
