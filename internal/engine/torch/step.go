package torch

import (
	"slices"
	"strings"
)

// A training step is the commands from one update of the weights to the next. One that the host does not wait for
// is sent whole, and if it repeats the one before, the shim may replay it: see shim/graph.h.

// role is what a batch means for that.
type role int64

const (
	plain    role = iota
	repeated      // a step with the commands of the last, but for the values in their arrays
	between       // the update between two steps, or the frees after it
)

// steps watches the commands for such repeats.
type steps struct {
	holding bool // the last step did not wait, so this one is sent whole
	waited  bool
	freeing bool // since the update, buffers have only been freed, in no fixed order
	// shape is the batch's words without the values in arrays, and last that of the step before.
	shape, last []int64
	unfit       bool // the batch has a kernel that cannot be replayed
}

// replayable lists the kernels that wait for nothing, and read their arrays on the device alone.
var replayable = strings.Fields(`upload release fill copy copy_at scale combine add mul reduce power
	activate activate_grad matmul normalize normalize_grad inv_std log_softmax cross_entropy one_hot clip
	conv conv_grad max_pool max_pool_grad transpose_each blur crop aggregate`)

// note is told of each command before it is written.
func (q *queue) note(kernel string) {
	if q.freeing && kernel != "release" {
		q.sendAs(between)
		q.freeing = false
	}
	q.unfit = q.unfit || !slices.Contains(replayable, kernel)
}

// endUpdate sends the update.
func (q *queue) endUpdate() {
	q.sendAs(between)
	q.freeing = true
	q.check()
}

// endStep sends the step that an update is about to follow.
func (q *queue) endStep() {
	shape, as := slices.Clone(q.shape), plain
	if !q.unfit && slices.Equal(shape, q.last) {
		as = repeated
	}
	q.sendAs(as)
	q.last = shape
	q.holding, q.waited = !q.waited, false
}
