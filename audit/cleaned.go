package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/subject"
)

// Cleaned is a corrected copy of the data.
type Cleaned struct {
	Path       string `json:"path"`
	Relabelled int    `json:"relabelled"`
	Dropped    int    `json:"dropped"`
	// Clean also gives these, as a Result has them.
	Wrong      *float64    `json:"-"`
	WrongRange *[2]float64 `json:"-"`
	// Measured counts the answers that were left out, since they are for scoring a run.
	Measured int `json:"-"`
}

// Clean writes a corrected copy of a config's data at a path where nothing is yet. decisions, and any more,
// are CSV files that a review wrote, or that WriteCSV wrote and a person edited.
func Clean(
	ctx context.Context, config curbench.Config, decisions, path string, options curbench.Options, more ...string,
) (_ *Cleaned, err error) {
	defer device.Recover(&err)
	s, err := read(ctx, config, options)
	if err != nil {
		return nil, err
	}
	if err := s.checkCleaned(path); err != nil {
		return nil, err
	}
	answers, err := s.readDecisions(ctx, append([]string{decisions}, more...))
	if err != nil {
		return nil, err
	}
	cleaned, err := s.writeCleaned(ctx, path, s.changesOf(answers))
	if err != nil {
		return nil, err
	}
	wrong := s.wrong(answers)
	cleaned.Wrong, cleaned.WrongRange, cleaned.Measured = wrong.Value, wrong.Range, len(answers.Measured)
	return cleaned, nil
}

func (s audited) readDecisions(ctx context.Context, paths []string) (*decisions.Reader, error) {
	r := s.NewReader()
	r.Flags = func(f *decisions.File) error { return s.readFlags(ctx, r, f) }
	return r, r.Read(paths...)
}

// wrong is what a review with the same seed makes of the answers.
func (s audited) wrong(answers *decisions.Reader) subject.Wrong {
	asked := s.Asked()
	places, counted := asked.Places(), data.Answers{}
	for row, answer := range subject.AnswersOf(answers) {
		if places[row] >= 0 && answer.Counts() {
			counted[places[row]] = answer.Class
		}
	}
	return asked.Wrong(counted, asked.NewAsker().Sample(counted))
}

// changesOf includes the answers that keep their class.
func (s audited) changesOf(answers *decisions.Reader) relabel.Changes {
	decided := relabel.Changes{}
	for row, answer := range answers.Answers {
		switch answer {
		case data.Skipped:
		case data.Dropped:
			decided[row] = relabel.Drop
		default:
			decided[row] = s.Dataset.Classes[answer]
		}
	}
	return decided
}

// accept writes a copy in which the flagged training examples have their suggested labels. Scores on
// held-out labels that a judge has changed would flatter any model that thinks alike.
func (s audited) accept(ctx context.Context, path string, answers *decisions.Reader, r *Result) (err error) {
	if r.Weak {
		return errors.New("the judge is too weak for its suggestions to be accepted, so no copy was written; " +
			`decide with "curbench review", and give your --decisions`)
	}
	decided := s.changesOf(answers)
	for _, e := range r.Examples {
		if _, byPerson := decided[e.row]; !byPerson && e.Flagged && e.Split == userfiles.Train {
			decided[e.row] = e.Suggested
		}
	}
	r.Cleaned, err = s.writeCleaned(ctx, path, decided)
	if err == nil && r.Cleaned.Relabelled > 0 && s.Dataset.Test == nil {
		r.Warnings = append(r.Warnings, "the data names no test set, so a run on the copy would cut one that has "+
			"suggested labels; score it with \"evaluate RUN PATH\", on examples that were not in this audit")
	}
	return err
}

// checkCleaned refuses, before any long work, a copy that cannot be written or would change the user's data.
func (s audited) checkCleaned(path string) error {
	source := s.Data.Source.Path()
	switch {
	case s.Dataset.Origin == nil:
		return usage.Errorf("--cleaned copies your own tables, folders of images and TUDatasets, and %s is "+
			"none of these", s.Data.Source)
	case s.Data.Setting != data.Setting{}:
		return usage.Errorf("--cleaned corrects the labels in your files, so it takes no noise or imbalance")
	case s.Dataset.Origin.Ending() != "" && !strings.EqualFold(filepath.Ext(path), s.Dataset.Origin.Ending()):
		return usage.Errorf("--cleaned keeps the format of %s, so its name must end in %s", source, s.Dataset.Origin.Ending())
	case s.Dataset.Origin.Ending() == "" && isFileName(path):
		return usage.Errorf("the copy of %s is a folder; give --cleaned a name without %s", s.Data.Source, filepath.Ext(path))
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return usage.Errorf("--cleaned replaces nothing, and %s exists; give another name", path)
	}
	_, err := s.CheckOutput("--cleaned", path)
	return err
}

func isFileName(path string) bool {
	return table.Known(path) || table.IsArrays(path) || strings.EqualFold(filepath.Ext(path), ".zip")
}

// writeCleaned works under a hidden name, so that a failure leaves no part of a dataset at the path.
func (s audited) writeCleaned(ctx context.Context, path string, changes relabel.Changes) (*Cleaned, error) {
	cleaned := &Cleaned{Path: path}
	maps.DeleteFunc(changes, func(row int, class string) bool { return class == s.classOf(row) })
	for _, class := range changes {
		if class == relabel.Drop {
			cleaned.Dropped++
		} else {
			cleaned.Relabelled++
		}
	}
	if cleaned.Dropped == len(s.Dataset.Labels) {
		return nil, errors.New("the decisions drop every example")
	}
	path = filepath.Clean(path)
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".cleaned-")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer os.RemoveAll(scratch)
	draft := filepath.Join(scratch, filepath.Base(path))
	if err := s.Dataset.Origin.Copy(ctx, draft, changes); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := s.checkCleaned(path); err != nil { // the audit may have taken long
		return nil, err
	}
	if err := os.Rename(draft, path); err != nil {
		return nil, err
	}
	return cleaned, nil
}

func (s audited) classOf(row int) string { return s.Dataset.Classes[s.Dataset.Labels[row]] }
