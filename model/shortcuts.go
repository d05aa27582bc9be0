package model

import (
	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/tensor"
)

// On the CPU several nets reach their features with less arithmetic than their definitions take.
// The results differ by rounding alone, and the tests hold each to its definition.

// pooledByTwins is pooled with one row for each set of twins.
func (n *gcn) pooledByTwins(t *tensor.Tape, b *graph.Batch) *tensor.Tensor {
	w := n.twins
	h := w.input(t, b, n.convs[0].Weight.Dim(1))
	for _, conv := range n.convs[:2] {
		// Before the sum there are fewer rows to multiply.
		h = t.AddReLU(w.aggregate(t, t.Linear(h, conv.Weight, nil)), conv.Bias)
	}

	// The mean of the last sums weighs each node by the edges that leave it.
	mean := b.MeanPool()
	n.sent = resized(n.sent, len(mean.Weight))
	clear(n.sent)
	for e, node := range b.Edges.Index {
		n.sent[node] += b.Edges.Weight[e] * mean.Weight[node]
	}
	mean.Weight = n.sent
	return w.pool(t, mean, h)
}

// pooledByTwins is pooled with one row for each set of twins.
func (n *gin) pooledByTwins(t *tensor.Tape, s *tensor.Shortcuts, b *graph.Batch) *tensor.Tensor {
	w := n.twins
	h := w.input(t, b, n.convs[0].first.Weight.Dim(1))
	for _, mlp := range n.convs {
		// Before the sum there are fewer rows to multiply.
		h = t.Add(w.aggregate(t, t.Linear(h, mlp.first.Weight, nil)), mlp.first.Bias)
		h = s.CountedNorm(h, mlp.norm.Weight, mlp.norm.Bias, mlp.norm.Mean, mlp.norm.Variance, w.counts)
		h = mlp.second.ForwardReLU(t, h)
	}
	return w.pool(t, b.SumPool(), h)
}

// shortFeatures is Features before its last dropout, for an input x after its own.
func (n *gat) shortFeatures(t *tensor.Tape, b *graph.Batch, x *tensor.Tensor) *tensor.Tensor {
	edges, pairs := t.Sparse(b.Edges), scorePairs(t, b.Edges)
	second, last := n.convs[1], n.convs[2]
	z := n.secondInput(t, b, x, edges, pairs)
	h := t.ELU(t.Add(second.mix(t, z, edges, pairs), second.bias))
	alpha := t.Dropout(last.attentionOfInput(t, h, edges, pairs), gatDropout)
	return t.Add(last.meanOfMix(t, b, alpha, h), last.bias)
}

// secondInput returns the z of the second layer.
func (n *gat) secondInput(
	t *tensor.Tape,
	b *graph.Batch,
	x *tensor.Tensor,
	edges, pairs *tensor.Sparse,
) *tensor.Tensor {
	first, next := n.convs[0], n.convs[1].linear
	var h *tensor.Tensor
	if n.onlyLabelled {
		alpha := t.Dropout(first.attentionOfInput(t, x, edges, pairs), gatDropout)
		if t.Training() {
			return n.kept.through(t, b, first, next.Weight, alpha, x)
		}
		h = first.mixOfLabels(t, b, alpha)
	} else {
		h = first.mix(t, first.linear.Forward(t, x), edges, pairs)
	}
	return next.Forward(t, t.ELU(t.Add(h, first.bias)))
}

// attentionOfInput is attention with z = h·Wᵀ left out, as v·zⱼ = (v·W)·hⱼ.
func (l gatLayer) attentionOfInput(
	t *tensor.Tape,
	h *tensor.Tensor,
	edges, pairs *tensor.Sparse,
) *tensor.Tensor {
	vectors := t.MatMul(l.vectors(t), l.linear.Weight, nil)
	return l.softmax(t, t.Linear(h, vectors, nil), edges, pairs)
}

// mixOfLabels returns Σⱼ αᵢⱼ zⱼ for an x of one-hot codes. zⱼ is then the z of its label, so that the
// product has a row for each label and not for each node.
func (l gatLayer) mixOfLabels(t *tensor.Tape, b *graph.Batch, alpha *tensor.Tensor) *tensor.Tensor {
	kinds := l.linear.Weight.Dim(1)
	labels, rows := distinct(b.Nodes, kinds, nil)
	m := tensor.CSR{Cols: len(labels), Start: b.Edges.Start, Index: make([]int32, len(b.Edges.Index))}
	for e, node := range b.Edges.Index {
		m.Index[e] = rows[node]
	}
	return t.Mix(t.Sparse(m), alpha, l.linear.Forward(t, t.OneHot(labels, kinds)))
}

// meanOfMix returns each graph's mean of Σⱼ αᵢⱼ zⱼ. For head k that is (Σⱼ cⱼₖ hⱼ)·Wₖᵀ, with cⱼₖ the
// mean over i of αᵢⱼₖ, so the product has a row for each graph and not for each node.
func (l gatLayer) meanOfMix(t *tensor.Tape, b *graph.Batch, alpha, h *tensor.Tensor) *tensor.Tensor {
	mean := b.MeanPool()
	graphs, nodes, heads := len(mean.Start)-1, mean.Cols, alpha.Dim(1)
	c := t.Aggregate(t.Sparse(leaving(b.Edges, mean.Weight)), alpha)
	byHead := t.Reshape(t.Flatten(t.Reshape(c, 1, nodes, 1, heads)), heads*nodes, 1)

	// members has the graphs' rows once for each head.
	members := tensor.CSR{Cols: nodes, Start: []int32{0}, Index: make([]int32, 0, heads*nodes)}
	for k := range heads {
		members.Index = append(members.Index, mean.Index...)
		for _, end := range mean.Start[1:] {
			members.Start = append(members.Start, int32(k*nodes)+end)
		}
	}
	sums := t.Mix(t.Sparse(members), byHead, h)

	parts, size := make([]*tensor.Tensor, heads), l.source.Dim(2)
	for k := range parts {
		weight := t.Slice(l.linear.Weight, 0, k*size, (k+1)*size)
		parts[k] = t.Linear(t.Slice(sums, 0, k*graphs, (k+1)*graphs), weight, nil)
	}
	return t.Concat(1, parts...)
}

// leaving returns the matrix that sums, for each node, the edges that leave it, times its weight.
func leaving(edges tensor.CSR, weights []float32) tensor.CSR {
	count := len(edges.Index)
	reversed := device.CSR{Start: make([]int32, edges.Cols+1), Index: make([]int32, count)}
	m := tensor.CSR{
		Cols:   count,
		Start:  reversed.Start,
		Index:  make([]int32, count),
		Weight: make([]float32, count),
	}
	(*device.CSR)(&edges).TransposeTo(&reversed, m.Index)
	for at, e := range m.Index {
		m.Weight[at] = weights[edges.Index[e]]
	}
	return m
}
