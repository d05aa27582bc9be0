package cpu

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/curbench-go/curbench/internal/engine/simd"
)

// A step runs dozens of kernels that take microseconds each, less than waking a thread does. So a
// worker without work first spins, then offers its core to other processes, and only then sleeps.
const (
	spinsBeforeYield = 256
	timeBeforeSleep  = 2 * time.Millisecond
)

// pool runs the tasks of one job at a time. The caller is worker 0. Each worker starts on its own share
// of the tasks, so that consecutive kernels find their rows in the same core's cache, and then takes
// what others have left, so that nobody waits for a worker that has no core.
type pool struct {
	workers []*worker
	job     func(w *worker, task int)
	failure atomic.Pointer[any] // a task's panic, raised again in the caller
	closed  atomic.Bool

	_       [64]byte
	round   atomic.Uint64
	_       [64]byte
	pending atomic.Int64
}

// worker holds what one thread needs for itself.
type worker struct {
	share  atomic.Uint64 // the next task in the upper half, the end in the lower
	asleep atomic.Bool
	wake   chan struct{}
	_      [64]byte

	id      int
	k       *simd.Set
	tile    simd.Tile
	rows    simd.Rows
	planes  simd.Planes
	scratch [scratchSlots][]float32

	integerTile simd.IntegerTile

	multiplications int
}

// The uses of a worker's scratch memory. A kernel's own slots stay valid while it calls a product.
const (
	slotPackedA = iota
	slotPackedB
	slotFirst
	slotSecond
	slotThird
	slotFourth
	scratchSlots
)

// floats returns n floats of scratch with undefined contents.
func (w *worker) floats(slot, n int) []float32 {
	if len(w.scratch[slot]) < n {
		w.scratch[slot] = aligned(n + n/4)
	}
	return w.scratch[slot][:n]
}

func newPool(kernels *simd.Set, threads int) *pool {
	p := &pool{}
	for id := range threads {
		p.workers = append(p.workers, &worker{id: id, k: kernels, wake: make(chan struct{}, 1)})
	}
	for _, w := range p.workers[1:] {
		go p.serve(w)
	}
	return p
}

// alone calls job on the caller's thread, with denormals flushed. No other thread sees the function, so it
// need not be allocated, which would take as long as a small kernel does.
func (p *pool) alone(job func(w *worker)) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer simd.Restore(simd.FlushDenormals())
	job(p.workers[0])
}

// run calls job for each task, with denormals flushed, and returns when all are done.
func (p *pool) run(tasks int, job func(w *worker, task int)) {
	p.alone(func(w *worker) {
		if tasks > 1 && len(p.workers) > 1 {
			p.share(tasks, job)
			return
		}
		for task := range tasks {
			job(w, task)
		}
	})
}

func (p *pool) share(tasks int, job func(w *worker, task int)) {
	p.job = job
	p.pending.Store(int64(tasks))
	sharers := min(tasks, len(p.workers))
	for i, w := range p.workers[:sharers] {
		w.share.Store(uint64(tasks*i/sharers)<<32 | uint64(tasks*(i+1)/sharers))
	}
	p.announce(sharers)
	p.work(p.workers[0])
	for !spin(func() bool { return p.pending.Load() == 0 }) {
		runtime.Gosched()
	}
	if failure := p.failure.Swap(nil); failure != nil {
		panic(*failure)
	}
}

func (p *pool) announce(workers int) {
	p.round.Add(1)
	for _, w := range p.workers[1:workers] {
		if w.asleep.Load() && w.asleep.Swap(false) {
			w.wake <- struct{}{}
		}
	}
}

func (p *pool) close() {
	p.closed.Store(true)
	p.announce(len(p.workers))
}

func (p *pool) serve(w *worker) {
	var seen uint64
	announced := func() bool { return p.round.Load() != seen }
	for {
		if !spin(announced) {
			w.asleep.Store(true)
			if !announced() || !w.asleep.Swap(false) {
				<-w.wake
			}
		}
		seen = p.round.Load()
		if p.closed.Load() {
			return
		}
		runtime.LockOSThread()
		mode := simd.FlushDenormals()
		p.work(w)
		simd.Restore(mode)
		runtime.UnlockOSThread()
	}
}

// work runs tasks until none is left. The job is read only once a task is claimed, since until that
// task is done the job cannot change.
func (p *pool) work(w *worker) {
	done := int64(0)
	for i := range p.workers {
		owner := p.workers[(w.id+i)%len(p.workers)]
		for {
			share := owner.share.Load()
			next, end := share>>32, share&(1<<32-1)
			if next >= end {
				break
			}
			task, rest := next, share+1<<32
			if owner != w {
				task, rest = end-1, share-1
			}
			if owner.share.CompareAndSwap(share, rest) {
				p.attempt(w, int(task))
				done++
			}
		}
	}
	if done > 0 {
		p.pending.Add(-done)
	}
}

func (p *pool) attempt(w *worker, task int) {
	defer func() {
		if failure := recover(); failure != nil {
			p.failure.Store(new(failure))
		}
	}()
	p.job(w, task)
}

// spin waits for ready, and reports false when it has waited long enough to sleep.
func spin(ready func() bool) bool {
	var start time.Time
	for {
		for range spinsBeforeYield {
			if ready() {
				return true
			}
			simd.Pause()
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > timeBeforeSleep {
			return false
		}
		yield()
	}
}
