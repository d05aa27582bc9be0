package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
)

// judge tests every method against its rival, and against its control, all as one family.
func (t *Table) judge(options Options) {
	t.test = compare.Fixed
	if options.Sequential || anyRow((*Row).isSequential)(t) {
		t.test = compare.Sequential
	}
	chosen := t.named(options.Against)

	var tested []*Row
	var family []compare.Comparison
	for _, r := range t.Rows {
		r.Test = t.test
		r.Margin = metric.Value(options.Margin)
		r.base = t.baseOf(r)
		if r.base != nil {
			r.timeToBase()
			r.setTime()
		}
		isRival := r == chosen
		r.rival = chosen
		if options.Against == "base" {
			isRival = r.Method == "base"
			r.rival = r.base
		}
		if r.rival != nil && !isRival {
			tested = append(tested, r)
			family = append(family, r.overRival(score))
		}
	}
	controlled := filter(t.Rows, (*Row).hasControl)
	for _, r := range controlled {
		family = append(family, compare.Comparison{r.withControl()})
	}

	decisions := compare.Rule{Looks: t.test, Margin: options.Margin, Choice: t.choice()}.Decide(family...)
	for i, r := range tested {
		r.setDecision(decisions[i])
	}
	for i, r := range controlled {
		r.setControlDecision(decisions[len(tested)+i])
	}
	t.Best = cmp.Or(pick(tested, false), &Row{}).Label
	t.BestPrivileged = cmp.Or(pick(tested, true), &Row{}).Label
}

func (t *Table) choice() compare.Choice {
	first := t.Rows[0]
	return compare.Choice{Among: t.rates, Seeds: first.Seeds, OnSameSet: !first.runs[0].Test.Defined()}
}

// named returns the method's row that is best on the validation set, or the row with a label, or nil.
// A method's privileged rows count only if it has no others.
func (t *Table) named(name string) *Row {
	rows := filter(t.Rows, func(r *Row) bool { return r.Method == name })
	if fair := filter(rows, func(r *Row) bool { return !r.Privileged }); fair != nil {
		rows = fair
	}
	return cmp.Or(bestOnValidation(rows), t.Row(name))
}

// contenders leaves out the rows with few validation scores beside another's. Such a row would take the
// others' seeds away, and could win by luck.
func contenders(rows []*Row) []*Row {
	most := 0
	for _, r := range rows {
		most = max(most, r.sample(valid).N)
	}
	return filter(rows, func(r *Row) bool { return r.sample(valid).N >= min(most/2+1, enoughSeeds) })
}

// bestOnValidation compares the contenders on the seeds that all have or, without any, each on its own.
func bestOnValidation(rows []*Row) (best *Row) {
	if len(rows) == 0 {
		return nil
	}
	scored := contenders(rows)
	best = rows[0]
	highest := math.Inf(-1)
	valids := mapped(scored, func(r *Row) compare.Series { return r.series(valid) })
	for i, common := range compare.OnCommonSeeds(valids) {
		mean := common.Sample().Mean
		if len(common) == 0 {
			mean = float64(scored[i].Valid)
		}
		if mean > highest {
			best, highest = scored[i], mean
		}
	}
	return best
}

// pick returns the row that gains most on the validation set, or nil. It never looks at test scores.
func pick(rows []*Row, privileged bool) (best *Row) {
	for _, r := range rows {
		if r.Privileged == privileged && r.ValidGain.Defined() && (best == nil || r.ValidGain > best.ValidGain) {
			best = r
		}
	}
	return best
}

// Undecided lists the comparisons that more seeds may decide. For each it gives the folder of one of the
// method's runs, and that of one run of what it is set against.
func (r *Report) Undecided() (pairs [][2]string) {
	for _, row := range rowsOf(slices.Concat(r.tables, r.tuned())) {
		if row.decision.WantsSeeds() {
			pairs = append(pairs, [2]string{row.runs[0].Dir, row.rival.runs[0].Dir})
		}
		if row.controlDecision.WantsSeeds() {
			controlled := row.runs[slices.IndexFunc(row.runs, (*run).hasControl)]
			pairs = append(pairs, [2]string{controlled.Dir, controlled.control.Dir})
		}
	}
	return pairs
}
