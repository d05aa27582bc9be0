package task

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/decisions"
)

// readTruth lays a file's true labels over those that the dataset may have.
func readTruth(subject decisions.Subject, path string) error {
	d := subject.Dataset
	reader := subject.NewReader(d.Labels)
	if err := reader.ReadTruth(path); err != nil {
		return err
	}
	maps.DeleteFunc(reader.Answers, func(_, class int) bool { return class < 0 })
	if len(reader.Answers) == 0 {
		return fmt.Errorf("%s has no true label", path)
	}
	truth := make([]int, len(d.Labels))
	for row := range truth {
		class, known := reader.Answers[row]
		switch {
		case known:
			truth[row] = class
		case d.Truth != nil:
			truth[row] = d.Truth[row]
		default:
			truth[row] = data.Unknown
		}
	}
	d.Truth = truth
	return nil
}

// Checked is the answers that a split was given.
type Checked struct {
	// Answers is by row, and has no skip.
	Answers data.Answers

	bulk   map[int]bool // the rows of those that were given to many examples at once
	labels []int        // by row, as they were before
}

// ReadDecisions gives a split a person's answers, and adds them to the LabelsHash. The subject needs no Dataset.
func (t *Task) ReadDecisions(split *data.Split, subject decisions.Subject, paths ...string) (Checked, error) {
	subject.Dataset = t.Dataset
	reader := subject.NewReader(split.Labels())
	if err := reader.Read(paths...); err != nil {
		return Checked{}, err
	}
	maps.DeleteFunc(reader.Answers, func(row, class int) bool {
		// Suggestions that were accepted unseen would flatter any model that thinks as the judge does.
		_, isScored := slices.BinarySearch(split.Test, row)
		return class == data.Skipped || class >= 0 && isScored && reader.Bulk[row]
	})
	if len(reader.Answers) == 0 {
		return Checked{}, nil
	}
	maps.DeleteFunc(reader.Bulk, func(row int, _ bool) bool {
		_, counts := reader.Answers[row]
		return !counts
	})
	t.LabelsHash = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, t.LabelsHash, reader.Answers, reader.Bulk)))
	return Check(split, reader.Answers, reader.Bulk)
}

// Check gives a split some answers, by row.
func Check(split *data.Split, answers data.Answers, bulk map[int]bool) (Checked, error) {
	checked := Checked{Answers: answers, bulk: bulk, labels: split.Labels()}
	return checked, split.Answer(answers, bulk)
}

// Write writes a file of decisions.
func (c Checked) Write(w io.Writer, d *data.Dataset) error {
	return decisions.Write(w, d, c.labels, c.Answers, c.bulk)
}
