package model

import "github.com/curbench-go/curbench/tensor"

// Members describes a head whose logits z are the mean of those of several members, z₁, z₂ and so on. Each
// has an equal share of the head's inputs, and they share its bias.
type Members struct {
	Count int
	// Shrink weighs a penalty on |zₖ|². It does what label smoothing does, under any method's loss.
	Shrink float64
}

// Penalty returns what training adds to each example's loss, from the results of Forward. It is nil for a head
// without Members.
//
// Members that learn from z alone come to lean on each other, and gain nothing by their vote. The penalty is the
// mean cross-entropy of the zₖ against a constant softmax(z). With it, the cross-entropy of z has the gradient of the
// mean of the members' own. It needs no label, and so a method sees one net with one loss.
func (n *Net) Penalty(t *tensor.Tape, features, logits *tensor.Tensor) (sum *tensor.Tensor) {
	m := n.plan.Head.Members
	if m.Count == 0 {
		return nil
	}
	vote := t.Detach(t.Softmax(logits))
	width := features.Dim(1) / m.Count
	for from := 0; from < features.Dim(1); from += width {
		own := t.Affine(t.Slice(features, 1, from, from+width), float64(m.Count), 0)
		z := t.Linear(own, t.Slice(n.head.Weight, 1, from, from+width), n.head.Bias)
		penalty := t.Add(t.CrossEntropy(z, vote), t.Affine(t.SumRows(t.Mul(z, z)), m.Shrink, 0))
		if sum != nil {
			penalty = t.Add(sum, penalty)
		}
		sum = penalty
	}
	return t.Affine(sum, 1/float64(m.Count), 0)
}
