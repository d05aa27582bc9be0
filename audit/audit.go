// Package audit finds the labels of a dataset that may be wrong, and its copies, and writes a corrected
// copy of the user's files.
//
//	subject.go    the examples of every split, with the labels that are audited
//	result.go     what an audit returns; summary.go puts it into words
//	copies.go     copies and near-copies; sketch.go gives the numbers that those are compared by
//	judges.go     the features that the judge reads
//	page.go       the HTML page
//	cleaned.go    the corrected copy; decisions.go reads the decisions that the page saves
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/engine/device"
)

// Files says what an audit writes. Either path may be empty.
type Files struct {
	// Page is an HTML file on which the user reviews the examples.
	Page string
	// Cleaned is a copy of the data in which each flagged example has its suggested label. Nothing may be
	// at that path yet.
	Cleaned string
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
	s, err := read(ctx, config, options)
	if err != nil {
		return nil, err
	}
	if files.Cleaned != "" {
		if err := s.checkCleaned(files.Cleaned); err != nil {
			return nil, err
		}
	}
	result, err := s.examine(ctx)
	if err != nil {
		return nil, err
	}
	if files.Page != "" {
		if err := s.writePage(ctx, files.Page, result); err != nil {
			return result, err
		}
	}
	if files.Cleaned != "" {
		if result.Cleaned, err = s.writeCleaned(ctx, files.Cleaned, result.changes()); err != nil {
			return result, err
		}
		result.Warnings = append(result.Warnings, result.heldOutWarning()...)
	}
	return result, nil
}

func (s *subject) examine(ctx context.Context) (*Result, error) {
	twins, err := s.findCopies(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Data:     s.Data.String(),
		Net:      s.Net.Name,
		Copies:   s.groups(twins),
		Warnings: slices.Concat([]string{}, s.dataset.Warnings),
	}
	found, err := s.judge(ctx, twins, result)
	if err != nil {
		return nil, err
	}
	result.Agreement = found.Agreement.Share
	result.Chance = found.Agreement.Chance
	result.Weak = found.Weakness != ""
	result.Wrong = found.Wrong
	result.WrongRange = found.WrongRange
	result.Confusions = s.confusions(found.Labels)
	if result.Weak {
		result.Warnings = append(result.Warnings, found.Weakness+"; "+s.remedy())
	}
	if spared := found.Spared; spared != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the judge recognises hardly any example of %d of "+
			"the classes, first %.40q, so none of those is flagged; such a class is too rare or too hard for it, "+
			"or is another under a second name", len(spared), s.dataset.Classes[spared[0]]))
	}
	for i, v := range found.Labels {
		result.Examples = append(result.Examples, s.example(i, v, twins.original[i]))
		if v.Flagged {
			result.Flagged++
		}
	}
	slices.SortStableFunc(result.Examples, func(a, b Example) int { return cmp.Compare(b.Doubt, a.Doubt) })
	return result, nil
}
