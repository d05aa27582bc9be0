package model

import (
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/tensor"
)

// Net is a body and a head with their weights, on a device.
type Net struct {
	// Smoothing applies in training and in evaluation, and is saved with the weights.
	Smoothing Smoothing
	// Offset, unless nil, has a number for each class. It is added to the logits in evaluation but not
	// in training, and is saved with the weights.
	Offset []float32

	dev  *tensor.Device
	plan *Plan
	body Body
	head nn.Linear
	// sparse is [inputs, classes], or nil for a head without such inputs.
	sparse *tensor.Tensor

	bodyEntries, headEntries []nn.Entry
}

// Build returns a net whose initial weights depend on the seed and the pretrained ones alone.
func (p *Plan) Build(dev *tensor.Device, classes int, seed int64) (*Net, error) {
	n := p.declare(nn.NewScope(dev, seed), dev, classes, seed)
	if p.Weights == nil {
		return n, nil
	}
	path, err := p.Weights()
	if err == nil {
		err = p.Load(path, n.bodyEntries)
	}
	if err != nil {
		n.Free()
		return nil, err
	}
	return n, nil
}

func (p *Plan) declare(scope nn.Scope, dev *tensor.Device, classes int, seed int64) *Net {
	n := &Net{dev: dev, plan: p, body: p.Body(scope)}
	n.bodyEntries = scope.Entries()
	n.ReplaceHead(classes, seed)
	return n
}

// Clone returns a net with the same weights in memory of its own.
func (n *Net) Clone() *Net {
	clone := n.plan.declare(nn.NewScope(n.dev, 0).Blank(), n.dev, n.Classes(), 0)
	clone.Smoothing = n.Smoothing
	clone.Offset = slices.Clone(n.Offset)
	originals := n.Entries()
	for i, e := range clone.Entries() {
		e.Tensor.CopyFrom(originals[i].Tensor, 0)
	}
	return clone
}

// Reading returns the net for other inputs of the same form. The two share their weights.
func (n *Net) Reading(inputs data.Inputs) *Net {
	other := *n
	other.plan = new(*n.plan)
	other.plan.Inputs = inputs
	return &other
}

// ReplaceHead gives the net a fresh head.
func (n *Net) ReplaceHead(classes int, seed int64) {
	free(n.headEntries)
	scope, h := nn.NewScope(n.dev, seed), n.plan.Head
	if h.Weight == nil {
		h.Weight, h.Bias = nn.FanIn(h.Inputs), nn.FanIn(h.Inputs)
	}
	n.head = nn.NewLinearWith(scope.Sub(h.Name), h.Inputs, classes, h.Weight, h.Bias)
	if h.Sparse.Inputs > 0 {
		n.sparse = scope.Sub(h.Name).Parameter(h.Sparse.Name, nn.Fill(0), h.Sparse.Inputs, classes)
		n.sparse.Pace = h.Sparse.Pace
	}
	n.headEntries = scope.Entries()
}

// Free releases the weights.
func (n *Net) Free() { free(n.Entries()) }

func free(entries []nn.Entry) {
	for _, e := range entries {
		e.Tensor.Free()
	}
}

// Classes returns the number of the head's outputs.
func (n *Net) Classes() int { return n.head.Weight.Dim(0) }

// Entries lists the net's tensors, under PyTorch's names.
func (n *Net) Entries() []nn.Entry { return slices.Concat(n.bodyEntries, n.headEntries) }

// Size returns the number of learned values.
func (n *Net) Size() (size int) {
	for _, x := range nn.Parameters(n.Entries()) {
		size += x.Len()
	}
	return size
}

// Forward returns the features before the head and the logits, each with a row for each example.
func (n *Net) Forward(t *tensor.Tape, batch data.Batch) (features, logits *tensor.Tensor) {
	present(batch, n.body)
	features = n.body.Features(t, batch)
	logits = n.head.Forward(t, features)
	if n.sparse != nil {
		sums, examples := t.EmbedBags(n.sparse, batch.(SparseBatch).SparseInputs()), logits.Dim(0)
		logits = t.Add(t.Add(logits, t.Slice(sums, 0, 0, examples)), t.Slice(sums, 0, examples, examples+1))
	}
	if n.Offset != nil && !t.Training() {
		logits = n.addOffset(t, logits)
	}
	return features, logits
}
