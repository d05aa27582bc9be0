package tabular

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// scale is what the training split says of a column.
type scale struct {
	Name string `json:"name"`
	// A number becomes (x − Mean)/Std. With Gaps, one more input says whether it is missing.
	Mean []float64 `json:"mean,omitempty"`
	Std  []float64 `json:"std,omitempty"`
	Gaps bool      `json:"gaps,omitempty"`
	// Range, unless nil, is the lowest and highest number that is no outlier. One beyond counts as that end, and
	// is marked as a missing one is.
	Range *[2]float32 `json:"range,omitempty"`
	spelling
	// Each of the sorted Categories has an input.
	Categories []string `json:"categories,omitempty"`
}

func (s scale) inputs() int {
	if s.Gaps {
		return len(s.Mean) + 1
	}
	return len(s.Mean) + len(s.Categories)
}

func (s *scale) isOutlier(number float32) bool {
	return s.Range != nil && (number < s.Range[0] || number > s.Range[1])
}

// Fit implements data.Fitter.
func (s *Set) Fit(rows []int) data.Examples {
	if s.scales != nil {
		return nil
	}
	fitted := *s
	for _, c := range s.columns {
		if c.width == 0 {
			fitted.scales = append(fitted.scales, c.measureCategories(rows))
		} else {
			fitted.scales = append(fitted.scales, c.measureNumbers(rows))
		}
	}
	return &fitted
}

// measured returns the set with scales: its own, or else those of all its rows.
func (s *Set) measured() *Set {
	if s.scales != nil {
		return s
	}
	return s.Fit(data.Span(0, s.rows)).(*Set)
}

func (c *column) measureCategories(rows []int) scale {
	met := make([]bool, len(c.categories))
	for _, row := range rows {
		met[c.codes[row]] = true
	}
	s := scale{Name: c.name}
	for code, category := range c.categories {
		if met[code] {
			s.Categories = append(s.Categories, category)
		}
	}
	return s
}

// measureNumbers uses Welford's running mean and sum of squares.
func (c *column) measureNumbers(rows []int) scale {
	s := scale{Name: c.name, Mean: make([]float64, c.width), Std: make([]float64, c.width)}
	s.spelling = c.spelling
	if c.hasOutliers {
		numbers := make([]float32, len(rows))
		for i, row := range rows {
			numbers[i] = c.numbers[row]
		}
		s.Range = usualRange(numbers)
	}
	counts := make([]float64, c.width)
	squares := make([]float64, c.width)
	for _, row := range rows {
		for i, number := range c.row(row) {
			if isMissing(number) || s.isOutlier(number) {
				s.Gaps = true
				continue
			}
			counts[i]++
			step := float64(number) - s.Mean[i]
			s.Mean[i] += step / counts[i]
			squares[i] += step * (float64(number) - s.Mean[i])
		}
	}
	for i := range squares {
		if squares[i] > 0 {
			s.Std[i] = math.Sqrt(squares[i] / counts[i])
		}
	}
	return s
}

// form is what a net expects of a table.
type form struct {
	Columns []scale  `json:"columns"`
	Header  []string `json:"header,omitempty"`
	Label   string   `json:"label_column,omitempty"`
	// Amounts says that numbers may have a limit or a unit. Without it, such cells are missing.
	Amounts bool `json:"amounts,omitempty"`
	// Rows is the length of the table, on which a net's shape may depend.
	Rows int `json:"rows,omitempty"`
}

func parseForm(saved []byte) (f form, err error) {
	if err := json.Unmarshal(saved, &f); err != nil {
		return f, err
	}
	unfit := func(s scale) bool {
		return len(s.Mean) != len(s.Std) || (len(s.Mean) == 0) == (len(s.Categories) == 0) || s.Range != nil && !s.Gaps
	}
	if len(f.Columns) == 0 || slices.ContainsFunc(f.Columns, unfit) {
		return f, errors.New("the run does not say how its columns are scaled")
	}
	return f, nil
}

// Form implements data.Portable.
func (s *Set) Form() any {
	return form{Columns: s.measured().scales, Header: s.header, Label: s.label, Amounts: true, Rows: s.TrainedLen()}
}

// Conform implements data.Portable. Columns are matched by name, unless there is just one.
func (s *Set) Conform(saved []byte) (data.Examples, error) {
	trained, err := parseForm(saved)
	if err != nil {
		return nil, err
	}
	if len(s.columns) != len(trained.Columns) {
		return nil, usage.Errorf("the net reads %s, and was given %d; predict on a table",
			quantity.Count(len(trained.Columns), "column"), len(s.columns))
	}
	for i, c := range s.columns {
		want := trained.Columns[i]
		if c.name != want.Name && len(s.columns) > 1 {
			return nil, usage.Errorf("the net reads the column %q, and was given %q", want.Name, c.name)
		}
		if c.width != len(want.Mean) {
			return nil, usage.Errorf("the net reads %s from %q, and was given %s",
				describeWidth(len(want.Mean)), want.Name, describeWidth(c.width))
		}
		if c.Offset != want.Offset {
			trained.Columns[i].shift(c.Offset)
		}
	}
	conformed := *s
	conformed.scales = trained.Columns
	conformed.trainedRows = max(trained.Rows, 1)
	return &conformed, nil
}

// shift makes it the scale of numbers with another offset.
func (s *scale) shift(offset float64) {
	by := s.Offset - offset
	s.Offset = offset
	s.Mean[0] += by
	if s.Range != nil {
		s.Range = &[2]float32{s.Range[0] + float32(by), s.Range[1] + float32(by)}
	}
}

func describeWidth(width int) string {
	if width == 0 {
		return "categories"
	}
	return fmt.Sprint(quantity.Count(width, "number"), " a row")
}
