// Package audit finds the labels of a dataset that may be wrong, and its copies, and writes a corrected
// copy of the user's files.
//
//	result.go     what an audit returns; summary.go puts it into words
//	copies.go     the groups of copies and near-copies
//	judges.go     the judge's doubts
//	page.go       the HTML page
//	cleaned.go    the corrected copy
//	edits.go      what a person changed in the audit's own CSV
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/subject"
)

// Files says what an audit writes. Either path may be empty.
type Files struct {
	// Page is an HTML file that shows the doubtful examples and the copies.
	Page string
	// Cleaned is a copy of the data in which each flagged training example has its suggested label. Nothing
	// may be at that path yet. No person has checked those labels, so it takes AcceptSuggestions.
	Cleaned           string
	AcceptSuggestions bool
	// Decisions are files as for Clean, which tell how many labels are wrong, and overrule the suggestions.
	Decisions []string
}

// Run audits every labelled example of a config's data. Of the config it takes the data, its setting,
// the seed, and the net, whose frozen features the judge reads if it is pretrained. No net is trained.
//
// If only the writing of a file fails, it returns the result beside the error.
func Run(ctx context.Context, config curbench.Config, files Files, options curbench.Options) (_ *Result, err error) {
	defer device.Recover(&err)
	if err := checkPage(files.Page); err != nil {
		return nil, err
	}
	switch {
	case files.Cleaned != "" && !files.AcceptSuggestions:
		return nil, usage.Errorf("a label that looks wrong may be right, so --cleaned needs a person's " +
			"--decisions, as \"curbench review\" writes them; --accept-suggestions takes the judge's word")
	case files.Cleaned == "" && files.AcceptSuggestions:
		return nil, usage.Errorf("--accept-suggestions corrects a copy of the data; say where with --cleaned PATH")
	}
	s, err := read(ctx, config, options)
	if err != nil {
		return nil, err
	}
	if files.Cleaned != "" {
		if err := s.checkCleaned(files.Cleaned); err != nil {
			return nil, err
		}
	}
	answers, err := s.readDecisions(ctx, files.Decisions)
	if err != nil {
		return nil, err
	}
	result, err := s.examine(ctx, files.AcceptSuggestions)
	if err != nil {
		return nil, err
	}
	result.wrong = s.wrong(answers)
	result.Wrong, result.WrongRange = result.wrong.Value, result.wrong.Range
	if files.Page != "" {
		review := setup.CommandLine(options, "review", setup.SubjectArguments(config)...)
		if err := s.writePage(ctx, files.Page, result, review); err != nil {
			return result, err
		}
	}
	if files.Cleaned != "" {
		return result, s.accept(ctx, files.Cleaned, answers, result)
	}
	return result, nil
}

// audited is the data with the steps of an audit.
type audited struct{ *subject.Subject }

func read(ctx context.Context, config curbench.Config, options curbench.Options) (audited, error) {
	s, err := subject.Read(ctx, config, options)
	return audited{s}, err
}

// examine with apart judges the training labels by the training split alone, so that no held-out label can
// reach a corrected one.
func (s audited) examine(ctx context.Context, apart bool) (*Result, error) {
	twins, err := s.FindCopies(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Data:     s.Data.String(),
		Net:      s.Net.Name,
		Copies:   s.groups(twins),
		Warnings: slices.Concat([]string{}, s.Dataset.Warnings),
	}
	if result.version, err = s.DecidedOn().RememberVersion(); err != nil {
		return nil, err
	}
	found, err := s.judge(ctx, twins, result, apart)
	if err != nil {
		return nil, err
	}
	result.Agreement = found.Agreement.Share
	result.Chance = found.Agreement.Chance
	result.Weak = found.Weakness != ""
	result.Confusions = s.confusions(found.Labels)
	if result.Weak {
		result.Warnings = append(result.Warnings, found.Weakness+"; "+s.Remedy())
	}
	if spared := found.Spared; spared != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the judge recognises hardly any example of %d of "+
			"the classes, first %.40q, so none of those is flagged; such a class is too rare or too hard for it, "+
			"or is another under a second name", len(spared), s.Dataset.Classes[spared[0]]))
	}
	for i, v := range found.Labels {
		result.Examples = append(result.Examples, s.example(i, v, twins.Original[i]))
		if v.Flagged {
			result.Flagged++
		}
	}
	slices.SortStableFunc(result.Examples, func(a, b Example) int { return cmp.Compare(b.Doubt, a.Doubt) })
	return result, nil
}
