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
		Name: "gin", Domain: data.Graph, Mechanism: "isomorphism", Parameters: 12_162, CountedOn: "nci1", Revision: 1,
		Plan: graphPlanner(planGIN, planMoleculeGIN),
	})
}

// gin is the graph isomorphism network of Xu et al. (2019), with ε = 0: h ← MLP(hᵢ + Σⱼ hⱼ).
type gin struct {
	convs  [5]ginMLP
	hidden nn.Linear
	twins  *twins // or nil
}

type ginMLP struct {
	first  nn.Linear
	norm   nn.BatchNorm
	second nn.Linear
}

func newGINMLP(s nn.Scope, in, hidden, out int) ginMLP {
	return ginMLP{
		nn.NewLinear(s.Sub(0), in, hidden),
		nn.NewBatchNorm(s.Sub(1), hidden),
		nn.NewLinear(s.Sub(3), hidden, out),
	}
}

func (m ginMLP) hidden(t *tensor.Tape, x *tensor.Tensor) *tensor.Tensor {
	return m.norm.ForwardReLU(t, m.first.Forward(t, x))
}

func planGIN(set *graph.Set) *Plan {
	const width = 32
	return graphPlan(set, set.Inputs(true, nil), width, protocol.Graph, func(s nn.Scope) Body {
		n := &gin{twins: newTwins(set)}
		for i, in := range []int{set.InputWidth(), width, width, width, width} {
			n.convs[i] = newGINMLP(s.Sub("convs", i, "nn"), in, width, width)
		}
		n.hidden = nn.NewLinear(s.Sub("hidden"), width, width)
		return n
	})
}

func (n *gin) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	b := batch.(*graph.Batch)
	var h *tensor.Tensor
	if s := t.Shortcuts(); s != nil && n.twins != nil {
		h = n.pooledByTwins(t, s, b)
	} else {
		h = n.pooled(t, b)
	}
	return t.Dropout(n.hidden.ForwardReLU(t, h), 0.5)
}

func (n *gin) pooled(t *tensor.Tape, b *graph.Batch) *tensor.Tensor {
	edges, h := t.Sparse(b.Edges), b.Input(t)
	for _, mlp := range n.convs {
		h = mlp.second.ForwardReLU(t, mlp.hidden(t, t.Aggregate(edges, h)))
	}
	return t.Aggregate(t.Sparse(b.SumPool()), h)
}

// moleculeGIN is MLP((1 + ε)hᵢ + Σⱼ ReLU(hⱼ + e)).
type moleculeGIN struct {
	eps *tensor.Tensor
	mlp ginMLP
}

func planMoleculeGIN(set *graph.Set) *Plan {
	return moleculePlan(set, set.Inputs(false, nil), func(s nn.Scope) moleculeLayer {
		return moleculeGIN{
			s.Parameter("eps", nn.Fill(0), 1),
			newGINMLP(s.Sub("mlp"), moleculeWidth, 2*moleculeWidth, moleculeWidth),
		}
	})
}

func (l moleculeGIN) forward(t *tensor.Tape, g *molecules, h, bonds *tensor.Tensor) *tensor.Tensor {
	sum := t.Mul(h, t.Affine(l.eps, 1, 1))
	if !g.edgeless() {
		messages := g.messages(t, h, bonds)
		sum = t.Add(sum, t.Aggregate(g.inbox, messages))
	}
	return l.mlp.second.Forward(t, l.mlp.hidden(t, sum))
}
