package report

import (
	"slices"

	"github.com/curbench-go/curbench/internal/store"
)

// withoutRefits leaves out those whose first run is there, since they only repeat its scores. It also returns the
// folders of the others, which stand in for theirs.
func withoutRefits(all []*run) (runs []*run, standIns []string) {
	if !slices.ContainsFunc(all, func(r *run) bool { return r.record.Refit }) {
		return all, nil
	}
	present := map[string]bool{}
	for _, r := range all {
		present[r.record.Hash()] = true
	}
	runs = filter(all, func(r *run) bool { return !present[r.record.Hashes[store.First]] })
	for _, r := range runs {
		if r.record.Refit {
			standIns = append(standIns, r.Dir)
		}
	}
	return runs, standIns
}
