package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/train"
)

// A person's answers are read when a run is prepared, and are part of its identity. Simulated ones follow
// from that identity, and need a judge, so they are asked for only when it trains.

// prepareAnswers reads a person's, or checks that the truth can give them.
func (e *experiment) prepareAnswers() (err error) {
	if len(e.Config.Decisions) > 0 {
		subject := decisions.Subject{Source: e.Data.Source, CacheDir: e.env.Store.CacheDir}
		e.checked, err = e.ReadDecisions(e.split, subject, e.Config.Decisions...)
		if err == nil && e.checked.Answers == nil {
			e.env.Logf("the decisions change nothing: there are none but skips, and answers that only measure a run")
		}
	}
	if e.Config.Reviews == 0 {
		return err
	}
	switch known := len(e.askable()); {
	case known == 0:
		return usage.Errorf("--reviews has the truth answer, and that of %s is not known; give it as --truth FILE, "+
			`or answer yourself with "curbench review"`, e.Data.Source)
	case known < e.Config.Reviews:
		return usage.Errorf("--reviews asks about %d training examples, and only %d have a known true label",
			e.Config.Reviews, known)
	}
	return nil
}

// askable lists the places of the training examples whose truth is known.
func (e *experiment) askable() []int {
	isUnknown := func(i int) bool { return e.split.TrueLabel(e.split.Train[i]) == data.Unknown }
	return slices.DeleteFunc(data.Span(0, len(e.split.Train)), isUnknown)
}

// identifyAnswers counts the files by their content, and keeps where they lay.
func (e *experiment) identifyAnswers(r *store.Record) (err error) {
	if truth := r.DataOptions.Truth; truth != "" {
		r.DataOptions.Truth, err = filepath.Abs(truth)
	}
	switch {
	case e.Config.Reviews > 0 && e.Config.ReviewBy != setup.AtRandom:
		r.Hashes["questions"] = fmt.Sprint("revision ", judge.InquiryRevision)
	case e.Config.Reviews == 0 && e.checked.Answers != nil:
		r.Reviews = len(e.checked.Answers)
		r.ReviewBy = setup.ByPerson
	}
	return err
}

// askTheTruth gives the split its simulated answers. All methods share the questions.
func (e *experiment) askTheTruth(ctx context.Context) (err error) {
	if e.Config.Reviews == 0 || e.checked.Answers != nil {
		return nil
	}
	var asked []int
	if e.Config.ReviewBy == setup.AtRandom {
		asked, err = e.chooseQuestions(ctx)
	} else {
		asked, err = e.storedQuestions(ctx)
	}
	if err != nil {
		return fmt.Errorf("choosing the questions: %w", err)
	}
	answers := data.Answers{}
	for _, i := range asked {
		row := e.split.Train[i]
		answers[row] = e.split.TrueLabel(row)
	}
	e.checked, err = task.Check(e.split, answers, nil)
	return err
}

func (e *experiment) storedQuestions(ctx context.Context) (asked []int, err error) {
	record, err := e.judge.identify(ctx, blend)
	if err != nil {
		return nil, err
	}
	record.Method = "questions"
	record.MethodRevision = judge.InquiryRevision
	record.Reviews, record.ReviewBy = e.Config.Reviews, e.Config.ReviewBy
	read := func(folder store.Folder) (*train.Findings, error) {
		file, err := folder.OpenFindings()
		if err == nil {
			err = json.Unmarshal([]byte(file.Metadata["places"]), &asked)
		}
		return nil, err
	}
	_, err = store.FindOnce(ctx, e.env, record, read, func(folder store.Folder) error {
		chosen, err := e.chooseQuestions(ctx)
		if err != nil {
			return err
		}
		places, _ := json.Marshal(chosen) // they are numbers
		return folder.SealFindings(&weights.File{Metadata: map[string]string{"places": string(places)}})
	})
	return asked, err
}

// chooseQuestions returns places in the training split.
func (e *experiment) chooseQuestions(ctx context.Context) ([]int, error) {
	split, n := e.split, e.Config.Reviews
	places := e.askable()
	var ids []string
	var labels []int
	for _, i := range places {
		ids = append(ids, e.Dataset.RowID(split.Train[i]))
		labels = append(labels, split.TrainLabels[i])
	}
	asker := judge.NewAsker(ids, labels, e.Config.Seed)
	order := make([]int, len(places))
	for k, j := range asker.Order {
		order[k] = places[j]
	}

	switch e.Config.ReviewBy {
	case setup.AtRandom:
		return order[:n], nil
	case setup.ByDoubt:
		findings, err := e.judge.Scores(ctx, blend, split.Train, split.TrainLabels)
		if err != nil {
			return nil, err
		}
		doubts := judge.Weigh(findings.Last, split.TrainLabels).Labels
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(doubts[b].Doubt, doubts[a].Doubt) })
		return order[:n], nil
	}
	if err := e.judge.inquire(ctx, split.Train, split.TrainLabels); err != nil {
		return nil, err
	}
	e.env.Logf("choosing %d questions for the truth to answer", n)
	return e.judge.inquiry.Simulate(ctx, asker, places, n, func(i int) int { return split.TrueLabel(split.Train[i]) })
}
