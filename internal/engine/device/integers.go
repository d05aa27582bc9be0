package device

// Layer is the weights of a linear layer, [out, in], or those of a layer norm. Scale, unless nil,
// multiplies a linear layer's outputs.
type Layer struct{ Weight, Bias, Scale Buffer }

// TransformerBlock is the layers of h += Proj(Attention(Norm1(h))), then h += Down(GELU(Up(Norm2(h)))).
type TransformerBlock struct {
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

// Integers is a device that may evaluate a transformer with products in 8 bits.
type Integers interface {
	// HasIntegers reports whether it has the kernels.
	HasIntegers() bool
	// PackBlock returns all that EvaluateBlocks needs of a block.
	PackBlock(b TransformerBlock, p Transformer) Buffer
	// EvaluateBlocks passes sequences through packed blocks. Each one's result depends on it alone.
	EvaluateBlocks(y, x Buffer, blocks []Buffer, start []int32, p Transformer)
}
