package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/stats"
	"github.com/curbench-go/curbench/metric"
)

const significance = 0.05

// The verdicts.
const (
	better  = stats.Better
	worse   = stats.Worse
	unclear = stats.Unclear
)

// The findings, which say what is known where the verdict is unclear.
const (
	noDifference = "no real difference" // the interval lies within the margin
	likelyBetter = "likely better"      // found at a false discovery rate of 5%
	likelyWorse  = "likely worse"
	noGain       = "no gain" // the interval lies below the margin
	tooFewSeeds  = "too few seeds"
)

// decision is what a family of tests says of one of its gains.
type decision struct {
	gain                stats.Sample
	low, high, p, holmP metric.Value
	verdict, finding    string
	// needed is the number of seeds that would end an open finding.
	needed metric.Value
}

func isOpen(finding string) bool { return finding != "" && finding != noDifference }

// decide tests gains as one family.
func decide(gains []stats.Sample, test stats.Test, margin float64) []decision {
	ps := make([]float64, len(gains))
	for i, gain := range gains {
		ps[i] = test.P(gain)
	}
	decisions := make([]decision, len(gains))
	discoveryRates := stats.BenjaminiHochberg(ps)
	notFound := 0
	for i, corrected := range stats.Holm(ps) {
		low, high := test.Interval(gains[i])
		d := decision{
			gain:   gains[i],
			low:    metric.Value(low),
			high:   metric.Value(high),
			p:      metric.Value(ps[i]),
			holmP:  metric.Value(corrected),
			needed: undefined,
		}
		d.verdict = stats.Verdict(d.gain, corrected)
		if d.verdict == unclear {
			d.finding = finding(d.gain, discoveryRates[i], test, margin)
			notFound++
		}
		decisions[i] = d
	}
	// Holm's correction holds the next verdict to this level.
	level := significance / float64(notFound)
	for i, d := range decisions {
		if isOpen(d.finding) {
			decisions[i].needed = metric.Value(test.Needed(d.gain, level, margin))
		}
	}
	return decisions
}

func finding(gain stats.Sample, discoveryRate float64, test stats.Test, margin float64) string {
	likely := stats.Verdict(gain, discoveryRate)
	switch {
	case test.Within(gain, margin):
		return noDifference
	case likely == better:
		return likelyBetter
	case likely == worse:
		return likelyWorse
	case test.Below(gain, margin):
		return noGain
	}
	return tooFewSeeds
}

// judge tests every method against its rival, and against its control, all as one family.
func (t *comparison) judge(options Options) {
	t.test = stats.Fixed
	if options.Sequential || anyRow((*row).isSequential)(t) {
		t.test = stats.Sequential
	}
	chosen := t.named(options.Against)

	var tested, controlled []*row
	var gains, controlGains []stats.Sample
	for _, r := range t.Rows {
		r.Test = t.test
		r.Margin = metric.Value(options.Margin)
		r.base = t.baseOf(r)
		if r.base != nil {
			r.timeToBase()
		}
		isRival := r == chosen
		r.rival = chosen
		if options.Against == "base" {
			isRival = r.Method == "base"
			r.rival = r.base
		}
		if r.rival != nil && !isRival {
			tested = append(tested, r)
			gains = append(gains, r.gainIn(score))
		}
		if r.hasControl() {
			controlled = append(controlled, r)
			controlGains = append(controlGains, r.controlGain())
		}
	}

	decisions := decide(slices.Concat(gains, controlGains), t.test, options.Margin)
	for i, r := range tested {
		r.setDecision(decisions[i])
	}
	for i, r := range controlled {
		r.setControlDecision(decisions[len(tested)+i])
	}
	if best := pick(tested, false); best != nil {
		t.Best = best.Label
	}
	if best := pick(tested, true); best != nil {
		t.BestPrivileged = best.Label
	}
}

// named returns the method's row that is best on the validation set, or the row with a label, or nil.
// A method's privileged rows count only if it has no others.
func (t *comparison) named(name string) *row {
	rows := filter(t.Rows, func(r *row) bool { return r.Method == name })
	if fair := filter(rows, func(r *row) bool { return !r.Privileged }); fair != nil {
		rows = fair
	}
	return cmp.Or(bestOnValidation(rows), t.row(name))
}

// bestOnValidation compares rows on the seeds that all have or, without any, each on its own.
func bestOnValidation(rows []*row) (best *row) {
	if len(rows) == 0 {
		return nil
	}
	// A row that diverged on every seed must not take the others' seeds away.
	scored := filter(rows, func(r *row) bool { return r.Valid.Defined() })
	best = rows[0]
	highest := math.Inf(-1)
	for _, r := range scored {
		common := r.sample(func(run *run) metric.Value {
			lacks := func(other *row) bool { return !other.at(run.Seed, valid).Defined() }
			if slices.ContainsFunc(scored, lacks) {
				return undefined
			}
			return run.Valid
		})
		mean := common.Mean
		if common.N == 0 {
			mean = float64(r.Valid)
		}
		if mean > highest {
			best, highest = r, mean
		}
	}
	return best
}

// pick returns the row that gains most on the validation set, or nil. It never looks at test scores.
func pick(rows []*row, privileged bool) (best *row) {
	for _, r := range rows {
		if r.Privileged == privileged && r.ValidGain.Defined() && (best == nil || r.ValidGain > best.ValidGain) {
			best = r
		}
	}
	return best
}

// Undecided lists the comparisons that have too few seeds. For each it gives the folder of one of the
// method's runs, and that of one run of what it is set against.
func (r *Report) Undecided() (pairs [][2]string) {
	for _, t := range slices.Concat(r.tables, r.tuned()) {
		for _, row := range t.Rows {
			if isOpen(row.Finding) {
				pairs = append(pairs, [2]string{row.runs[0].Dir, row.rival.runs[0].Dir})
			}
			if isOpen(row.ControlFinding) {
				controlled := row.runs[slices.IndexFunc(row.runs, (*run).hasControl)]
				pairs = append(pairs, [2]string{controlled.Dir, controlled.control.Dir})
			}
		}
	}
	return pairs
}
