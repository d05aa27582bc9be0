package train

import (
	"fmt"

	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// abort unwinds a hook to the loop, which returns the error. Hooks are spared an error result that
// way.
type abort struct{ error }

func fail(format string, args ...any) { panic(abort{fmt.Errorf(format, args...)}) }

// Abort ends the training with an error, from within a hook. It does not return.
func (r *Run) Abort(err error) { panic(abort{err}) }

// must returns a value, or stops the run with the error that came with it.
func must[T any](value T, err error) T {
	if err != nil {
		panic(abort{err})
	}
	return value
}

// catch turns what stopped the run into the error of the function that defers it.
func catch(err *error) {
	switch failure := recover().(type) {
	case nil:
	case abort:
		*err = failure.error
	case usage.Misuse:
		*err = failure
	case device.Failure:
		*err = failure.Err
	default:
		panic(failure)
	}
}

func (r *Run) requireFinite(rows ...[]float32) {
	for _, row := range rows {
		if !floating.AllFinite(row) {
			fail("the loss is not finite in epoch %d: training diverged; try a smaller learning rate", r.Epoch())
		}
	}
}

// requireIDs takes what the method did with the ids, for the message.
func (r *Run) requireIDs(ids []int, did string) {
	for _, id := range ids {
		if id < 0 || id >= r.Size() {
			fail("in epoch %d the method %s an id outside 0 to %d", r.Epoch(), did, r.Size()-1)
		}
	}
}
