package audit

import (
	"cmp"
	"slices"

	"github.com/curbench-go/curbench/internal/subject"
)

// groups lists each original with its copies, those first that do the most harm.
func (s audited) groups(t subject.Twins) []Copies {
	groups := []Copies{}
	places := map[int]int{} // in groups, by original
	for i, original := range t.Original {
		if original == i {
			continue
		}
		if _, listed := places[original]; !listed {
			places[original] = len(groups)
			groups = append(groups, Copies{IDs: []string{s.ID(original)}, Exact: true})
		}
		g := &groups[places[original]]
		g.IDs = append(g.IDs, s.ID(i))
		g.Exact = g.Exact && t.Same[i] == original
		g.AcrossSplits = g.AcrossSplits || s.Splits[i] != s.Splits[original]
		g.LabelsDiffer = g.LabelsDiffer || s.Labels[i] != s.Labels[original]
	}
	slices.SortStableFunc(groups, func(a, b Copies) int { return cmp.Compare(b.harm(), a.harm()) })
	return groups
}

func (c Copies) harm() (rank int) {
	if c.LabelsDiffer {
		rank += 2
	}
	if c.AcrossSplits {
		rank++
	}
	return rank
}
