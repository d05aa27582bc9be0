package text

import (
	"encoding/json"
	"math"

	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// others is the columns of numbers and categories that a table has beside its texts.
type others struct {
	names []string
	// table lacks the examples with no value in any of the columns, and is nil if those are all. rows has
	// each example's row in it, or −1.
	table *tabular.Set
	rows  []int
	files describe.Previewer
	// form is nil until the columns are scaled for a net that reads them.
	form *othersForm
}

// othersForm is what a net expects of the other columns.
type othersForm struct {
	Names []string        `json:"names"`
	Table json.RawMessage `json:"table"`
	// Inputs is how many the table gives. With Gaps, one more says that an example has no value at all.
	Inputs int  `json:"inputs"`
	Gaps   bool `json:"gaps,omitempty"`
}

// OtherColumns names the columns of numbers and categories that were read beside the texts. Only a
// frozen net's head and the judge can use them.
func (s *Set) OtherColumns() []string {
	if s.others == nil {
		return nil
	}
	return s.others.names
}

// WithoutOthers returns the texts alone.
func (s *Set) WithoutOthers() *Set {
	alone := *s
	alone.others = nil
	return &alone
}

// FitOthers returns the set for a net that reads its OtherColumns, which it must have. They are scaled
// on some rows, unless they are scaled already.
func (s *Set) FitOthers(rows []int) *Set {
	if s.others.form != nil {
		return s
	}
	o := *s.others
	present := o.present(rows)
	o.form = &othersForm{Names: o.names, Gaps: len(present) < len(rows)}
	if len(present) == 0 {
		present = []int{0}
	}
	o.table = o.table.Fit(present).(*tabular.Set)
	_, o.form.Inputs = o.table.Inputs()
	o.form.Table, _ = json.Marshal(o.table.Form()) // its numbers are finite
	fitted := *s
	fitted.others = &o
	return &fitted
}

// present returns the table's rows for those of some examples that have one.
func (o *others) present(examples []int) (rows []int) {
	for _, example := range examples {
		if row := o.rows[example]; row >= 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func (o *others) conform(trained *othersForm) (*others, error) {
	switch {
	case trained == nil:
		return nil, nil //nolint:nilnil // the net reads none
	case o == nil:
		return nil, usage.Errorf("the net reads %s beside the text; predict on a table that has them",
			usertable.Listed(usertable.Quoted(trained.Names)))
	}
	conformed := *o
	conformed.form = trained
	if o.table == nil {
		return &conformed, nil
	}
	table, err := o.table.Conform(trained.Table)
	if err != nil {
		return nil, err
	}
	conformed.table = table.(*tabular.Set)
	if _, inputs := conformed.table.Inputs(); inputs != trained.Inputs {
		return nil, usage.Errorf("the run's model.json is damaged: its columns do not make %d inputs", trained.Inputs)
	}
	return &conformed, nil
}

// OtherFeatures returns the OtherColumns as FitOthers scales them.
func (s *Set) OtherFeatures(train []int) describe.Features {
	o := s.FitOthers(train).others
	inputs, width := o.form.Inputs, o.form.Inputs
	if o.form.Gaps {
		width++
	}
	var columns describe.Features
	if o.table != nil {
		columns = o.table.FixedFeatures(nil)
	}
	fill := func(values []float32, stride int, examples []int) {
		var given []float32
		if rows := o.present(examples); rows != nil {
			given = columns.Load(rows)
		}
		for i, example := range examples {
			if o.rows[example] >= 0 {
				given = given[copy(values[i*stride:][:inputs], given):]
			} else if o.form.Gaps {
				values[i*stride+inputs] = 1
			}
		}
	}
	return describe.Features{Name: "the other columns", Width: width, Fill: fill}
}

// BesideOthers returns features of the texts followed by the OtherColumns, if there are any. A judge goes
// by distances, so on some rows the columns are given a fixed share of the texts' variance.
func (s *Set) BesideOthers(texts describe.Features, train []int) describe.Features {
	if s.others == nil {
		return texts
	}
	const share = 0.25 // enough for a column that decides, and little harm from one that tells nothing
	columns := s.OtherFeatures(train)
	return describe.Joined(texts, columns, math.Sqrt(share*variance(texts, train)/variance(columns, train)))
}

// variance is the sum of the features' variances, on enough of some rows. It is 1 if they are all alike.
func variance(features describe.Features, rows []int) float64 {
	const enough = 1000
	var some []int
	for i := 0; i < len(rows); i += 1 + len(rows)/enough {
		some = append(some, rows[i])
	}
	values, count := features.Load(some), float64(len(some))
	mean := make([]float32, features.Width)
	for i, value := range values {
		mean[i%features.Width] += value / float32(count)
	}
	if sum := describe.SquaredLength(values)/count - describe.SquaredLength(mean); sum > 1e-4 {
		return sum
	}
	return 1
}
