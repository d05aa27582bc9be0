package userfiles

import "github.com/curbench-go/curbench/data"

// NeedsLabels reports whether the examples are to train on or to score, and not just to predict on.
func NeedsLabels(request data.Request) bool { return request.Form == nil || request.Scoring != nil }

// NewDataset labels examples as a request needs them. Without splits, all are in Train.
func NewDataset(request data.Request, examples data.Examples, labels, splits []string) (*data.Dataset, error) {
	if request.Scoring != nil {
		return ToScore(examples, labels, splits), nil
	}
	d, err := request.Options.NewDataset(examples, labels)
	if err != nil || splits == nil {
		return d, err
	}
	return d, Assign(d, splits)
}

// ToScore makes a class of each spelling, and takes any number of them. They are matched to a run's later.
func ToScore(examples data.Examples, labels, splits []string) *data.Dataset {
	d := &data.Dataset{Examples: examples}
	classOf := map[string]int{}
	for _, name := range labels {
		if _, met := classOf[name]; !met {
			classOf[name] = len(d.Classes)
			d.Classes = append(d.Classes, name)
		}
		d.Labels = append(d.Labels, classOf[name])
	}
	divide(d, splits)
	return d
}

func divide(d *data.Dataset, splits []string) {
	rows := map[string][]int{}
	for row, split := range splits {
		rows[split] = append(rows[split], row)
	}
	d.Train, d.Valid, d.Test = rows[Train], rows[Valid], rows[Test]
	if rows[Mismatched] != nil {
		d.More = map[string][]int{Mismatched: rows[Mismatched]}
	}
}
