package report

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/compare"
)

func warnOf(warnings, cases []string, text string) []string {
	if len(cases) == 0 {
		return warnings
	}
	return append(warnings, fmt.Sprintf("%s: %s.", text, some(cases)))
}

func anyRow(test func(r *Row) bool) func(*Table) bool {
	return func(t *Table) bool { return slices.ContainsFunc(t.Rows, test) }
}

// differ reports whether the runs of a comparison disagree in something.
func differ[T comparable](of func(r *run) T) func(*Table) bool {
	return func(t *Table) bool {
		return anyRow(func(r *Row) bool {
			return slices.ContainsFunc(r.runs, func(r *run) bool { return of(r) != of(t.Rows[0].runs[0]) })
		})(t)
	}
}

func (r *Row) hasFewSeeds() bool {
	fewPairs := r.Verdict != "" && r.Pairs < enoughSeeds
	fewControls := r.ControlVerdict != "" && r.ControlPairs < enoughSeeds
	return r.Seeds < enoughSeeds || fewPairs || fewControls
}

func (t *Table) learntNothing() bool {
	return !anyRow(func(r *Row) bool { return !(r.Mean <= r.LargestClass+1e-9) })(t)
}

// rowsWhere names the rows that have a run of some kind.
func rowsWhere(tables []*Table, test func(*run) bool) (cases []string) {
	for _, t := range tables {
		for _, r := range t.Rows {
			if slices.ContainsFunc(r.runs, test) {
				cases = append(cases, r.Label+" in "+t.title())
			}
		}
	}
	return cases
}

func (r *Report) caveats() (warnings []string) {
	tables := r.tables
	byTitle, byDataset := (*Table).title, func(t *Table) string { return t.Dataset }
	for _, caveat := range []struct {
		text    string
		applies func(*Table) bool
		name    func(*Table) string
	}{
		{
			"Methods marked † saw labels, examples or a noise rate that base did not, so their gain is not the curriculum's alone, and they are ranked apart",
			anyRow(func(r *Row) bool { return r.Privileged }), byTitle,
		},
		{
			fmt.Sprintf("With fewer than %d seeds, only a very large gain can be told from chance", enoughSeeds),
			anyRow((*Row).hasFewSeeds), byTitle,
		},
		{
			"A control's learning rate decays and its method's follows another schedule, which is part of the difference (--schedule cosine gives both the same)",
			anyRow((*Row).decaysOtherwise), byTitle,
		},
		{
			fmt.Sprintf("Some methods have no %s run with the same config, and are not tested", r.options.Against),
			anyRow(func(r *Row) bool { return r.rival == nil && r.Method != "base" }), byTitle,
		},
		{
			"Runs without predictions get no verdict, since the seeds alone say nothing of new examples (repeating their run or sweep command adds them; in your own loop, give finish the logits and labels)",
			anyRow(func(r *Row) bool {
				return r.Covers == compare.TheseExamples || r.ControlCovers == compare.TheseExamples
			}), byTitle,
		},
		{
			"No method beats always naming the largest class", (*Table).learntNothing, byTitle,
		},
		{
			"Runs whose score is undefined are left out of the means",
			anyRow(func(r *Row) bool { return r.Seeds < len(r.runs) }), byTitle,
		},
		{
			"Without test labels, as in GLUE, the epoch and the best method are picked on the set that is reported, so these scores are optimistic",
			anyRow(func(r *Row) bool { return !r.runs[0].Test.Defined() && r.runs[0].Score.Defined() }), byDataset,
		},
		{
			"Generated data shows how the methods work, not how they do on real data",
			func(t *Table) bool { return t.DataStatus == data.Generated }, byDataset,
		},
		{
			"With your own data the test labels may be as wrong as the rest, so a method that ignores wrong labels may gain more than its score shows",
			func(t *Table) bool { return t.DataStatus == data.Own && !t.Rows[0].runs[0].TrueTest }, byDataset,
		},
		{
			"Partial copies of a dataset are not comparable with the paper",
			func(t *Table) bool { return t.DataStatus == data.Partial }, byDataset,
		},
		{
			"Times from different machines, devices or thread counts are not comparable",
			differ(func(r *run) string { return r.Machine }), byTitle,
		},
		{
			"Times are rough where different numbers of runs shared the machine",
			differ(func(r *run) int { return r.Jobs }), byTitle,
		},
	} {
		var cases []string
		for _, alike := range groups(tables, caveat.name) {
			if slices.ContainsFunc(alike, caveat.applies) {
				cases = append(cases, caveat.name(alike[0]))
			}
		}
		warnings = warnOf(warnings, cases, caveat.text)
	}
	warnings = warnOf(warnings, rowsWhere(tables, func(r *run) bool { return r.AsBase }),
		"Some methods did nothing, and trained exactly as base")
	warnings = warnOf(warnings, rowsWhere(tables, func(r *run) bool { return len(r.Starved) > 0 }),
		"Some methods starved a class, which their result.json names")
	uneven := mapped(filter(r.tuned(), (*Table).unevenlyTuned), byTitle)
	warnings = warnOf(warnings, uneven,
		"Some methods had more learning rates to pick from than others, which favours them")
	twins := slices.Concat(mapped(tables, (*Table).codeTwins)...)
	return warnOf(warnings, twins, "Some rows differ only by the method's revision or the program's build, "+
		"and each counts in the correction (remove the old runs, and give a Spec a Revision "+
		"so that a rebuild keeps its runs)")
}
