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
		Name: "gcn", Domain: data.Graph, Mechanism: "convolution", Parameters: 10_882, CountedOn: "nci1", Revision: 1,
		Plan: graphPlanner(planGCN, planMoleculeGCN),
	})
}

// gcn is the graph convolutional network of Kipf and Welling (2017): h ← Â·h·Wᵀ + b, with Â the
// adjacency matrix with self-loops, normalised symmetrically.
type gcn struct {
	convs [3]nn.Linear

	twins *twins    // or nil
	sent  []float32 // scratch for pooledByTwins
}

func planGCN(set *graph.Set) *Plan {
	const width = 64
	return graphPlan(set, set.Inputs(true, symmetricNorm), width, protocol.Graph, func(s nn.Scope) Body {
		n := &gcn{twins: newTwins(set)}
		for i, in := range []int{set.InputWidth(), width, width} {
			conv := s.Sub("convs", i)
			n.convs[i] = nn.NewLinearWith(conv.Sub("lin"), in, width, nn.Xavier(in, width), nil)
			n.convs[i].Bias = conv.Parameter("bias", nn.Fill(0), width)
		}
		return n
	})
}

func (n *gcn) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	b := batch.(*graph.Batch)
	var h *tensor.Tensor
	if n.twins != nil && t.Shortcuts() != nil {
		h = n.pooledByTwins(t, b)
	} else {
		h = n.pooled(t, b)
	}
	// No ReLU follows the last layer, so its product can wait until the mean has left one row a graph.
	return t.Dropout(n.convs[2].Forward(t, h), 0.5)
}

func (n *gcn) pooled(t *tensor.Tape, b *graph.Batch) *tensor.Tensor {
	edges, h := t.Sparse(b.Edges), b.Input(t)
	h = n.convs[0].ForwardReLU(t, t.Aggregate(edges, h))
	h = n.convs[1].ForwardReLU(t, t.Aggregate(edges, h))
	return t.Aggregate(t.Sparse(b.MeanPool()), t.Aggregate(edges, h))
}

// moleculeGCN is Σⱼ ReLU(zⱼ + e)/√(dᵢdⱼ) + ReLU(zᵢ + root)/dᵢ, with z = linear(h). The last term is
// the message along a self-loop whose embedding is root.
type moleculeGCN struct {
	linear nn.Linear
	root   *tensor.Tensor
}

func planMoleculeGCN(set *graph.Set) *Plan {
	return moleculePlan(set, set.Inputs(true, symmetricNorm), func(s nn.Scope) moleculeLayer {
		return moleculeGCN{
			linear: nn.NewLinear(s.Sub("linear"), moleculeWidth, moleculeWidth),
			root:   s.Sub("root_emb").Parameter("weight", nn.Normal(1), 1, moleculeWidth),
		}
	})
}

func (l moleculeGCN) forward(t *tensor.Tape, g *molecules, h, bonds *tensor.Tensor) *tensor.Tensor {
	messages := g.messages(t, l.linear.Forward(t, h), t.Concat(0, bonds, l.root))
	return t.Aggregate(g.inbox, messages)
}
