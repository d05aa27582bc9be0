package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
)

// ranking orders the methods that ran in all the comparisons of a setting.
type ranking struct {
	Setting string `json:"setting"`
	// Domain is "all" for the ranking across domains.
	Domain string `json:"domain"`
	// Privileged says that it sets the rival against the privileged methods.
	Privileged  bool     `json:"privileged"`
	Datasets    int      `json:"datasets"`
	Comparisons int      `json:"comparisons"`
	Places      []place  `json:"places"`
	LeftOut     []string `json:"left_out"`
}

type place struct {
	Method string       `json:"method"`
	Rank   float64      `json:"mean_rank"`
	Low    metric.Value `json:"low"`
	High   metric.Value `json:"high"`
	// Better and Worse count the verdicts.
	Better int `json:"better"`
	Worse  int `json:"worse"`
}

const enoughDatasets = 5

func rank(tables []*Table) []ranking {
	tables, all := slices.Clone(tables), []ranking{}
	slices.SortStableFunc(tables, compareSettings)
	add := func(tables []*Table, domain string) {
		for _, privileged := range []bool{false, true} {
			r := ranking{Setting: tables[0].Setting, Domain: domain, Privileged: privileged, LeftOut: []string{}}
			if r.fill(tables); len(r.Places) > 1 {
				all = append(all, r)
			}
		}
	}
	for _, tables := range groups(tables, func(t *Table) string { return t.Setting }) {
		domains := groups(tables, (*Table).domain)
		for _, tables := range domains {
			add(tables, tables[0].domain())
		}
		if len(domains) > 1 {
			add(tables, "all")
		}
	}
	return all
}

func (t *Table) domain() string {
	if spec, err := model.Find(t.Net); err == nil && spec.Domain != "" {
		return string(spec.Domain)
	}
	return "other"
}

// entrants returns the rival, and each other method's parameters that did best on the validation set.
func (t *Table) entrants(privileged bool) map[string]*Row {
	entrants := map[string]*Row{}
	for _, rows := range groups(t.Rows, func(r *Row) string { return r.Method }) {
		if best := pick(rows, privileged); best != nil && best.Method != best.rival.Method {
			entrants[best.Method] = best
			entrants[best.rival.Method] = best.rival
		}
	}
	return entrants
}

// fill leaves the ranking empty unless there are two comparisons.
func (r *ranking) fill(tables []*Table) {
	entrants, count := map[*Table]map[string]*Row{}, map[string]int{}
	contested := 0
	for _, t := range tables {
		entrants[t] = t.entrants(r.Privileged)
		for name := range entrants[t] {
			count[name]++
			contested = max(contested, count[name]) // the rival is in all
		}
	}
	var places []place
	for _, name := range slices.Sorted(maps.Keys(count)) {
		if count[name] == contested {
			places = append(places, place{Method: name})
		} else {
			r.LeftOut = append(r.LeftOut, name)
		}
	}
	var datasets [][]compare.Field
	for _, tables := range groups(tables, func(t *Table) string { return t.Dataset }) {
		var dataset []compare.Field
		for _, t := range tables {
			if scores := tally(places, entrants[t]); scores != nil {
				dataset = append(dataset, scores)
			}
		}
		r.Comparisons += len(dataset)
		if dataset != nil {
			datasets = append(datasets, dataset)
		}
	}
	r.Datasets = len(datasets)
	if r.Comparisons < 2 {
		return
	}
	// Only drawing among many datasets allows for the chance in their examples.
	isOwn := anyRow(func(r *Row) bool { return r.Covers == compare.NewExamples })
	tooNarrow := r.Datasets < enoughDatasets && slices.ContainsFunc(tables, isOwn)
	for i, rank := range compare.MeanRanks(datasets) {
		if tooNarrow {
			rank.Low, rank.High = compare.Undefined, compare.Undefined
		}
		places[i].Rank, places[i].Low, places[i].High = rank.Mean, rank.Low, rank.High
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.Rank, b.Rank) })
	r.Places = places
}

// tally counts the verdicts of one comparison, and returns its scores on the seeds that all methods have, if any.
func tally(places []place, entrants map[string]*Row) compare.Field {
	if len(entrants) == 0 {
		return nil
	}
	scores := mapped(places, func(p place) compare.Series { return entrants[p.Method].Scores() })
	if scores = compare.OnCommonSeeds(scores); len(scores[0]) == 0 {
		return nil
	}
	for i, p := range places {
		switch entrants[p.Method].Verdict {
		case compare.Better:
			places[i].Better++
		case compare.Worse:
			places[i].Worse++
		}
	}
	return scores
}
