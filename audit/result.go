package audit

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/subject"
)

// Result is what an audit found. Shares are fractions of all its Examples.
type Result struct {
	Data string `json:"data"`
	Net  string `json:"net"`
	// Features names what the judge read.
	Features []string `json:"features"`
	// Agreement is the share of the labels that are the judge's first choice, and Chance what it would be
	// if they were shuffled.
	Agreement float64 `json:"agreement"`
	Chance    float64 `json:"chance"`
	// Weak says that the judge is too weak to trust. One of the Warnings says why.
	Weak bool `json:"weak"`
	// Wrong is the share of wrong labels, and WrongRange its 95% interval. The labels alone cannot tell
	// them, since a judge learns the mistakes that follow a pattern, so they are nil unless the Decisions hold
	// a review's random sample.
	Wrong      *float64    `json:"wrong"`
	WrongRange *[2]float64 `json:"wrong_range"`
	// Flagged counts the labels that look wrong.
	Flagged int `json:"flagged"`
	// Confusions has the largest first.
	Confusions []Confusion `json:"confusions"`
	// Copies has those first that differ in their labels or lie across splits.
	Copies []Copies `json:"copies"`
	// Cleaned is nil unless a corrected copy was written.
	Cleaned  *Cleaned `json:"cleaned,omitempty"`
	Warnings []string `json:"warnings"`
	// Examples has the most doubtful first.
	Examples []Example `json:"examples"`

	wrong   subject.Wrong
	version string // of the files, if the ids are row numbers
}

// Example is the verdict on one label.
type Example struct {
	ID    string `json:"id"`
	Split string `json:"split"`
	Label string `json:"label"`
	// Suggested is the judge's choice. It differs from the Label of each flagged example.
	Suggested string `json:"suggested"`
	// Doubt, from 0 to 1, ranks the labels by how wrong they look. It is no probability.
	Doubt   float64 `json:"doubt"`
	Flagged bool    `json:"flagged"`
	// CopyOf is the id of the first example of which this is a copy or a near-copy, or empty.
	CopyOf string `json:"copy_of"`
	// Text is the start of the example's text, if it has one.
	Text string `json:"text,omitempty"`
	// OriginalLabel is empty unless the setting adds noise. It is then the label without that.
	OriginalLabel string `json:"original_label,omitempty"`

	row int // of the dataset
}

// Confusion counts the flagged examples that have one label, and for which one other is suggested.
type Confusion struct {
	Label     string `json:"label"`
	Suggested string `json:"suggested"`
	Count     int    `json:"count"`
	// Share is their share of the examples with that label.
	Share float64 `json:"share"`
}

// Copies is an example with its copies and near-copies.
type Copies struct {
	IDs []string `json:"ids"`
	// Exact is false if any of them is only a near-copy.
	Exact        bool `json:"exact"`
	AcrossSplits bool `json:"across_splits"`
	LabelsDiffer bool `json:"labels_differ"`
}

// WriteCSV writes a row for each example. A cell that a spreadsheet would run starts with an apostrophe.
func (r *Result) WriteCSV(w io.Writer) error {
	hasText := slices.ContainsFunc(r.Examples, func(e Example) bool { return e.Text != "" })
	hasOriginal := slices.ContainsFunc(r.Examples, func(e Example) bool { return e.OriginalLabel != "" })
	out := csv.NewWriter(w)
	write := func(cells []string, text, original, version string) {
		if hasText {
			cells = append(cells, text)
		}
		if hasOriginal {
			cells = append(cells, original)
		}
		if r.version != "" {
			cells = append(cells, version)
		}
		for i, cell := range cells {
			cells[i] = table.Cell(cell)
		}
		_ = out.Write(cells) // Error reports a failed write
	}
	write([]string{"id", "split", "label", "suggested", "doubt", "flagged", "copy_of"}, "text", "original_label", decisions.VersionColumn)
	for _, e := range r.Examples {
		doubt := strconv.FormatFloat(e.Doubt, 'f', 9, 64)
		cells := []string{e.ID, e.Split, e.Label, e.Suggested, doubt, strconv.FormatBool(e.Flagged), e.CopyOf}
		write(cells, e.Text, e.OriginalLabel, r.version)
	}
	out.Flush()
	return out.Error()
}

// confusions counts the flags by label and suggestion.
func (s audited) confusions(verdicts []judge.Doubt) []Confusion {
	counts, sizes := map[[2]int]int{}, make([]int, len(s.Dataset.Classes))
	for i, label := range s.Labels {
		sizes[label]++
		if verdicts[i].Flagged {
			counts[[2]int{label, verdicts[i].Suggested}]++
		}
	}
	confusions := []Confusion{}
	for pair, count := range counts {
		confusions = append(confusions, Confusion{
			Label:     s.Dataset.Classes[pair[0]],
			Suggested: s.Dataset.Classes[pair[1]],
			Count:     count,
			Share:     float64(count) / float64(sizes[pair[0]]),
		})
	}
	slices.SortFunc(confusions, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Label, b.Label), cmp.Compare(a.Suggested, b.Suggested))
	})
	return confusions
}

// example puts the verdict on the example i into words. It is its own original unless it is a copy.
func (s audited) example(i int, v judge.Doubt, original int) Example {
	const start = 100 // characters
	classes, row := s.Dataset.Classes, s.Rows[i]
	e := Example{
		ID:        s.ID(i),
		Split:     s.Splits[i],
		Label:     classes[s.Labels[i]],
		Suggested: classes[v.Suggested],
		Doubt:     v.Doubt,
		Flagged:   v.Flagged,
		row:       row,
	}
	if original != i {
		e.CopyOf = s.ID(original)
	}
	if texts, ok := s.Dataset.Examples.(interface{ Text(row int) string }); ok {
		e.Text = describe.Shorten(strings.Join(strings.Fields(texts.Text(row)), " "), start)
	}
	if s.Data.Setting.Noisy() {
		e.OriginalLabel = classes[s.Dataset.Labels[row]]
	}
	return e
}
