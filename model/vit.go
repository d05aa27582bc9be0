package model

import (
	"math"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

const (
	vitWidth   = 512
	vitPatches = 8 * 8
	vitHeads   = 8
	vitDropout = 0.1
)

func init() {
	Register(Spec{
		Name: "vit", Domain: data.Vision, Mechanism: "attention", Parameters: 9_523_722, CountedOn: "cifar10", Revision: 1,
		Plan: visionPlanner(vitWidth, newViT),
	})
}

// viT is the vision transformer of Dosovitskiy et al. (2021), with the norms before each branch.
type viT struct {
	patches          nn.Conv
	token, positions *tensor.Tensor
	blocks           [6]vitBlock
	norm             nn.LayerNorm
}

type vitBlock struct {
	norm1, norm2                      nn.LayerNorm
	query, key, value, proj, fc1, fc2 nn.Linear
}

func newViT(s nn.Scope, scale int) Body {
	n := &viT{
		patches:   nn.NewConv(s.Sub("patch_embed"), 3, vitWidth, 4*scale, 4*scale, 0, true),
		token:     s.Parameter("cls_token", nn.Normal(1), 1, vitWidth),
		positions: s.Parameter("pos_embed", nn.Normal(1), 1+vitPatches, vitWidth),
	}
	for i := range n.blocks {
		s := s.Sub("blocks", i)
		unbiased := func(name string) nn.Linear {
			return nn.NewLinearWith(s.Sub(name), vitWidth, vitWidth, nn.FanIn(vitWidth), nil)
		}
		linear := func(name string) nn.Linear { return nn.NewLinear(s.Sub(name), vitWidth, vitWidth) }
		n.blocks[i] = vitBlock{
			nn.NewLayerNorm(s.Sub("norm1"), vitWidth, 1e-5), nn.NewLayerNorm(s.Sub("norm2"), vitWidth, 1e-5),
			unbiased("query"), unbiased("key"), unbiased("value"), linear("proj"), linear("fc1"), linear("fc2"),
		}
	}
	n.norm = nn.NewLayerNorm(s.Sub("norm"), vitWidth, 1e-5)
	return n
}

func (n *viT) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	h := n.patches.Forward(t, images(t, batch))
	count := h.Dim(0)
	tokens := t.Reshape(t.Rows(n.token, make([]int32, count)), count, 1, vitWidth)
	h = t.Dropout(t.Add(t.Concat(1, tokens, t.Reshape(h, count, vitPatches, vitWidth)), n.positions), vitDropout)

	all := tensor.EqualSequences(count, 1+vitPatches)
	for i, b := range n.blocks {
		x := b.norm1.Forward(t, h)
		if i < len(n.blocks)-1 {
			x = b.attend(t, x, all, nil)
		} else {
			// From here on only the class token matters.
			h = t.Rows(h, all.Firsts())
			x = b.attendFromFirsts(t, x, all)
		}
		h = t.AddDropout(h, b.proj.Forward(t, x), vitDropout)
		x = t.Dropout(t.GELU(b.fc1.Forward(t, b.norm2.Forward(t, h))), vitDropout)
		h = t.AddDropout(h, b.fc2.Forward(t, x), vitDropout)
	}
	return n.norm.Forward(t, h)
}

// attend takes queries from the rows in only, one of each image, or from all if that is nil.
func (b vitBlock) attend(t *tensor.Tape, x *tensor.Tensor, all tensor.Sequences, only []int32) *tensor.Tensor {
	attention := tensor.Attention{Queries: all, Keys: all, Heads: vitHeads}
	k, v := b.key.Forward(t, x), b.value.Forward(t, x)
	if only != nil {
		x = t.Rows(x, only)
		attention.Queries = tensor.EqualSequences(len(only), 1)
	}
	return t.Attend(b.query.Forward(t, x), k, v, attention)
}

// attendFromFirsts is attend for the class tokens. With one query for a head, it is cheaper to project
// that and its result than all the tokens: q·(Wx) = (Wᵀq)·x, and Σ p·Wx = W·Σ p·x.
func (b vitBlock) attendFromFirsts(t *tensor.Tape, x *tensor.Tensor, all tensor.Sequences) *tensor.Tensor {
	if t.Shortcuts() == nil {
		return b.attend(t, x, all, all.Firsts())
	}
	// Each head of each image gets a row, of which the mask leaves the head's own columns.
	count := all.Len()
	rows, imageOf := make([]int32, count*vitHeads), make([]int32, count*vitHeads)
	for i := range rows {
		rows[i] = int32(i)
		imageOf[i] = int32(i / vitHeads)
	}
	mask := vitHeadMask(t)
	q := t.Rows(b.query.Forward(t, t.Rows(x, all.Firsts())), imageOf)
	q = t.Mul(t.Reshape(q, count, vitHeads, vitWidth), mask)

	// Attend divides by the root of the whole width, where that of a head's is wanted.
	q = t.Affine(t.MatMul(q, b.key.Weight, nil), math.Sqrt(vitHeads), 0)
	attention := tensor.Attention{Queries: tensor.EqualSequences(count, vitHeads), Keys: all, Heads: 1}
	heads := t.Mul(b.value.Forward(t, t.Attend(q, x, x, attention)), mask)
	return t.Aggregate(t.Sparse(tensor.Bags(rows, vitHeads, len(rows))), heads)
}

// vitHeadMask has a row for each head, with ones in its columns.
func vitHeadMask(t *tensor.Tape) *tensor.Tensor {
	mask := make([]float32, vitHeads*vitWidth)
	for column := range vitWidth {
		head := column / (vitWidth / vitHeads)
		mask[head*vitWidth+column] = 1
	}
	return t.Constant(mask, vitHeads, vitWidth)
}
