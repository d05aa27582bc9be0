package method

import (
	"math"

	"github.com/curbench-go/curbench/train"
)

func init() {
	Register(Spec{
		Name:     "mcl",
		Summary:  "minimax curriculum: a growing draw of hard and central examples",
		Needs:    []Need{NeedsFeatures},
		Revision: 1,
		New: func() any {
			return &mcl{
				Episode:     20,
				Warm:        5,
				Lambda:      1,
				MinLambda:   0.2,
				Decay:       0.1,
				InitialSize: 0.1,
				Alpha:       2,
				Beta:        0.75,
				Gamma:       0.9,
				Switch:      0.9,
			}
		},
	})
}

// mcl draws examples by their loss and by how central their features are, and trades the second for
// the first from episode to episode (Zhou and Bilmes, ICLR 2018).
type mcl struct {
	Episode     int     `param:"schedule_epoch,schedule_epochs" range:"[1,)" scale:"epochs" help:"epochs in an episode"`
	Warm        int     `param:"warm_epoch,warm_epochs" range:"[0,)" scale:"epochs" help:"first epochs, on all examples"`
	Lambda      float64 `param:"lam" range:"[0,1e6]" help:"first weight of centrality against loss"`
	MinLambda   float64 `param:"minlam" range:"[0,1e6]" help:"least weight of centrality"`
	Decay       float64 `param:"gamma" range:"[0,1]" help:"share of lam that each episode takes away"`
	InitialSize float64 `param:"initial_size" range:"[0,1]" help:"share of the examples drawn in the first episode"`
	Alpha       float64 `param:"fe_alpha" range:"(0,)" help:"α of the features' warp"`
	Beta        float64 `param:"fe_beta" range:"(0,1)" help:"β of the features' warp"`
	Gamma       float64 `param:"fe_gamma" range:"(0,)" help:"γ of the features' warp"`
	Switch      float64 `param:"fe_lambda" range:"[0,1]" help:"below 1 turns centrality on"`

	begun      int       // episodes whose extra pass has begun
	centrality []float64 // of the current episode

	// A frozen net gives each episode the same features.
	lastFeatures   uint64    `state:"-"` // their hash
	lastCentrality []float64 `state:"-"`
}

func (m *mcl) spares(Need) bool { return m.Switch == 1 }

func (m *mcl) Select(run *train.Run) []int {
	episode := (run.Epoch() - 1) / m.Episode
	if m.begun == episode {
		m.begun++
		m.centrality = nil
		run.ExtraPass()
		return run.All()
	}
	if m.centrality == nil && m.Switch < 1 {
		features := run.Features()
		if hash := hashOf(features); hash != m.lastFeatures || m.lastCentrality == nil {
			m.lastFeatures, m.lastCentrality = hash, m.central(features)
		}
		m.centrality = m.lastCentrality
	}
	if run.Epoch() <= m.Warm {
		return run.All()
	}

	lambda := m.Lambda
	for range episode {
		lambda = max(lambda*(1-m.Decay), m.MinLambda)
	}
	// n·(ℓ/Σℓ + λ·c/Σc): the factor keeps the weights' floor from growing in effect with n.
	weights := run.LastLosses()
	toMeanOne(weights)
	for id, c := range m.centrality {
		weights[id] += lambda * c
	}
	episodes := max(run.Epochs()/m.Episode, 1)
	share := m.InitialSize + (1-m.InitialSize)*float64(episode)/float64(episodes)
	return draw(run, floor(run.Size(), share), func(id int) float64 { return logWeight(weights[id]) })
}

// hashOf is like FNV-1a, but takes a number at a time.
func hashOf(rows [][]float32) (hash uint64) {
	for _, row := range rows {
		for _, x := range row {
			hash = (hash ^ uint64(math.Float32bits(x))) * 0x100000001b3
		}
	}
	return hash
}

// central returns cᵢ = fᵢ·Σⱼfⱼ of the warped features, scaled to a mean of 1.
func (m *mcl) central(features [][]float32) []float64 {
	const least = 1e-10
	largest := make([]float64, len(features[0]))
	for _, f := range features {
		for j, x := range f {
			largest[j] = max(largest[j], float64(x), least)
		}
	}
	sum := make([]float64, len(features[0]))
	warp := m.warp()
	floors := make([]float32, len(largest)) // about half of all features are there
	for j, top := range largest {
		floors[j] = float32(top * warp(least/top))
	}
	for _, f := range features {
		for j, x := range f {
			if float64(x) <= least {
				f[j] = floors[j]
			} else {
				f[j] = float32(largest[j] * warp(float64(x)/largest[j]))
			}
			sum[j] += float64(f[j])
		}
	}
	centrality := make([]float64, len(features))
	for i, f := range features {
		for j, x := range f {
			centrality[i] += float64(x) * sum[j]
		}
	}
	toMeanOne(centrality)
	return centrality
}

// warp maps (0, 1] onto itself: (1 + (x^(1/log₂β) − 1)^α)^−γ.
func (m *mcl) warp() func(x float64) float64 {
	exponent := 1 / math.Log2(m.Beta)
	return func(x float64) float64 {
		odds := power(x, exponent) - 1
		return power(1+power(odds, m.Alpha), -m.Gamma)
	}
}

// power is math.Pow for x ≥ 0, in half the time.
func power(x, y float64) float64 {
	if y == 2 {
		return x * x
	}
	return math.Exp(y * math.Log(x))
}
