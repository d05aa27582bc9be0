package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/maths/random"
)

// Split is a dataset as one seed and setting present it.
type Split struct {
	// Dataset has the labels that scores are taken on: the true ones, as far as they are known.
	Dataset *Dataset
	// Train, Valid and Test list rows in ascending order. Test may be empty.
	Train, Valid, Test []int
	// TrainLabels holds the label to train on for each element of Train. The true ones are the dataset's.
	TrainLabels []int
	// Noise is the setting's rate of noise.
	Noise float64
	// Answers has the true classes that were paid for, by their places in Train. They are in TrainLabels too, and
	// GivenLabels is that without them. Both are nil until Answer is called.
	Answers     Answers
	GivenLabels []int

	noisy      bool        // the setting has changed labels
	given      []int       // the dataset's own labels, by row
	noisyValid map[int]int // labels by row
}

// Sizes returns the sizes of the splits in the standard setting. Where groups are kept together, a
// seed's splits may miss them by a few examples.
func (d *Dataset) Sizes() Sizes {
	n := len(d.kept(d.Train))
	switch {
	case d.Valid != nil:
		return Sizes{n, len(d.kept(d.Valid)), len(d.Test)}
	case d.Test != nil:
		return Sizes{n * 9 / 10, n - n*9/10, len(d.Test)}
	}
	return Sizes{n * 8 / 10, n*9/10 - n*8/10, n - n*9/10}
}

// Split divides the dataset and applies the setting to the training split. The division depends on the
// seed alone, so all settings of one seed share their validation and test sets.
func (d *Dataset) Split(setting Setting, seed int64) (*Split, error) {
	setting, err := setting.Check()
	if err != nil {
		return nil, err
	}
	if err := d.checkKept(); err != nil {
		return nil, err
	}
	key, sizes := random.Seed(seed), d.Sizes()
	if sizes.Train == 0 || sizes.Valid == 0 {
		return nil, fmt.Errorf("too few examples: %d to train on and %d to validate on", sizes.Train, sizes.Valid)
	}
	s := &Split{Dataset: d, Train: d.kept(d.Train), Valid: d.kept(d.Valid), Test: slices.Clone(d.Test)}
	if d.Valid == nil {
		all := s.Train
		rows := shuffled(all, key.For("split"))
		if d.Status == Own {
			d.stratify(rows, sizes.Train)
		}
		s.Train, s.Valid = rows[:sizes.Train], rows[sizes.Train:][:sizes.Valid]
		if d.Test == nil {
			s.Test = rows[sizes.Train+sizes.Valid:]
		}
		if groups.Among(d.Groups, all) {
			if err := s.regroup(all, key.For("copies")); err != nil {
				return nil, err
			}
		}
	}
	if err := s.dropStrays(); err != nil {
		return nil, err
	}
	if setting.Imbalance > 1 {
		s.Train = d.longTail(shuffled(s.Train, key.For("imbalance")), setting.Imbalance)
	}
	slices.Sort(s.Train)
	slices.Sort(s.Valid)
	slices.Sort(s.Test)

	s.Noise = setting.Noise
	s.TrainLabels = d.LabelsOf(s.Train)
	if s.noisy = setting.Noisy(); s.noisy {
		if err := s.corrupt(setting, key.For("noise")); err != nil {
			return nil, err
		}
	}
	s.reveal()
	return s, nil
}

// ValidLabels returns the labels that an epoch is picked by, for each element of Valid. They are those
// of the files, unless the setting makes them noisy or an answer corrects them.
func (s *Split) ValidLabels() []int {
	labels := s.Dataset.LabelsOf(s.Valid)
	for i, row := range s.Valid {
		if label, ok := s.noisyValid[row]; ok {
			labels[i] = label
		}
	}
	return labels
}

// LabelsOf returns the Labels of some rows.
func (d *Dataset) LabelsOf(rows []int) []int {
	labels := make([]int, len(rows))
	for i, row := range rows {
		labels[i] = d.Labels[row]
	}
	return labels
}

func shuffled(rows []int, key random.Key) []int {
	rows = slices.Clone(rows)
	key.Rand().Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows
}

// stratify reorders shuffled rows so that each class has its share of the first train of them, and of
// each half of the rest.
func (d *Dataset) stratify(rows []int, train int) {
	sizes, places := make([]float64, len(d.Classes)), make([]float64, len(d.Labels))
	for _, row := range rows {
		places[row] = sizes[d.Labels[row]] + 0.5
		sizes[d.Labels[row]]++
	}
	for _, row := range rows {
		places[row] /= sizes[d.Labels[row]]
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(places[a], places[b]) })
	rest := rows[train:]
	slices.SortStableFunc(rest, func(a, b int) int { return d.Labels[a] - d.Labels[b] })
	var halves [2][]int
	for i, row := range rest {
		halves[i%2] = append(halves[i%2], row)
	}
	copy(rest, append(halves[1], halves[0]...))
}

// longTail keeps the first n₀·ratio^(−c/(C−1)) rows of the class of rank c.
func (d *Dataset) longTail(train []int, ratio float64) (kept []int) {
	before, ranked := d.classSizes(d.Train), Span(0, len(d.Classes))
	slices.SortStableFunc(ranked, func(a, b int) int { return before[b] - before[a] })
	room := d.classSizes(train)
	largest := float64(room[ranked[0]])
	for rank, class := range ranked {
		room[class] = max(1, int(math.Round(largest*math.Pow(ratio, -float64(rank)/float64(len(ranked)-1)))))
	}
	for _, row := range train {
		room[d.Labels[row]]--
		if room[d.Labels[row]] >= 0 {
			kept = append(kept, row)
		}
	}
	return kept
}
