package usertable

import (
	"fmt"
	"math"

	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// timeColumn is the one that orders the examples.
type timeColumn struct {
	name string
	// Of the current file, its place in the fields, and table.Type's Days.
	at   int
	days func(cell string) float64

	times []Date // of each example
	order DateOrder
}

// watchTimes has the column of --time-column read. Examples that are only scored need none.
func (f *fileRows) watchTimes() error {
	name := table.Column(f.table.Header, f.request.Options.TimeColumn)
	switch {
	case name == "" || f.request.Form != nil:
		return nil
	case name == f.Label:
		return usage.Errorf("the column %q holds the labels, and cannot hold the times", name)
	case f.time == nil:
		f.time = &timeColumn{name: name}
	}
	if f.time.at = f.also(name); f.time.at < 0 {
		return fmt.Errorf("%s: %w", f.file.path, UnknownColumn(name, f.table.Header))
	}
	f.time.days = f.table.Type(f.table.Places([]string{name})[0]).Days
	return nil
}

func (c *timeColumn) add(fields []string) error {
	cell := fields[c.at]
	number := labeltext.Number(cell)
	if c.days != nil {
		number = c.days(cell)
	}
	date := Date{number, number}
	if math.IsNaN(number) {
		date = ParseDate(cell)
	}
	if !date.Valid() {
		return fmt.Errorf("the column %.40q holds %.40q, which is no date, time or number; --time-column needs one "+
			"in every row", c.name, cell)
	}
	c.order.Add(date, cell)
	c.times = append(c.times, date)
	return nil
}

// findTimes returns the examples' times, or nil. Their column is no input: all that is scored lies beyond the
// times that a net was trained on.
func (r *reader) findTimes() []float64 {
	if r.time == nil {
		return nil
	}
	r.leaveOut(r.time.name)
	dayFirst, warnings := r.time.order.Settle(r.time.name, nil)
	r.warnings = append(r.warnings, warnings...)
	r.notes = append(r.notes, fmt.Sprintf("what is scored comes after what is trained on, by %.40q", r.time.name))
	times := make([]float64, len(r.time.times))
	for row, date := range r.time.times {
		times[row] = date.Days(dayFirst)
	}
	return times
}
