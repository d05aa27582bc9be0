package train

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"
)

// Probe is a further training that a method asks for: a fresh net of the run's kind, trained
// plainly with the run's recipe. Its JSON is part of its identity, so a new field needs omitempty.
type Probe struct {
	// Number seeds the probe, and so tells apart those that are otherwise alike.
	Number int `json:"number"`
	// Epochs defaults to the run's.
	Epochs int `json:"epochs"`
	// IDs lists the examples to train on. The default is Run.All.
	IDs []int `json:"ids"`
	// Labels, by id, default to Run.Labels. One beyond the classes gives the net more outputs.
	Labels []int `json:"labels"`
	// ConstantRate turns the recipe's schedule off.
	ConstantRate bool `json:"constant_rate,omitempty"`
	// Margins has the Findings hold those of every epoch.
	Margins bool `json:"margins,omitempty"`
	// BestByLoss takes Findings.Best at the lowest validation loss, and not at the best score.
	BestByLoss bool `json:"best_by_loss,omitempty"`
}

// Findings is what a probe made of the run's examples, whether or not it trained on them.
type Findings struct {
	// Last and Best hold logits by id: at the probe's end, and at its best validation score.
	Last, Best [][]float32
	// Margins holds, by epoch from 0 and by id, the label's logit minus the largest other one, in the
	// step that trained on the example. It is NaN where there was none.
	Margins [][]float32
	// Seconds is what the probe took when it was trained.
	Seconds float64
	Cost    Cost
}

// ProbeStore keeps findings, so that runs which ask for the same probe share it.
type ProbeStore interface {
	// Findings returns those that it has under a key, or else calls fit. It may first give the job a
	// Checkpoint and callbacks.
	Findings(ctx context.Context, key string, job Job, fit func(Job) (*Findings, error)) (*Findings, error)
}

// Probe trains a probe, or finds it stored. Its time counts as a teacher's does, and not as the run's.
func (r *Run) Probe(p Probe) *Findings {
	r.requireNet()
	p = r.withDefaults(p)
	description, _ := json.Marshal(p) // it has only numbers
	key := fmt.Sprintf("%x", sha256.Sum256(description))

	r.requireRoom(2 * r.Size()) // for Last and Best
	r.tick()
	fit := func(job Job) (*Findings, error) { return fitProbe(r.ctx, job) }
	var findings *Findings
	if store := r.job.Probes; store != nil {
		findings = must(store.Findings(r.ctx, key, r.probeJob(p), fit))
	} else {
		findings = must(fit(r.probeJob(p)))
	}
	r.charge(key, findings)
	return findings
}

// charge counts what some findings cost, once for each key, in place of the time since the last tick.
func (r *Run) charge(key string, findings *Findings) {
	r.job.Device.ResetPeak()
	r.lastTick = time.Now()

	if r.state.ProbeSeconds == nil {
		r.state.ProbeSeconds = map[string]float64{}
	}
	r.state.ProbeSeconds[key] = findings.Seconds
	if r.state.ProbeCosts == nil {
		r.state.ProbeCosts = map[string]Cost{}
	}
	r.state.ProbeCosts[key] = findings.Cost
}

// Folds cuts a probe's examples into k parts, each with its share of every class, and trains the
// probe k times, each without one part. An example's logits come from a probe that never saw it,
// nor another of its group. The findings have no Margins.
func (r *Run) Folds(k int, p Probe) *Findings {
	p = r.withDefaults(p)
	ids := slices.Compact(slices.Clone(p.IDs))
	if k < 2 || k > len(ids) {
		fail("%d examples cannot be cut into %d folds", len(ids), k)
	}
	ids = lists.Pick(ids, r.key.For("folds").At(p.Number).Rand().Perm(len(ids)))
	slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(p.Labels[a], p.Labels[b]) })
	foldOf := make([]int, r.Size()) // an example that no probe trains on goes with the first
	members := r.grouped(ids)
	k = min(k, len(members))
	for fold, part := range groups.Deal(members, k) {
		for _, id := range part {
			foldOf[id] = fold
		}
	}
	if len(ids) < r.Size() { // or with its group
		for _, group := range r.grouped(data.Span(0, r.Size())) {
			fold := slices.Max(lists.Pick(foldOf, group))
			for _, id := range group {
				foldOf[id] = fold
			}
		}
	}

	joined := &Findings{Last: make([][]float32, r.Size()), Best: make([][]float32, r.Size())}
	for fold := range k {
		one := p
		one.Number = p.Number*k + fold
		one.IDs = slices.DeleteFunc(slices.Clone(p.IDs), func(id int) bool { return foldOf[id] == fold })
		one.Margins = false
		findings := r.Probe(one)
		joined.Seconds += findings.Seconds
		joined.Cost = joined.Cost.Plus(findings.Cost)
		for id := range foldOf {
			if foldOf[id] == fold {
				joined.Last[id] = slices.Clone(findings.Last[id])
				joined.Best[id] = slices.Clone(findings.Best[id])
			}
		}
	}
	return joined
}

// withDefaults checks a probe, and returns it in its one spelling.
func (r *Run) withDefaults(p Probe) Probe {
	p.Epochs = cmp.Or(p.Epochs, r.Epochs())
	if p.IDs == nil {
		p.IDs = r.All()
	}
	if p.Labels == nil {
		p.Labels = r.Labels()
	}
	switch {
	case p.Epochs < 1:
		fail("a probe cannot train for %d epochs", p.Epochs)
	case len(p.IDs) == 0:
		fail("a probe has no example to train on")
	case len(p.Labels) != r.Size() || slices.Min(p.Labels) < 0:
		fail("a probe's Labels must give each of the %d ids a class from 0 on", r.Size())
	}
	r.requireIDs(p.IDs, "gave a probe")
	p.IDs = slices.Sorted(slices.Values(p.IDs))
	return p
}

func (r *Run) probeJob(p Probe) Job {
	split := *r.job.Split
	split.TrainLabels = p.Labels
	if more := slices.Max(p.Labels) + 1 - r.Classes(); more > 0 {
		dataset := *split.Dataset
		dataset.Classes = slices.Concat(dataset.Classes, make([]string, more))
		dataset.Metric = metric.Accuracy // the others may be for two classes
		split.Dataset = &dataset
	}
	recipe := r.job.Recipe
	recipe.Epochs = p.Epochs
	if p.ConstantRate {
		recipe.FinalRate = 0
		recipe.Decay = false
	}
	return Job{
		Device:          r.job.Device,
		Split:           &split,
		Plan:            r.job.Plan,
		Recipe:          recipe,
		Method:          &probing{Probe: p},
		Seed:            int64(r.key.For("probe").At(p.Number)),
		BatchSize:       r.job.BatchSize,
		CheckpointEvery: r.job.CheckpointEvery,
	}
}

func fitProbe(ctx context.Context, job Job) (*Findings, error) {
	outcome, err := Fit(ctx, job)
	if err != nil {
		return nil, err
	}
	net := outcome.Net
	defer net.Free()

	// Scoring is short beside training, which an interruption here would set back.
	ctx = context.WithoutCancel(ctx)
	start := time.Now()
	findings := &Findings{Margins: job.Method.(*probing).margins}
	if findings.Last, err = net.Logits(ctx, job.Split.Train, job.BatchSize); err != nil {
		return nil, err
	}
	if err := net.Load(outcome.Best); err != nil {
		return nil, err
	}
	if findings.Best, err = net.Logits(ctx, job.Split.Train, job.BatchSize); err != nil {
		return nil, err
	}
	findings.Seconds = outcome.Seconds + time.Since(start).Seconds()
	findings.Cost = outcome.Cost.Plus(Cost{Forward: int64(len(findings.Last) + len(findings.Best))})
	return findings, nil
}

// probing is the method that trains a probe.
type probing struct {
	Probe   Probe `state:"-"`
	margins [][]float32
}

func (m *probing) Start(run *Run) error {
	run.Survey(m.Probe.IDs)
	return nil
}

func (m *probing) Select(run *Run) []int {
	if m.Probe.Margins {
		unseen := slices.Repeat([]float32{float32(math.NaN())}, run.Size())
		m.margins = append(m.margins, unseen)
	}
	return m.Probe.IDs
}

func (m *probing) Loss(step *Step) *tensor.Tensor {
	if m.Probe.Margins {
		margins := m.margins[len(m.margins)-1]
		logits, classes := step.Logits.Values(), step.Run.Classes()
		for i, id := range step.IDs {
			margins[id] = margin(logits[i*classes:][:classes], step.Labels[i])
		}
	}
	return step.Mean()
}

func margin(logits []float32, label int) float32 {
	other := float32(math.Inf(-1))
	for class, logit := range logits {
		if class != label {
			other = max(other, logit)
		}
	}
	return logits[label] - other
}
