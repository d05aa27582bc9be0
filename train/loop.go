package train

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/metric"
)

// The stages of the loop, in their order. Fit and Loop both go through them, and differ only in who
// runs the net.

func newRun(ctx context.Context, job Job) *Run {
	job.Device.ResetPeak()
	size := len(job.Split.Train)
	return &Run{
		job:       job,
		parts:     PartsOf(job.Method),
		key:       random.Seed(job.Seed),
		trainable: data.Span(0, size),
		listed:    make([]int, size),
		ctx:       ctx,
		patient:   ctx,
		state: state{
			Epoch:         1,
			ScheduleStart: 1,
			Examples:      make([]Example, size),
			Counted:       true,
			AsBase:        true,
		},
	}
}

// start prepares the method, and goes on from the checkpoint if there is one.
func (r *Run) start() error {
	if err := CheckHooks(r.job.Method); err != nil {
		return err
	}
	if r.parts.Open != nil {
		if err := r.parts.Open(); err != nil {
			return err
		}
	}
	r.lastTick = time.Now()
	if r.parts.Start != nil {
		if err := r.parts.Start(r); err != nil {
			return err
		}
	}
	r.tick()
	err := r.resume()
	r.lastTick = time.Now()
	r.lastSaved = r.lastTick
	return err
}

// beginPass asks the method for the next examples, and shuffles them.
func (r *Run) beginPass() {
	p := &r.state.Pass
	p.ByBatch = r.parts.SelectBatch != nil
	order := r.All()
	if r.parts.Select != nil {
		order = slices.Sorted(slices.Values(r.parts.Select(r)))
		if len(order) == 0 {
			fail("in epoch %d the method selected no example", r.Epoch())
		}
		r.requireIDs(order, "selected")
	}
	r.watchSelection(order)
	if r.parts.Adjust != nil && !p.Extra {
		r.parts.Adjust(r)
	}
	r.passKey().For("order").Rand().Shuffle(len(order), func(i, j int) {
		order[i], order[j] = order[j], order[i]
	})
	p.Order = order
	p.Weights = make([]float32, len(order))
	r.losses = r.job.Device.Zeros(len(order))
}

func (r *Run) passKey() random.Key { return r.key.At(r.state.Passes) }

// batch is the examples of one step.
type batch struct {
	ids     []int
	slot    int        // of the first
	repeats []int      // how often the pass has had each before
	key     random.Key // of the step's draws
}

// nextBatch takes the pass's next examples, or what the method chooses in their place.
func (r *Run) nextBatch(size int) batch {
	key := r.stepKey(r.state.Pass.Done)
	r.offer(size)
	return r.take(r.state.Pass.Ahead, key)
}

func (r *Run) stepKey(done int) random.Key { return r.passKey().For("dropout").At(done) }

// offer makes those examples ready for a step.
func (r *Run) offer(size int) {
	p := &r.state.Pass
	offered := p.Order[p.Done:][:min(size, r.Left())]
	p.Done += len(offered)
	p.Offered = cmp.Or(len(offered), p.Offered) // an extra step has the rate of the one before
	r.state.Steps++
	chosen := offered
	if r.parts.SelectBatch != nil && p.ByBatch {
		chosen = r.parts.SelectBatch(r, slices.Clone(offered))
		r.requireIDs(chosen, "chose for a batch")
		r.steeredIf(!slices.Equal(chosen, offered))
		p.Chosen = append(p.Chosen, chosen...)
		r.reserve(len(p.Chosen))
	}
	p.Ahead += len(chosen)
	p.ExtraStep = p.ExtraStep && len(offered) > 0
}

// take gives the first of the examples that are ready their slots.
func (r *Run) take(size int, key random.Key) batch {
	p := &r.state.Pass
	b := batch{slot: len(p.slots()), key: key}
	p.Ahead -= size
	b.ids = slices.Clone(p.slots()[b.slot:])
	b.repeats = make([]int, len(b.ids))
	for i, id := range b.ids {
		b.repeats[i] = r.listed[id]
		r.listed[id]++
	}
	return b
}

// progress charges the time of a step, and tells of it.
func (r *Run) progress() {
	r.tick()
	if r.job.OnStep == nil {
		return
	}
	done := float64(r.Epoch() - 1)
	if p := &r.state.Pass; !p.Extra {
		done += float64(p.Done) / float64(len(p.Order))
	}
	r.job.OnStep(done)
}

// endPass validates, unless the pass was an extra one, and moves to the next epoch.
func (r *Run) endPass(validate func() (metric.Value, error)) error {
	s := &r.state
	losses := r.losses.Values()
	r.requireFinite(losses)
	if s.Pass.Extra {
		r.account(losses)
		r.closePass()
		return nil
	}

	valid, err := validate()
	if err != nil {
		return err
	}
	epoch := r.account(losses)
	if r.improved(valid) {
		s.BestEpoch = r.Epoch()
		if r.brier != nil {
			s.BestBrier = *r.brier
		}
		if r.net != nil {
			r.net.Save(&r.best)
		}
	}
	r.closePass()
	r.tick()

	epoch.Valid = valid
	epoch.Seconds = s.EpochSeconds
	s.History = append(s.History, epoch)
	s.EpochSeconds = 0
	s.Barred = false
	s.Epoch++
	if r.job.OnEpoch != nil {
		err = r.job.OnEpoch(s.History)
		r.lastTick = time.Now()
	}
	return err
}

func (r *Run) closePass() {
	r.losses.Free()
	clear(r.listed)
	r.state.Pass = pass{}
	r.state.Passes++
}

func (r *Run) headIsWhole() bool { return r.net == nil || r.net.Classes() == r.Classes() }

func (r *Run) improved(valid metric.Value) bool {
	s := &r.state
	if s.Barred || !r.headIsWhole() {
		return s.BestEpoch == 0 && r.Epoch() == cmp.Or(r.job.Until, r.Epochs())
	}
	if s.BestEpoch == 0 || r.prefersLast {
		return true
	}
	if r.brier != nil {
		return *r.brier < s.BestBrier
	}
	// While the score is undefined there is no best epoch, and the latest stands in for it.
	best := s.History[s.BestEpoch-1].Valid
	return valid > best || !best.Defined()
}

// tick charges the run with the time since the last tick. Checkpoints, probes and reporting are not
// charged.
func (r *Run) tick() {
	s := &r.state
	now := time.Now()
	seconds := now.Sub(r.lastTick).Seconds()
	r.lastTick = now
	s.Seconds += seconds
	s.EpochSeconds += seconds
	_, peak := r.job.Device.Memory()
	if r.job.Device.Name() == "cpu" {
		peak += r.scored // it is the same memory
	}
	s.Peak = max(s.Peak, peak)
}

// finish frees the learners, and sums the training up.
func (r *Run) finish() *Outcome {
	s := &r.state
	for _, l := range r.learners {
		l.free()
	}
	for id := range s.Examples {
		s.Examples[id].Weight /= float64(cmp.Or(r.job.Until, r.Epochs()))
	}
	outcome := &Outcome{
		BestEpoch:    s.BestEpoch,
		History:      s.History,
		Examples:     s.Examples,
		NoiseAUC:     r.noiseAUC(),
		Privileged:   s.Privileged,
		AsBase:       s.AsBase,
		Starved:      r.starvations(),
		Cost:         r.cost(),
		Seconds:      s.Seconds,
		PeakMemory:   s.Peak,
		ExamplesSeen: s.Seen,
	}
	for _, seconds := range s.ProbeSeconds {
		outcome.ProbeSeconds += seconds
	}
	return outcome
}
