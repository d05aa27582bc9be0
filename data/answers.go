package data

import (
	"errors"
	"maps"
	"slices"
)

// Answers is what a person said of some examples: the true class of each, or else Dropped or Skipped.
type Answers map[int]int

// The answers that name no class.
const (
	// Dropped says that the example should be left out.
	Dropped = -1
	// Skipped says that the person could not tell.
	Skipped = -2
)

// Unknown stands in a Dataset's Truth for a label that nobody has checked.
const Unknown = Skipped

// Labels returns each row's label as a person would be shown it: with the setting's noise, and without
// any answer. Call it before Answer.
func (s *Split) Labels() []int {
	labels := slices.Clone(s.given)
	for i, row := range s.Train {
		labels[row] = s.TrainLabels[i]
	}
	for row, label := range s.noisyValid {
		labels[row] = label
	}
	return labels
}

// TrueLabel returns Unknown for a row of the user's own data, unless its Truth or made-up noise tells.
func (s *Split) TrueLabel(row int) int {
	d := s.Dataset
	if d.Truth == nil && (s.noisy || d.Status != Own) {
		return d.Labels[row]
	}
	if d.Truth == nil {
		return Unknown
	}
	return d.Truth[row]
}

// reveal gives the split a dataset with the true labels, for its scores. Training and validation keep those
// that were given.
func (s *Split) reveal() {
	s.given = s.Dataset.Labels
	if s.Dataset.Truth == nil {
		return
	}
	s.relabel(maps.Collect(slices.All(s.Dataset.Truth)))
}

// relabel changes the labels that scores are taken on, in a dataset of the split's own.
func (s *Split) relabel(answers Answers) {
	validLabels := s.ValidLabels()
	s.noisyValid = map[int]int{}
	for i, row := range s.Valid {
		s.noisyValid[row] = validLabels[i]
	}
	s.Dataset = new(*s.Dataset)
	s.Dataset.Labels = slices.Clone(s.Dataset.Labels)
	for row, class := range answers {
		if class >= 0 {
			s.Dataset.Labels[row] = class
		}
	}
}

// Answer puts answers, by row, in the place of the labels of every split, and leaves out what they drop. The
// splits were cut without them, so one seed has the same test set however many there are. The rows that
// nobody has seen, since they were decided in bulk, get their labels and do not count as Answers. Call it once.
func (s *Split) Answer(answers Answers, unseen map[int]bool) error {
	given := s.Labels()
	scored := maps.Clone(answers)
	maps.DeleteFunc(scored, func(row, _ int) bool { return s.TrueLabel(row) != Unknown })
	s.relabel(scored)

	kept := func(rows []int) []int {
		return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return answers[row] == Dropped })
	}
	hadValid, hadTest := len(s.Valid) > 0, len(s.Test) > 0
	s.Train, s.Valid, s.Test = kept(s.Train), kept(s.Valid), kept(s.Test)
	if len(s.Train) == 0 || hadValid && len(s.Valid) == 0 || hadTest && len(s.Test) == 0 {
		return errors.New("the decisions drop every example of a split")
	}
	s.Dataset.More = maps.Clone(s.Dataset.More)
	for name, rows := range s.Dataset.More {
		s.Dataset.More[name] = kept(rows)
	}

	s.TrainLabels, s.GivenLabels, s.Answers = nil, nil, Answers{}
	for i, row := range s.Train {
		label := given[row]
		switch class, ok := answers[row]; {
		case !ok || class < 0:
		case unseen[row]:
			label, given[row] = class, class
		default:
			label = class
			s.Answers[i] = class
		}
		s.GivenLabels = append(s.GivenLabels, given[row])
		s.TrainLabels = append(s.TrainLabels, label)
	}
	for _, row := range s.Valid {
		if class, ok := answers[row]; ok && class >= 0 {
			s.noisyValid[row] = class
		}
	}
	return nil
}

// HasTrueTest reports whether the data's Truth gives every test label.
func (s *Split) HasTrueTest() bool {
	isUnknown := func(row int) bool { return s.Dataset.Truth[row] == Unknown }
	return s.Dataset.Truth != nil && len(s.Test) > 0 && !slices.ContainsFunc(s.Test, isUnknown)
}

// Corrections counts the Answers that differ from the labels as given.
func (s *Split) Corrections() (n int) {
	for i, class := range s.Answers {
		if class != s.GivenLabels[i] {
			n++
		}
	}
	return n
}

// TestErrs reports whether the answers have found real mistakes, and the test set was cut from the same labels.
// Its scores then reward a net that repeats the mistakes.
func (s *Split) TestErrs() bool {
	return !s.noisy && s.Corrections() > 0 && s.Dataset.Test == nil && !s.HasTrueTest()
}
