package method

import (
	"math"

	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "adaptive_cl",
		Summary:  "adaptive curriculum: a teacher's ranking, corrected by the student's losses",
		Needs:    []Need{NeedsLogits, NeedsTeacher},
		Revision: 1,
		New: func() any {
			return &adaptiveCL{
				P:           0.1,
				Q:           2.5,
				R:           15,
				Interval:    20,
				Alpha:       0.7,
				Gamma:       0.1,
				BottomGamma: 0.1,
				ranking:     easyFirst,
				stepwise:    byEpoch,
				student:     cleanTeacher,
			}
		},
	})
}

// adaptiveCL starts from a teacher's idea of difficulty and moves to the student's, while it draws the
// student's outputs toward the teacher's (Kong et al., ICCV 2021).
type adaptiveCL struct {
	P           float64 `param:"pace_p" range:"(0,1]" help:"first share of the examples"`
	Q           float64 `param:"pace_q" range:"[1,)" help:"factor by which the share grows"`
	R           int     `param:"pace_r" range:"[1,)" scale:"epochs" help:"epochs between its steps"`
	Interval    int     `param:"inv" range:"[1,)" scale:"epochs" help:"epochs between updates of the difficulties"`
	Alpha       float64 `param:"alpha" range:"[0,1]" help:"share of the student's loss in an update"`
	Gamma       float64 `param:"gamma" range:"[0,)" help:"first weight of the distance from the teacher"`
	GammaDecay  float64 `param:"gamma_decay" range:"[0,)" help:"what each update takes from gamma"`
	BottomGamma float64 `param:"bottom_gamma" range:"[0,)" help:"least gamma after an update"`
	ranking
	stepwise
	student

	teacher    [][]float32 `state:"-"`
	difficulty []float64
	gamma      float64
}

func (m *adaptiveCL) Start(run *train.Run) error {
	m.teacher = run.TeacherLogits()
	m.difficulty = train.CrossEntropy(m.teacher, run.Labels())
	m.gamma = m.Gamma
	return nil
}

// share returns that of the examples after so many epochs. By step it grows smoothly.
func (m *adaptiveCL) share(epochs float64) float64 {
	growths := epochs / float64(m.R)
	if !m.byStep() {
		growths = math.Floor(growths)
	}
	return min(m.P*math.Pow(m.Q, growths), 1)
}

func (m *adaptiveCL) Select(run *train.Run) []int {
	done := run.Epoch() - 1
	share := m.share(float64(run.Epoch()))
	if m.byStep() {
		share = m.share(float64(done))
	}
	if done > 0 && done%m.Interval == 0 {
		m.gamma = max(m.gamma-m.GammaDecay, m.BottomGamma)
		if share < 1 && m.Order != "random" {
			for id, loss := range run.Losses() {
				m.difficulty[id] = (1-m.Alpha)*m.difficulty[id] + m.Alpha*loss
			}
		}
	}
	ranked := m.first(run, run.Size(), func() []float64 { return m.difficulty })
	if m.byStep() {
		m.setRanked(run, ranked)
		return run.All()
	}
	run.KeepBatches()
	return ranked[:max(floor(run.Size(), share), 1)]
}

// SelectBatch is called only under pace_by=step.
func (m *adaptiveCL) SelectBatch(run *train.Run, offered []int) []int {
	return m.admit(run, offered, floor(run.Size(), m.share(epochsDone(run))))
}

// ExampleLoss has the cross-entropy with the teacher's probabilities for KL(teacher ‖ student), from
// which it differs by a constant.
func (m *adaptiveCL) ExampleLoss(step *train.Step) *tensor.Tensor {
	var targets []float32
	for _, id := range step.IDs {
		targets = append(targets, lists.Convert[float32](softmax(m.teacher[id], 1))...)
	}
	t := step.Tape
	distance := t.CrossEntropy(step.Logits, t.Constant(targets, step.Logits.Shape()...))
	return t.Add(step.LossTensor(), t.Affine(distance, m.gamma, 0))
}
