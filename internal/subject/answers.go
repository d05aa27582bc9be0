package subject

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/maths/survey"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// DecidedOn returns the data as a file of decisions knows it.
func (s *Subject) DecidedOn() decisions.Subject {
	return decisions.Subject{Source: s.Data.Source, Dataset: s.Dataset, CacheDir: s.Env.Store.CacheDir}
}

// NewReader returns one for decisions on the Labels.
func (s *Subject) NewReader() *decisions.Reader {
	labels := slices.Clone(s.Dataset.Labels)
	for i, row := range s.Rows {
		labels[row] = s.Labels[i]
	}
	return s.DecidedOn().NewReader(labels)
}

// Asked returns the examples that a review asks about: all that a run may train or validate on, with any seed.
func (s *Subject) Asked() *Subject {
	return s.Only(func(i int) bool {
		isCut := s.Splits[i] == userfiles.Test && s.Dataset.Test == nil
		return isCut || s.Splits[i] == userfiles.Train || s.Splits[i] == userfiles.Valid
	})
}

// NewAsker returns one whose random order depends on the seed and the ids alone.
func (s *Subject) NewAsker() *judge.Asker {
	ids := make([]string, len(s.Rows))
	for i := range ids {
		ids[i] = s.ID(i)
	}
	return judge.NewAsker(ids, s.Labels, s.Config.Seed)
}

// Answer is a decision on one example.
type Answer struct {
	// Class may be data.Dropped or data.Skipped.
	Class int
	// Purpose is that of a file of decisions.
	Purpose string
}

// Counts reports whether the answer may stand in a random sample. One that was given in bulk says nothing of
// its label, but a dropped example has left the data, however that came about.
func (a Answer) Counts() bool { return a.Purpose != decisions.InBulk || a.Class == data.Dropped }

// AnswersOf returns all that a reader has read, by the dataset's rows.
func AnswersOf(r *decisions.Reader) map[int]Answer {
	answers := map[int]Answer{}
	for row, class := range r.Answers {
		answer := Answer{Class: class}
		if r.Bulk[row] {
			answer.Purpose = decisions.InBulk
		}
		answers[row] = answer
	}
	for row, class := range r.Measured {
		answers[row] = Answer{class, decisions.ToMeasure}
	}
	return answers
}

// Wrong is an estimate of the share of wrong labels.
type Wrong struct {
	survey.Estimate
	// Sample of so many Examples have told it.
	Sample, Examples int
}

// String needs a Value.
func (w Wrong) String() string {
	return fmt.Sprintf("By a random sample of %d, %.1f%% of the %d labels under review are wrong "+
		"(95%% interval %.1f%% to %.1f%%).", w.Sample, 100**w.Value, w.Examples, 100*w.Range[0], 100*w.Range[1])
}

// Wrong estimates the share of wrong labels among the examples that are not dropped. It takes the answers that
// count, by their places, and an Asker's Sample of them.
func (s *Subject) Wrong(answers data.Answers, sample []int) Wrong {
	all := survey.Stratum{Size: len(s.Rows)}
	wrong, right := 0, 0
	for i, class := range answers {
		switch class {
		case data.Skipped:
		case data.Dropped:
			all.Size--
		case s.Labels[i]:
			right++
		default:
			wrong++
		}
	}
	for _, i := range sample {
		switch answers[i] {
		case data.Dropped:
		case data.Skipped:
			all.Unknown++
		case s.Labels[i]:
			all.Add(0)
		default:
			all.Add(1)
		}
	}
	size := float64(all.Size)
	estimate := survey.Mean(all).Within(float64(wrong)/size, float64(all.Size-right)/size)
	return Wrong{estimate, all.Known + all.Unknown, all.Size}
}
