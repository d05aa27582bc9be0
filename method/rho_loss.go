package method

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "rho_loss",
		Summary:  "RHO loss: the examples whose loss lies furthest above that of a net that never saw them",
		Needs:    []Need{NeedsLogits, NeedsProbes},
		Cuts:     true,
		Revision: 1,
		New:      func() any { return &rhoLoss{Share: 0.1, ProbeEpochs: 100} },
	})
}

// rhoLoss trains on what can be learned and is not yet (Mindermann et al., ICML 2022).
type rhoLoss struct {
	Share       float64 `param:"percent_train" range:"(0,1]" help:"share of the scored examples that a step trains on"`
	HoldOut     float64 `param:"holdout" range:"[0,1)" help:"share that only the probe trains on; with 0, two probes train on a half each"`
	ProbeEpochs int     `param:"probe_epochs" range:"[1,)" scale:"epochs" help:"epochs of each probe"`

	held []int `state:"-"`
	queue
	irreducible []float64 // u, by id
}

func (m *rhoLoss) Start(run *train.Run) (err error) {
	if m.HoldOut > 0 {
		m.held, err = run.HoldOut(m.HoldOut)
	}
	return err
}

func (m *rhoLoss) Select(run *train.Run) []int {
	if m.irreducible == nil {
		m.irreducible = train.CrossEntropy(m.probe(run).Best, run.Labels())
	}
	return run.All()
}

func (m *rhoLoss) probe(run *train.Run) *train.Findings {
	probe := train.Probe{Epochs: m.ProbeEpochs, IDs: m.held, BestByLoss: true}
	if m.held == nil {
		return run.Folds(2, probe)
	}
	return run.Probe(probe)
}

func (m *rhoLoss) SelectBatch(run *train.Run, offered []int) []int {
	m.waiting = append(m.waiting, offered...)
	size := min(math.Ceil(float64(run.BatchSize())/m.Share-1e-9), float64(run.Size()))
	pool := m.take(run, int(size))
	if len(pool) == 0 {
		return nil
	}
	negated := lists.Pick(m.irreducible, pool) // u − ℓ
	floats.Sub(negated, run.LossesOf(pool))
	return lists.Pick(pool, lowest(negated, max(floor(len(pool), m.Share), 1)))
}
