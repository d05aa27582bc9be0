package torch

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// A batch is sent at so many commands, or words. The caller may be batchesAhead ahead of the thread.
const (
	batchCommands = 48
	batchWords    = 1 << 16
	batchesAhead  = 16
)

// queue encodes commands as shim/call.h reads them.
type queue struct {
	shim     *shim
	thread   *thread
	words    []int64
	commands int
	steps
}

type batch struct {
	words []int64
	role  role
}

// thread runs batches on one thread of the system. It outlives its device and serves a later one, since
// ending a thread would drop cuDNN's handles and plans, and OpenMP's workers.
type thread struct {
	batches chan batch
	spare   chan []int64
	pending sync.WaitGroup
	failure atomic.Pointer[string] // the first; later commands are dropped
	peak    atomic.Int64
}

var idle struct {
	sync.Mutex
	threads []*thread
}

func newQueue(s *shim) queue {
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.threads) - 1; last >= 0 {
		t := idle.threads[last]
		idle.threads = idle.threads[:last]
		return queue{shim: s, thread: t}
	}
	t := &thread{batches: make(chan batch, batchesAhead), spare: make(chan []int64, batchesAhead)}
	go t.serve(s)
	return queue{shim: s, thread: t}
}

func (t *thread) serve(s *shim) {
	runtime.LockOSThread()
	peak := new(int64)
	for batch := range t.batches {
		if t.failure.Load() == nil {
			if failure := s.run(&batch.words[0], int64(len(batch.words)), int64(batch.role), peak); failure != "" {
				t.failure.Store(&failure)
			}
			t.peak.Store(*peak)
		}
		if len(t.spare) < cap(t.spare) && cap(batch.words) <= 16*batchWords {
			t.spare <- batch.words[:0]
		}
		t.pending.Done()
	}
}

func (q *queue) call(kernel string, arguments ...any) {
	q.write(kernel, arguments...)
	if q.commands >= batchCommands && !q.holding || len(q.words) >= batchWords {
		q.send()
		q.check()
	}
}

// write is call that cannot fail.
func (q *queue) write(kernel string, arguments ...any) {
	number, known := q.shim.kernels[kernel]
	if !known {
		panic("torch: the shim has no kernel " + kernel)
	}
	q.note(kernel)
	q.add(number)
	q.commands++
	q.encode(arguments...)
}

func (q *queue) add(words ...int64) {
	q.words = append(q.words, words...)
	q.shape = append(q.shape, words...)
}

func (q *queue) encode(arguments ...any) {
	for _, argument := range arguments {
		switch a := argument.(type) {
		case nil:
			q.add(0, 0)
		case *buffer:
			if a == nil {
				a = &buffer{}
			} else if a.slot == 0 {
				panic("torch: a buffer was used after it was freed")
			}
			q.add(int64(a.slot), int64(a.size))
		case []device.Buffer:
			q.add(int64(len(a)))
			for _, b := range a {
				q.encode(b)
			}
		case int:
			q.add(int64(a))
		case uint64:
			q.add(int64(a))
		case bool:
			q.add(bit(a))
		case float32:
			q.encode(float64(a))
		case float64:
			q.encode(math.Float64bits(a))
		case []float32:
			addArray(q, a)
		case []int32:
			addArray(q, a)
		case []byte:
			addArray(q, a)
		case []any: // a struct's fields
			q.encode(a...)
		default:
			panic(fmt.Sprintf("torch: cannot pass a %T", a))
		}
	}
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// addArray writes the number of bytes, and then those.
func addArray[T float32 | int32 | byte](q *queue, values []T) {
	bytes := len(values) * int(unsafe.Sizeof(*new(T)))
	q.add(int64(bytes))
	at, size := len(q.words), (bytes+7)/8
	q.words = slices.Grow(q.words, size)[:at+size]
	if size > 0 {
		copy(unsafe.Slice((*T)(unsafe.Pointer(&q.words[at])), len(values)), values)
	}
}

func (q *queue) send() { q.sendAs(plain) }

func (q *queue) sendAs(r role) {
	if q.commands == 0 {
		return
	}
	q.thread.pending.Add(1)
	q.thread.batches <- batch{q.words, r}
	q.words, q.commands = nil, 0
	q.shape, q.unfit = q.shape[:0], false
	if r == plain {
		q.last = nil
	}
	select {
	case q.words = <-q.thread.spare:
	default:
	}
}

// wait returns when the shim has had every command.
func (q *queue) wait() {
	q.waited = true
	q.send()
	q.thread.pending.Wait()
	q.check()
}

var outOfMemory = regexp.MustCompile("out of memory|can't allocate memory|ALLOC_FAILED")

func (q *queue) check() {
	failure := q.thread.failure.Load()
	if failure == nil {
		return
	}
	cause, _, _ := strings.Cut(*failure, "\n")
	if outOfMemory.MatchString(cause) {
		cause, _, _ = strings.Cut(cause, " If reserved but") // advice for Python programmers
		cause = "the device is out of memory; try a smaller --batch-size, or fewer --jobs (" + cause + ")"
	} else {
		cause = "libtorch failed: " + cause
	}
	panic(device.Failure{Err: errors.New(cause)})
}

func (q *queue) close() {
	t := q.thread
	t.pending.Wait()
	t.failure.Store(nil)
	q.words, q.commands, q.steps = nil, 0, steps{}
	q.write("close")
	q.send()
	t.pending.Wait()
	q.thread = nil
	idle.Lock()
	defer idle.Unlock()
	idle.threads = append(idle.threads, t)
}
