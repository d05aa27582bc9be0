package model

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

// roberta is that of Liu et al. (2019), as in Transformers' RobertaForSequenceClassification. XLM-R
// (Conneau et al., 2020) differs only in its tokeniser.
type roberta struct {
	*encoder
	dense nn.Linear
}

func robertaPlanner(architecture string) func(context.Context, Task) (*Plan, error) {
	f := family{architecture: architecture, prefix: "roberta", tokenizer: tokenizer.BPE, needsStages: true}
	return func(ctx context.Context, task Task) (*Plan, error) {
		c := bertBase
		source, err := f.open(ctx, task, &c)
		if err != nil {
			return nil, err
		}
		padding := int32(1)
		if c.Padding != nil {
			padding = *c.Padding
		}
		positions := c.Positions - int(padding) - 1
		if padding < 0 || positions < 1 {
			return nil, source.refuse("pad_token_id cannot be %d", padding)
		}
		shape, err := c.fit(source)
		if err != nil {
			return nil, err
		}
		shape.places = func(b *text.Batch) []int32 { return placesAfter(padding, b) }
		return source.plan(ctx, design{
			positions:    positions,
			layers:       c.Layers,
			fitsIntegers: shape.fitsIntegers(),
			hasPooler:    true,
			head:         c.head("classifier.out_proj"),
			bare:         func(s nn.Scope) transformer { return shape.declare(s, bertNames) },
			classifier: func(s nn.Scope, bare transformer) Body {
				return roberta{encoder: bare.(*encoder), dense: c.dense(s.Sub("classifier.dense"))}
			},
		})
	}
}

// placesAfter counts the tokens from the padding's id on. A text may spell out the padding, which is
// not counted.
func placesAfter(padding int32, b *text.Batch) []int32 {
	places := make([]int32, len(b.Tokens))
	var place int32
	for i, token := range b.Tokens {
		if b.Positions[i] == 0 {
			place = padding
		}
		if token == padding {
			places[i] = padding
		} else {
			place++
			places[i] = place
		}
	}
	return places
}

func (n roberta) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	h := t.Dropout(n.firstToken(t, batch.(*text.Batch)), *n.HeadDropout)
	return t.Dropout(t.Tanh(n.dense.Forward(t, h)), *n.HeadDropout)
}
