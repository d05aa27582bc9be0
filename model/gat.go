package model

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

func init() {
	Register(Spec{
		Name: "gat", Domain: data.Graph, Mechanism: "attention", Parameters: 143_362, CountedOn: "nci1", Revision: 1,
		Plan: graphPlanner(planGAT, planMoleculeGAT),
	})
}

// gat is the graph attention network of Veličković et al. (2018): h ← Σⱼ αᵢⱼ zⱼ + b, with z = h·Wᵀ.
type gat struct {
	convs        [3]gatLayer
	onlyLabelled bool
	kept         keptTerms // scratch for secondInput
}

const gatDropout = 0.6

type gatLayer struct {
	linear             nn.Linear
	source, goal, bias *tensor.Tensor
}

func newGATLayer(s nn.Scope, in, heads, size int) gatLayer {
	width := heads * size
	return gatLayer{
		linear: nn.NewLinearWith(s.Sub("lin"), in, width, nn.Xavier(in, width), nil),
		source: s.Parameter("att_src", nn.Xavier(heads, size), 1, heads, size),
		goal:   s.Parameter("att_dst", nn.Xavier(heads, size), 1, heads, size),
		bias:   s.Parameter("bias", nn.Fill(0), width),
	}
}

// attention returns αᵢⱼ = softmaxⱼ LeakyReLU(source·zⱼ + goal·zᵢ), for each entry of edges and each head.
func (l gatLayer) attention(t *tensor.Tape, z *tensor.Tensor, edges, pairs *tensor.Sparse) *tensor.Tensor {
	return l.softmax(t, t.Linear(z, l.vectors(t), nil), edges, pairs)
}

// vectors spreads source and goal over a block-diagonal matrix, so that one product applies both
// for all heads.
func (l gatLayer) vectors(t *tensor.Tape) *tensor.Tensor {
	heads, width := l.source.Dim(1), l.source.Len()
	own := make([]float32, heads*width)
	for j := range width {
		own[j/(width/heads)*width+j] = 1
	}
	mask := t.Constant(own, heads, width)
	return t.Concat(0, t.Mul(mask, t.Reshape(l.source, width)), t.Mul(mask, t.Reshape(l.goal, width)))
}

// softmax takes each node's products with vectors.
func (l gatLayer) softmax(t *tensor.Tape, scores *tensor.Tensor, edges, pairs *tensor.Sparse) *tensor.Tensor {
	scores = t.Reshape(scores, 2*scores.Dim(0), l.source.Dim(1))
	return t.EntrySoftmax(edges, t.LeakyReLU(t.Aggregate(pairs, scores)))
}

// scorePairs returns the matrix that adds, for each edge from j to i, the rows 2j and 2i + 1.
func scorePairs(t *tensor.Tape, edges tensor.CSR) *tensor.Sparse {
	rows := make([]int32, 0, 2*len(edges.Index))
	for i := range int32(edges.Cols) {
		for _, j := range edges.Index[edges.Start[i]:edges.Start[i+1]] {
			rows = append(rows, 2*j, 2*i+1)
		}
	}
	return t.Sparse(tensor.Bags(rows, 2, 2*edges.Cols))
}

func planGAT(set *graph.Set) *Plan {
	const heads, size = 8, 32
	return graphPlan(set, set.Inputs(true, nil), heads*size, protocol.Graph, func(s nn.Scope) Body {
		n := &gat{onlyLabelled: onlyLabelled(set)}
		for i, in := range []int{set.InputWidth(), heads * size, heads * size} {
			n.convs[i] = newGATLayer(s.Sub("convs", i), in, heads, size)
		}
		return n
	})
}

// mix returns Σⱼ αᵢⱼ zⱼ, with dropout on α.
func (l gatLayer) mix(t *tensor.Tape, z *tensor.Tensor, edges, pairs *tensor.Sparse) *tensor.Tensor {
	return t.Mix(edges, t.Dropout(l.attention(t, z, edges, pairs), gatDropout), z)
}

func (n *gat) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	b := batch.(*graph.Batch)
	if t.Shortcuts() != nil {
		return t.Dropout(n.shortFeatures(t, b, t.Dropout(b.Input(t), gatDropout)), gatDropout)
	}
	edges, pairs := t.Sparse(b.Edges), scorePairs(t, b.Edges)
	h := t.Dropout(b.Input(t), gatDropout)
	for i, l := range n.convs {
		h = l.mix(t, l.linear.Forward(t, h), edges, pairs)
		if i == len(n.convs)-1 {
			h = t.Add(t.Aggregate(t.Sparse(b.MeanPool()), h), l.bias)
		} else {
			h = t.ELU(t.Add(h, l.bias))
		}
	}
	return t.Dropout(h, gatDropout)
}

// moleculeGAT is Σⱼ αᵢⱼ ReLU(zⱼ + e) + b, with one head and no self-loops.
type moleculeGAT struct{ gatLayer }

func planMoleculeGAT(set *graph.Set) *Plan {
	return moleculePlan(set, set.Inputs(false, nil), func(s nn.Scope) moleculeLayer {
		return moleculeGAT{newGATLayer(s, moleculeWidth, 1, moleculeWidth)}
	})
}

func (l moleculeGAT) forward(t *tensor.Tape, g *molecules, h, bonds *tensor.Tensor) *tensor.Tensor {
	if g.edgeless() {
		return t.Add(t.Affine(h, 0, 0), l.bias)
	}
	if g.pairs == nil {
		g.pairs = scorePairs(t, g.Edges)
	}
	z := l.linear.Forward(t, h)
	messages := g.messages(t, z, bonds)
	return t.Add(t.Mix(g.inbox, l.attention(t, z, g.inbox, g.pairs), messages), l.bias)
}
