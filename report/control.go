package report

import (
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/train"
)

// attachControls gives each control to the run whose cost it has. It returns the runs that are no
// controls, and the folders of the controls whose run is missing.
func attachControls(all []*run) (runs []*run, orphans []string) {
	isControl := func(r *run) bool { return r.record.Hashes[store.Control] != "" }
	runs = slices.DeleteFunc(slices.Clone(all), isControl)
	if len(runs) == len(all) {
		return runs, nil
	}
	byHash := map[string]*run{}
	for _, r := range runs {
		byHash[r.record.Hash()] = r
	}
	for _, control := range all {
		switch r := byHash[control.record.Hashes[store.Control]]; {
		case !isControl(control):
		case r == nil:
			orphans = append(orphans, control.Dir)
		case r.control == nil || control.record.MethodRevision > r.control.record.MethodRevision:
			r.control = control
		}
	}
	return runs, orphans
}

func controlScore(r *run) metric.Value {
	if r.control == nil {
		return compare.Undefined
	}
	return r.control.Score
}

func (r *run) hasControl() bool { return r.control != nil }
func (r *Row) hasControl() bool { return slices.ContainsFunc(r.runs, (*run).hasControl) }

func (r *Row) setControlDecision(d compare.Decision) {
	r.ControlPairs, r.ControlGain = d.Seeds, d.Gain
	r.ControlLow, r.ControlHigh = d.Low, d.High
	r.ControlP, r.ControlHolmP = d.P, d.HolmP
	r.ControlVerdict, r.ControlFinding, r.ControlSeedsNeeded = d.Verdict, d.Finding, d.Needed()
	r.controlDecision, r.ControlCovers, r.ControlLabelsNeeded = d, d.Cover, d.LabelsNeeded()
}

// countPasses takes the means over the runs that counted theirs.
func (r *Row) countPasses() {
	mean := func(of func(train.Cost) int64) metric.Value {
		return metric.Value(r.sample(func(r *run) metric.Value {
			if r.ForwardPasses == 0 {
				return compare.Undefined
			}
			return metric.Value(of(train.Cost{Forward: r.ForwardPasses, Backward: r.BackwardPasses}))
		}).Mean)
	}
	r.ForwardPasses = mean(func(c train.Cost) int64 { return c.Forward })
	r.BackwardPasses = mean(func(c train.Cost) int64 { return c.Backward })
	r.Passes = mean(train.Cost.Total)
}

func (r *Row) passes() string {
	if !r.Passes.Defined() {
		return ""
	}
	return quantity.Large(float64(r.Passes))
}

// controlSection has no columns for a table without controls.
func (t *Table) controlSection() section {
	s := section{
		Title: "At equal cost: " + t.title(),
		Lead: "Each method against its control: plain training with as many passes, " +
			"and a learning rate that decays fully in them. Work outside the nets, such as a judge's, shows in " +
			"the time alone.",
		kind: tableKind,
	}
	rows := slices.DeleteFunc(slices.Clone(t.Rows), func(r *Row) bool { return !r.hasControl() })
	with := func(c column, cell func(*Row) string) { add(&s, rows, c, cell) }
	with(column{Name: "method", Words: true}, (*Row).name)
	with(column{Name: "seeds"}, func(r *Row) string { return strconv.Itoa(r.ControlPairs) })
	with(column{Name: "passes"}, (*Row).passes)
	with(column{Name: "× base's time"}, (*Row).times)
	with(column{Name: "control"}, func(r *Row) string { return spread(r.ControlMean, r.ControlStd) })
	with(column{Name: "gain"}, func(r *Row) string { return show("%+.2f", 100*r.ControlGain) })
	with(column{Name: "95% interval"}, func(r *Row) string { return interval(r.controlDecision) })
	with(column{Name: "p"}, func(r *Row) string { return showP(r.ControlHolmP) })
	with(column{Name: "verdict", Words: true}, func(r *Row) string { return r.ControlVerdict })
	with(column{Name: "finding", Words: true}, func(r *Row) string { return r.ControlFinding })
	with(column{Name: "needs"}, func(r *Row) string { return needs(r.ControlSeedsNeeded, r.ControlLabelsNeeded) })
	return s
}

// decaysOtherwise reports whether a method's schedule is not that of its control.
func (r *Row) decaysOtherwise() bool {
	return slices.ContainsFunc(r.runs, func(r *run) bool {
		return r.control != nil && r.control.record.Schedule != r.record.Schedule
	})
}
