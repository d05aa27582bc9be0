package tensor

import (
	"slices"

	"github.com/curbench-go/curbench/internal/engine/thrift"
)

func init() {
	thrift.Pays = func(tape any) bool { return tape.(*Tape).k.Name() == "cpu" }
	thrift.Discard = func(x any) { x.(*Tensor).discard() }
}

// discard leaves a stand-in among the tape's allocations, which its steps count.
func (x *Tensor) discard() {
	place := slices.Index(x.tape.owned, any(x.buffer))
	x.k.Free(x.buffer)
	x.tape.owned[place] = x.k.Alloc(1)
}
