package report

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// joinDraws gives one hash of the data to the runs of a user's own loop in which each seed drew its own
// labels, as noise does. A seed with two such draws stays apart, so runs on different labels never pair.
func joinDraws(runs []*run) {
	labels := func(r *run) string { return shortHash(r.record.Hashes["data"]) }
	seed := func(r *run) int64 { return r.Seed }
	allButLabels := func(r *run) string {
		record := shared(r.record)
		delete(record.Hashes, "data")
		return fmt.Sprint(withoutRate(record), r.Metric)
	}
	outside := filter(runs, func(r *run) bool { return r.record.Outside })
	for _, alike := range groups(outside, allButLabels) {
		ofOneSeed := filter(groups(alike, labels), func(g []*run) bool { return len(groups(g, seed)) == 1 })
		bySeed := groups(slices.Concat(ofOneSeed...), seed)
		draws := filter(bySeed, func(g []*run) bool { return len(groups(g, labels)) == 1 })
		if len(draws) < 2 {
			continue
		}
		for _, r := range slices.Concat(draws...) {
			r.drawn = labels(r)
			r.record.Hashes = maps.Clone(r.record.Hashes)
			r.record.Hashes["data"] = fmt.Sprintf("%x", sha256.Sum256([]byte(r.Metric)))
		}
	}
}
