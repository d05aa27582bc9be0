package compare

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
)

// HeldOut is what a comparison needs of a run's predictions on a user's own data. It is small enough
// for a cell in a file of scores. A run without predictions has the zero value.
type HeldOut struct {
	// Set is the same for runs that were scored on the same examples.
	Set string `json:"set"`
	// Size counts those examples, and Trained the ones that the run trained on.
	Size    int `json:"size"`
	Trained int `json:"trained"`
	// Largest is the score of always naming the largest class.
	Largest float64 `json:"largest"`
	// Step is about the most that one example, with its group, moves the score.
	Step float64 `json:"step"`
	// Shifts holds how far the score moves when each block of the examples is left out, in shiftUnits.
	Shifts []int `json:"shifts"`
}

// Files of scores hold Shifts, so neither these nor the way that blocks are dealt may change.
const (
	mostBlocks = 50
	shiftUnit  = 1e-7
)

// Known reports whether the run had predictions. It takes nil.
func (h *HeldOut) Known() bool { return h != nil && h.Size > 0 }

// Sound reports whether values that were read from a file could be a run's.
func (h *HeldOut) Sound() bool {
	return h.Size > 0 && h.Trained > 0 && h.Step > 0 && h.Step <= 1 && len(h.Shifts) > 0
}

// ReadHeldOut returns nil unless the run is on own data. With an error, which is fs.ErrNotExist if the
// run kept no predictions, it returns the zero value.
func ReadHeldOut(folder *store.Opened, result *store.Result) (*HeldOut, error) {
	if result.DataStatus != data.Own {
		return nil, nil
	}
	answers, err := folder.HeldOut()
	if err != nil {
		return &HeldOut{}, err
	}
	ranks := result.Metric == metric.ROCAUC || result.Metric == metric.AveragePrecision
	if !slices.Contains(metric.All(), result.Metric) || ranks && answers.LogOdds == nil {
		return &HeldOut{}, folder.Damaged(store.Predictions, "it does not suit the run's metric")
	}
	return sumUp(result.Metric, answers, result.TrainSize), nil
}

// sumUp is a jackknife that leaves out blocks of whole groups. It serves any metric, in time that is
// in proportion to the examples. Runs on the same examples get the same blocks, which pairs them.
func sumUp(m metric.Metric, answers store.HeldOut, trained int) *HeldOut {
	groups := slices.Compact(slices.Sorted(slices.Values(answers.Groups)))
	h := &HeldOut{
		Set:     fingerprint(answers.Rows),
		Size:    len(answers.Rows),
		Trained: trained,
		Step:    step(m, answers.Sample, len(groups)),
	}
	if largest, _ := m.Scorer(answers.NamingLargest())(nil); !math.IsNaN(largest) {
		h.Largest = largest
	}

	scorer := m.Scorer(answers.Sample)
	whole, _ := scorer(nil)
	weights := slices.Repeat([]float64{1}, h.Size)
	for _, block := range deal(answers.Groups, groups) {
		for _, i := range block {
			weights[i] = 0
		}
		without, _ := scorer(weights)
		for _, i := range block {
			weights[i] = 1
		}
		shift := without - whole
		if math.IsNaN(shift) { // the block held all of a class, so the score hangs on it
			shift = 0
			h.Step = 1
		}
		h.Shifts = append(h.Shifts, int(math.Round(shift/shiftUnit)))
	}
	return h
}

// deal returns the places of each block's examples. The groups are shuffled first, since a file's
// order often follows its labels.
func deal(groupOf, groups []int) [][]int {
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(groups))
	blocks := make([][]int, min(len(groups), mostBlocks))
	for i, group := range groupOf {
		place, _ := slices.BinarySearch(groups, group)
		block := order[place] % len(blocks)
		blocks[block] = append(blocks[block], i)
	}
	return blocks
}

func fingerprint(rows []int) string {
	hash := fnv.New64a()
	for _, row := range rows {
		_, _ = hash.Write([]byte{byte(row), byte(row >> 8), byte(row >> 16), byte(row >> 24)})
	}
	return fmt.Sprintf("%x", hash.Sum64())
}

// step is a group's share of the examples or, where classes count alike, a rare example's share.
func step(m metric.Metric, s metric.Sample, groups int) float64 {
	most := 1 / float64(groups)
	if m == metric.Accuracy || m == metric.Spearman {
		return most
	}
	sizes := make([]int, s.Classes)
	for _, label := range s.Labels {
		if m.IsBinary() && label != 1 {
			label = 0
		}
		sizes[label]++
	}
	sizes = slices.DeleteFunc(sizes, func(size int) bool { return size == 0 })
	return max(most, 1/float64(len(sizes)*slices.Min(sizes)))
}
