package tensor

import "github.com/curbench-go/curbench/internal/engine/device"

// Gradients holds a loss's gradient by each parameter that it depends on. Its methods pass over the
// other parameters, as PyTorch's optimisers pass over those without a gradient.
type Gradients struct {
	k  device.Device
	of map[*Tensor]*gradient
}

// gradient may spare a table's update the rows that no example read. If rows is not nil, it holds only
// those. If bags is not nil, it is bagsᵀ·values.
type gradient struct {
	values device.Buffer
	rows   device.Indices
	bags   device.Sparse
}

func (g *gradient) isDense() bool { return g.rows == nil && g.bags == nil }

// addTo adds a multiple of it to a whole parameter.
func (g *gradient) addTo(k device.Device, dst device.Buffer, a float32) {
	switch {
	case g.rows != nil:
		k.AddRows(dst, g.rows, g.values, a)
	case g.bags != nil:
		scaled := k.Alloc(g.values.Len())
		defer k.Free(scaled)
		k.Scale(scaled, g.values, a, 0)
		rows, _, _ := g.bags.Size()
		k.Aggregate(dst, g.bags, scaled, ontoRows(scaled.Len()/rows))
	default:
		k.Combine(dst, g.values, dst, a, 1)
	}
}

// dense fills in the missing rows.
func (g *gradient) dense(k device.Device, n int) device.Buffer {
	if !g.isDense() {
		all := k.Alloc(n)
		k.Fill(all, 0)
		g.addTo(k, all, 1)
		g.free(k)
		*g = gradient{values: all}
	}
	return g.values
}

func (g *gradient) free(k device.Device) {
	k.Free(g.values)
	if g.rows != nil {
		k.Free(g.rows)
	}
	if g.bags != nil {
		k.Free(g.bags)
	}
}

// Values copies the gradient by x to the host.
func (g *Gradients) Values(x *Tensor) []float32 {
	values := make([]float32, x.Len())
	if part := g.of[x]; part != nil {
		g.k.Read(values, part.dense(g.k, x.Len()))
	}
	return values
}

// Free releases the gradients.
func (g *Gradients) Free() {
	// The order of frees does not shape the free memory, so it need not be fixed.
	for _, part := range g.of {
		part.free(g.k)
	}
	clear(g.of)
}

// Clip scales the gradients by params so that their joint norm is at most limit.
func (g *Gradients) Clip(params []*Tensor, limit float64) {
	var buffers []device.Buffer
	for _, x := range params {
		if part := g.of[x]; part != nil {
			if part.bags != nil {
				part.dense(g.k, x.Len())
			}
			buffers = append(buffers, part.values)
		}
	}
	g.k.Clip(buffers, limit)
}

// Descend subtracts rate times its gradient from each of params.
func (g *Gradients) Descend(params []*Tensor, rate float64) {
	for _, x := range params {
		if part := g.of[x]; part != nil {
			part.addTo(g.k, x.buffer, float32(-rate))
		}
	}
}

// Moments is what Adam remembers of one parameter.
type Moments struct {
	Mean, Square *Tensor
	Steps        int
}

// Adam takes one step of Adam on params, whose moments are listed in the same order. Each parameter is
// first multiplied by 1 − rate·decay, as in AdamW.
func (g *Gradients) Adam(params []*Tensor, moments []*Moments, rate, beta1, beta2, eps, decay float64) {
	slots := make([]device.AdamSlot, 0, len(params))
	for i, x := range params {
		if part, m := g.of[x], moments[i]; part != nil {
			require(m.Mean.Len() == x.Len() && m.Square.Len() == x.Len(), "Adam", x, m.Mean, m.Square)
			m.Steps++
			slots = append(slots, device.AdamSlot{
				Value:    x.buffer,
				Gradient: part.dense(g.k, x.Len()),
				Mean:     m.Mean.buffer,
				Square:   m.Square.buffer,
				Step:     m.Steps,
			})
		}
	}
	g.k.Adam(slots, device.Adam{Rate: rate, Beta1: beta1, Beta2: beta2, Eps: eps, Decay: 1 - rate*decay})
}

// Penalize adds decay times each of params to its gradient, as the weight decay of PyTorch's SGD and Adam does.
func (g *Gradients) Penalize(params []*Tensor, decay float64) {
	for _, x := range params {
		if part := g.of[x]; part != nil {
			values := part.dense(g.k, x.Len())
			g.k.Combine(values, x.buffer, values, float32(decay), 1)
		}
	}
}

// Trial is Descend into the gradients' own memory, which params use until undo gives them their old
// values back, bit for bit, and frees the gradients.
func (g *Gradients) Trial(params []*Tensor, rate float64) (undo func()) {
	swap := func() {
		for _, x := range params {
			if part := g.of[x]; part != nil {
				x.buffer, part.values = part.values, x.buffer
			}
		}
	}
	for _, x := range params {
		if part := g.of[x]; part != nil {
			values := part.dense(g.k, x.Len())
			g.k.Combine(values, values, x.buffer, float32(-rate), 1)
		}
	}
	swap()
	return func() {
		swap()
		g.Free()
	}
}
