package report

import (
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/metric"
)

func totalSeconds(r *run) metric.Value {
	if r.TrainSeconds <= 0 {
		return compare.Undefined
	}
	return metric.Value(r.TrainSeconds + r.TeacherSeconds)
}

// setTime sets each run's time against that of the base runs which are most like it. Copies count: a sweep
// beside a file of scores trains base again, on the machine of its other runs.
func (r *Row) setTime() {
	var bases []*run
	for _, base := range r.base.runs {
		bases = append(append(bases, base), base.copies...)
	}
	for _, alike := range []func(a, b *run) bool{
		func(a, b *run) bool { return a.Machine == b.Machine && a.listed == b.listed },
		func(a, b *run) bool { return a.Machine == b.Machine },
	} {
		r.Time = compare.Mean(mapped(r.runs, func(own *run) metric.Value {
			peers := filter(bases, func(base *run) bool { return alike(own, base) })
			return totalSeconds(own) / compare.Mean(mapped(peers, totalSeconds))
		}))
		if r.Time.Defined() {
			return
		}
	}
	r.Time = compare.Mean(mapped(r.runs, totalSeconds)) / compare.Mean(mapped(r.base.runs, totalSeconds))
	r.roughTime = r.Time.Defined()
}

// setTime passes over the tasks whose base ran on another machine, if there are others.
func (e *Entry) setTime(rows []*Row) {
	rows = filter(rows, func(r *Row) bool { return r.Time.Defined() })
	if sound := filter(rows, func(r *Row) bool { return !r.roughTime }); sound != nil {
		rows = sound
	}
	e.Time, e.MostTime = compare.Undefined, compare.Undefined
	if rows == nil {
		return
	}
	logs := mapped(rows, func(r *Row) metric.Value { return metric.Value(math.Log(float64(r.Time))) })
	e.Time = metric.Value(math.Exp(float64(compare.Mean(logs))))
	e.MostTime = slices.Max(mapped(rows, func(r *Row) metric.Value { return r.Time }))
	e.roughTime = rows[0].roughTime
}

func showTimes(multiple metric.Value, rough bool) string {
	format := "%.1f×"
	if multiple >= 10 {
		format = "%.0f×"
	}
	if rough {
		format = "≈" + format
	}
	return show(format, multiple)
}

func showSeconds(seconds metric.Value) string {
	if seconds > 0 {
		return quantity.Seconds(float64(seconds))
	}
	return ""
}

func (r *Row) times() string { return showTimes(r.Time, r.roughTime) }

// Times shows Time as the tables do.
func (e *Entry) Times() string { return showTimes(e.Time, e.roughTime) }
