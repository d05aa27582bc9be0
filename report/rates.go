package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/store"
)

// tune returns one table for each data, net and recipe, whatever its learning rate. Where there were
// several, it is a new one, in which each row has the rate that is best on the validation set.
func tune(tables []*Table, options Options) (final []*Table) {
	for _, alike := range groups(tables, func(t *Table) string { return withoutRate(t.shared) }) {
		if len(alike) == 1 {
			final = append(final, alike[0])
		} else {
			final = append(final, pickRates(alike, options))
		}
	}
	return final
}

func withoutRate(record store.Record) string {
	record.LearningRate = 0
	return record.Hash()
}

func pickRates(tables []*Table, options Options) *Table {
	tuned := *tables[0]
	tuned.Variant = strings.Replace(tuned.Variant, fmt.Sprint("lr ", tuned.shared.LearningRate), "best lr", 1)
	tuned.Rows = nil

	tuned.rates = len(tables)
	method := func(r *Row) string { return withoutRate(withoutSeed(r.runs[0].record)) }
	for _, candidates := range groups(rowsOf(tables), method) {
		best := newRow(bestOnValidation(candidates).runs)
		best.ratesTried = len(candidates)
		tuned.Rows = append(tuned.Rows, best)
	}
	tuned.label()
	tuned.judge(options)
	return &tuned
}

func (t *Table) isTuned() bool { return t.rates > 0 }

// tuned returns the tables that pick among learning rates.
func (r *Report) tuned() []*Table { return filter(r.final, (*Table).isTuned) }

// unevenlyTuned reports whether some rows had more rates to choose from than others.
func (t *Table) unevenlyTuned() bool {
	return slices.ContainsFunc(t.Rows, func(r *Row) bool { return r.ratesTried != t.Rows[0].ratesTried })
}
