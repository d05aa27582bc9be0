package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
)

// Layer is the weights of a linear layer, [out, in], or those of a layer norm. Scale, unless nil,
// multiplies a linear layer's outputs.
type Layer struct{ Weight, Bias, Scale *Tensor }

// Block is the layers of h += Proj(Attention(Norm1(h))), then h += Down(GELU(Up(Norm2(h)))).
type Block struct {
	Norm1, Norm2                      Layer
	Query, Key, Value, Proj, Up, Down Layer
}

// Transformer is what the blocks of one net share.
type Transformer struct {
	Width, Inner, Heads int
	Eps                 float32
	// NormsReplace says that a norm's result also takes the place of h, as in BERT.
	NormsReplace bool
}

// FitsIntegers reports whether PackBlock takes blocks of this shape.
func (p Transformer) FitsIntegers() bool {
	return p.Width%simd.IntegerGrain == 0 && p.Inner%simd.IntegerGrain == 0 &&
		p.Width%(p.Heads*simd.HeadGrain) == 0
}

// HasIntegers reports whether the device has PackBlock and EvaluateBlocks.
func (d *Device) HasIntegers() bool {
	k, ok := d.k.(device.Integers)
	return ok && k.HasIntegers()
}

// PackBlock rounds a block's weights to 8 bits. The result lives until its Free, and needs none of the
// block's tensors. Only EvaluateBlocks can read it.
func (d *Device) PackBlock(b Block, p Transformer) *Tensor {
	layer := func(l Layer, shape ...int) device.Layer {
		require(p.FitsIntegers() && slices.Equal(l.Weight.shape, shape) && l.Bias.Len() == shape[0] &&
			(l.Scale == nil || l.Scale.Len() == shape[0]), "PackBlock", l.Weight, l.Bias, l.Scale)
		return device.Layer{Weight: l.Weight.buffer, Bias: l.Bias.buffer, Scale: l.Scale.data()}
	}
	packed := d.k.(device.Integers).PackBlock(device.TransformerBlock{
		Norm1: layer(b.Norm1, p.Width),
		Norm2: layer(b.Norm2, p.Width),
		Query: layer(b.Query, p.Width, p.Width),
		Key:   layer(b.Key, p.Width, p.Width),
		Value: layer(b.Value, p.Width, p.Width),
		Proj:  layer(b.Proj, p.Width, p.Width),
		Up:    layer(b.Up, p.Inner, p.Width),
		Down:  layer(b.Down, p.Width, p.Inner),
	}, device.Transformer(p))
	return &Tensor{k: d.k, buffer: packed, shape: []int{packed.Len()}}
}

// EvaluateBlocks passes x through blocks from PackBlock, with attention within each sequence. A sequence
// gets the same bits in any batch and on any processor. The tape may neither train nor record.
func (t *Tape) EvaluateBlocks(x *Tensor, blocks []*Tensor, sequences Sequences, p Transformer) *Tensor {
	require(t.infers() && x.cols() == p.Width, "EvaluateBlocks", x)
	var packed []device.Buffer
	for _, b := range blocks {
		packed = append(packed, b.buffer)
	}
	y, start := t.tensor(x.shape...), sequences.cover(x, "EvaluateBlocks")
	t.k.(device.Integers).EvaluateBlocks(y.buffer, x.buffer, packed, start, device.Transformer(p))
	return y
}
