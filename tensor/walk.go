package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// Backward returns the gradient of a loss of one element, and releases the tape as it goes, which
// makes room for the gradients.
func (t *Tape) Backward(loss *Tensor) *Gradients {
	defer t.Release()
	return t.reverse(loss, true)
}

// Gradient is Backward on a tape that stays whole, to be extended or walked again.
func (t *Tape) Gradient(loss *Tensor) *Gradients { return t.reverse(loss, false) }

func (t *Tape) reverse(loss *Tensor, release bool) *Gradients {
	require(loss.Len() == 1, "Backward", loss)
	if !loss.learns {
		panic(usage.Misuse("the loss depends on no parameter, or its tape does not record"))
	}
	t.requireOwn(loss)
	loss.flow = t.k.Alloc(1)
	t.k.Fill(loss.flow, 1)
	for _, s := range slices.Backward(t.steps) {
		if release {
			t.releaseFrom(s.owned)
		}
		if s.output.flow != nil {
			s.backward()
			t.drop(s.output)
			t.freeSpare()
		}
	}
	g := &Gradients{k: t.k, of: map[*Tensor]*gradient{}}
	for _, x := range t.leaves {
		if x.flow != nil {
			g.of[x] = new(x.takeGradient())
		}
	}
	return g
}

// Tangent returns how fast each element of y changes as the parameters move along a direction. For
// y of per-example losses that is ∇yᵢ·along for all i, at the cost of two forward passes. The result
// is a constant of the tape.
func (t *Tape) Tangent(y *Tensor, along *Gradients) *Tensor {
	if !y.learns || y.leaf {
		panic("tensor: Tangent needs the result of a recorded operation")
	}
	t.requireOwn(y)
	for i, s := range t.steps {
		for _, x := range s.inputs {
			if x.leaf {
				x.flow = t.direction(x, along.of[x])
			}
		}
		s.tangent()
		t.freeSpare()
		for _, x := range s.inputs {
			if x.leaf {
				x.flow = nil
			} else if x.lastUse == i {
				t.drop(x)
			}
		}
		if s.output == y {
			break
		}
	}
	result := &Tensor{k: t.k, buffer: t.take(y), shape: y.shape, tape: t}
	t.owned = append(t.owned, result.buffer)
	for _, s := range t.steps {
		t.drop(s.output)
	}
	return result
}

// direction lends the tangent of a parameter to one rule.
func (t *Tape) direction(x *Tensor, g *gradient) device.Buffer {
	if g != nil && g.isDense() {
		return g.values
	}
	dense := t.zeros(x.Len())
	if g != nil {
		g.addTo(t.k, dense, 1)
	}
	return dense
}

// into returns the buffer that x's flow goes to, and whether it holds a part of it already.
func (t *Tape) into(x *Tensor) (flow device.Buffer, add bool) {
	if x.flow == nil {
		x.flow = t.k.Alloc(x.Len())
		return x.flow, false
	}
	g := x.takeGradient()
	x.flow = g.dense(t.k, x.Len())
	return x.flow, true
}

func (x *Tensor) takeGradient() gradient {
	g := gradient{x.flow, x.flowRows, x.flowBags}
	x.flow, x.flowRows, x.flowBags = nil, nil, nil
	return g
}

// zeroed returns x's flow, to be added to.
func (t *Tape) zeroed(x *Tensor) device.Buffer {
	flow, add := t.into(x)
	if !add {
		t.k.Fill(flow, 0)
	}
	return flow
}

// put adds a buffer to x's flow, if x learns, and takes it over.
func (t *Tape) put(x *Tensor, part device.Buffer) {
	switch {
	case !x.learning():
		t.k.Free(part)
	case x.flow == nil:
		x.flow = part
	default:
		t.share(x, part)
		t.k.Free(part)
	}
}

// share adds a buffer to x's flow, and leaves it to its owner.
func (t *Tape) share(x *Tensor, part device.Buffer) {
	flow, add := t.into(x)
	t.k.Copy(device.Block{Buffer: flow}, device.Block{Buffer: part}, 1, part.Len(), add)
}

// give adds what a kernel writes to x's flow, if x learns.
func (t *Tape) give(x *Tensor, kernel func(dst device.Buffer)) {
	if x.learning() {
		part := t.k.Alloc(x.Len())
		kernel(part)
		t.put(x, part)
	}
}

// giveBoth is give for a kernel with two results. It gets nil for a tensor that does not learn.
func (t *Tape) giveBoth(x, w *Tensor, kernel func(dx, dw device.Buffer)) {
	var dx, dw device.Buffer
	if x.learns {
		dx = t.k.Alloc(x.Len())
		defer t.put(x, dx)
	}
	if w.learns {
		dw = t.k.Alloc(w.Len())
		defer t.put(w, dw)
	}
	kernel(dx, dw)
}

// take removes x's flow and returns it.
func (t *Tape) take(x *Tensor) device.Buffer {
	flow := x.flow
	x.flow = nil
	return flow
}

func (t *Tape) drop(x *Tensor) {
	if x.flow != nil {
		t.k.Free(t.take(x))
	}
}

// tangent returns the tangent of an input: zeros for a constant, and nil for an absent one.
func (t *Tape) tangent(x *Tensor) device.Buffer {
	switch {
	case x == nil:
		return nil
	case x.learns:
		return x.flow
	}
	return t.zeros(x.Len())
}

// scratch and zeros return buffers that last until the current rule returns.
func (t *Tape) scratch(n int) device.Buffer {
	b := t.k.Alloc(n)
	t.spare = append(t.spare, b)
	return b
}

func (t *Tape) zeros(n int) device.Buffer {
	b := t.scratch(n)
	t.k.Fill(b, 0)
	return b
}

func (t *Tape) freeSpare() {
	for _, b := range t.spare {
		t.k.Free(b)
	}
	t.spare = t.spare[:0]
}

// symmetric records y = f(x) for an f whose Jacobian J is symmetric, so that one kernel, which
// multiplies by J and may work in place, serves both rules.
func (t *Tape) symmetric(y, x *Tensor, times func(dst, d device.Buffer)) *Tensor {
	return t.record(y, func() {
		times(y.flow, y.flow)
		t.put(x, t.take(y))
	}, func() {
		t.give(y, func(dst device.Buffer) { times(dst, x.flow) })
	}, x)
}
