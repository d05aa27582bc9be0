package report

import (
	"fmt"
	"slices"
	"testing"
)

func TestSeedsThatDrawTheirOwnLabelsShareATable(t *testing.T) {
	own := func(method string, labels ...string) []*run {
		return each(seeds("mine", method, make([]float64, len(labels))...), func(r *run) {
			r.record.Outside = true
			r.record.Hashes["data"] = labels[r.Seed]
		})
	}
	for name, c := range map[string]struct {
		runs          [][]*run
		tables, pairs int
	}{
		"each its own":        {[][]*run{own("base", "a", "b", "c"), own("gce", "a", "b", "c")}, 1, 3},
		"one seed drew twice": {[][]*run{own("base", "a", "b", "c"), own("gce", "a", "b", "d")}, 3, 2},
		"all drew twice":      {[][]*run{own("base", "a", "b"), own("gce", "c", "d")}, 4, 0},
		"beside fixed labels": {[][]*run{own("base", "a", "b"), own("gce", "a", "b"), own("gce", "f", "f")}, 2, 2},
	} {
		runs := slices.Concat(c.runs...)
		stored := func() string {
			return fmt.Sprint(mapped(runs, func(r *run) string { return lineOf(r).record.Hashes["data"] }))
		}
		before := stored()
		tables, pairs := tabulate(slices.Clone(runs), Options{Against: "base"}), 0
		for _, row := range rowsOf(tables) {
			pairs += row.Pairs
		}
		if len(tables) != c.tables || pairs != c.pairs {
			t.Errorf("%s: %d tables and %d pairs, want %d and %d", name, len(tables), pairs, c.tables, c.pairs)
		}
		if after := stored(); after != before {
			t.Errorf("%s: a file of scores has the labels %s, want %s", name, after, before)
		}
	}
}
