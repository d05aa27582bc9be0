package nn

import (
	"fmt"

	"github.com/curbench-go/curbench/tensor"
)

// LSTM is one direction of one layer of torch.nn.LSTM.
type LSTM struct {
	InputWeight, StateWeight, InputBias, StateBias *tensor.Tensor
	Reverse                                        bool
}

// NewLSTM declares a direction under the names that it has in the given layer, which counts from 0.
func NewLSTM(s Scope, layer, in, hidden int, reverse bool) LSTM {
	suffix, init := fmt.Sprint("_l", layer), FanIn(hidden)
	if reverse {
		suffix += "_reverse"
	}
	return LSTM{
		InputWeight: s.Parameter("weight_ih"+suffix, init, 4*hidden, in), StateWeight: s.Parameter("weight_hh"+suffix, init, 4*hidden, hidden),
		InputBias: s.Parameter("bias_ih"+suffix, init, 4*hidden), StateBias: s.Parameter("bias_hh"+suffix, init, 4*hidden), Reverse: reverse,
	}
}

// Forward returns the state at each row of x.
func (l LSTM) Forward(t *tensor.Tape, x *tensor.Tensor, sequences tensor.Sequences) *tensor.Tensor {
	return t.LSTM(t.Linear(x, l.InputWeight, t.Add(l.InputBias, l.StateBias)), l.StateWeight, sequences, l.Reverse)
}
