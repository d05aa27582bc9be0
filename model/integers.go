package model

import (
	"slices"

	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

// BearsIntegers takes the SHA-256 of a file of weights. It reports whether, on all the data that was tried,
// that model's features in integers had a cosine of 0.99 with those in float32. Its shape does not tell: a
// few large values can make one model ten times as sensitive as its kin.
func BearsIntegers(sum string) bool {
	return slices.Contains([]string{
		"53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db", // all-MiniLM-L6-v2
		"eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b", // paraphrase-multilingual-MiniLM-L12-v2
		"ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1", // dinov2-small
	}, sum)
}

// integerBlocks stand in for a transformer's, once its net has been through ToIntegers.
type integerBlocks struct {
	shape  tensor.Transformer
	packed []*tensor.Tensor // nil until then
}

func (b *integerBlocks) evaluate(t *tensor.Tape, h *tensor.Tensor, s tensor.Sequences) *tensor.Tensor {
	return t.EvaluateBlocks(h, b.packed, s, b.shape)
}

// packable is a transformer that can be evaluated in integers.
type packable interface {
	// forIntegers returns its blocks, and the place for what stands in for them.
	forIntegers() ([]tensor.Block, *integerBlocks)
}

func linearLayer(l nn.Linear, scale *tensor.Tensor) tensor.Layer {
	return tensor.Layer{Weight: l.Weight, Bias: l.Bias, Scale: scale}
}

func normLayer(l nn.LayerNorm) tensor.Layer { return tensor.Layer{Weight: l.Weight, Bias: l.Bias} }

// ToIntegers rounds the weights of the net's blocks to 8 bits, and frees the old ones. The net is then
// good for Features alone. Its plan must have FitsIntegers, and its device HasIntegers.
func (n *Net) ToIntegers() {
	var body any = n.body
	if text, ok := body.(pooled); ok {
		body = text.transformer
	}
	blocks, integers := body.(packable).forIntegers()
	for _, b := range blocks {
		packed := n.dev.PackBlock(b, integers.shape)
		integers.packed = append(integers.packed, packed)
		n.bodyEntries = append(n.bodyEntries, nn.Entry{Tensor: packed})
		for _, l := range []tensor.Layer{b.Query, b.Key, b.Value, b.Proj, b.Up, b.Down} {
			n.bodyEntries = slices.DeleteFunc(n.bodyEntries, func(e nn.Entry) bool { return e.Tensor == l.Weight })
			l.Weight.Free()
		}
	}
}
