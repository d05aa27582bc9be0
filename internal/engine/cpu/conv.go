package cpu

import "github.com/curbench-go/curbench/internal/engine/device"

// Conv implements device.Images.
func (c *CPU) Conv(y, x, weights, bias device.Buffer, conv device.Conv, add, relu bool) {
	out, in := floats(y)[:conv.Out.Len()], floats(x)[:conv.In.Len()]
	switch {
	case c.suitsWinograd(conv):
		c.winograd(out, in, floats(weights), floats(bias), conv, add, relu, false)
	case isNarrow(conv):
		c.narrowConv(out, in, floats(weights), floats(bias), conv, add, relu)
	default:
		c.convByPatches(newPatches(conv), out, in, floats(weights), floats(bias), add, relu)
	}
}

// ConvGrad implements device.Images.
func (c *CPU) ConvGrad(dx, dw, dy, x, weights device.Buffer, conv device.Conv) {
	p, d := newPatches(conv), floats(dy)[:conv.Out.Len()]
	switch {
	case dw == nil:
	case c.suitsWinograd(conv):
		c.winogradWeightGrad(floats(dw), d, floats(x), conv)
	case isNarrow(conv):
		c.narrowWeightGrad(floats(dw), d, floats(x), conv)
	default:
		c.convWeightGrad(newPatches(conv), floats(dw), d, floats(x)[:conv.In.Len()])
	}
	switch {
	case dx == nil:
	case c.suitsWinograd(conv):
		c.winograd(floats(dx), d, floats(weights), nil, conv, false, false, true)
	default:
		c.convInputGrad(&p, floats(dx)[:conv.In.Len()], d, floats(weights))
	}
}
