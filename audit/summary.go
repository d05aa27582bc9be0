package audit

import (
	"fmt"
	"strings"

	"github.com/curbench-go/curbench/internal/message/quantity"
)

// Summary gives the findings in a few sentences. It leaves the Warnings out.
func (r *Result) Summary() []string {
	wrong := "Mistakes that follow a pattern look right, so only a person who checks a random sample can tell " +
		"how many are wrong."
	if r.Wrong != nil {
		wrong = r.wrong.String()
	}
	sentences := []string{
		fmt.Sprintf("%d of the %d labels look wrong, and are flagged. %s", r.Flagged, len(r.Examples), wrong),
		fmt.Sprintf("The judge agrees with %s of the labels, where chance would give %s. It read %s.",
			percent(r.Agreement), percent(r.Chance), strings.Join(r.Features, ", and ")),
	}
	if len(r.Confusions) > 0 {
		sentences = append(sentences, r.mostConfused())
	}
	return append(sentences, r.copiesFound())
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func (r *Result) mostConfused() string {
	var pairs []string
	for _, c := range r.Confusions[:min(len(r.Confusions), 3)] {
		pairs = append(pairs, fmt.Sprintf("%.40q for %.40q (%d)", c.Label, c.Suggested, c.Count))
	}
	return "Most often flagged: the label " + strings.Join(pairs, ", ") + "."
}

func (r *Result) copiesFound() string {
	if len(r.Copies) == 0 {
		return "No copies were found."
	}
	differ, across := 0, 0
	for _, group := range r.Copies {
		if group.LabelsDiffer {
			differ++
		}
		if group.AcrossSplits {
			across++
		}
	}
	return fmt.Sprintf("Copies and near-copies: %s, %d with different labels and %d across splits.",
		quantity.Count(len(r.Copies), "group"), differ, across)
}

func (c *Cleaned) String() string {
	return fmt.Sprintf("wrote %s, with %s relabelled and %d dropped",
		c.Path, quantity.Count(c.Relabelled, "example"), c.Dropped)
}
