package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

func (r *Row) isTested() bool { return r.Verdict != "" }

// comparing returns the tables in which some method is tested. A teacher's is not among them.
func comparing(tables []*Table) []*Table { return filter(tables, anyRow((*Row).isTested)) }

// answer says in three sentences at most what helps, what became of the rest, and what is still open.
func (r *Report) answer() string {
	tables := comparing(r.final)
	tested := filter(rowsOf(tables), (*Row).isTested)
	var sentences []string
	switch {
	case len(tables) == 0:
		return fmt.Sprintf("Nothing is compared: no table has both %s and another method.", r.options.Against)
	case r.boards == nil:
		t := tables[max(slices.IndexFunc(tables, anyRow((*Row).hasGain)), 0)]
		tested = filter(t.Rows, (*Row).isTested)
		first, winner := t.answer(tested)
		others := filter(tested, func(r *Row) bool { return r != winner })
		sentences = []string{first, namedOutcomes(others)}
	default:
		answer, found := r.answerAcross()
		if found {
			return answer
		}
		sentences = []string{answer}
	}
	sentences = append(sentences, stillOpen(tested))
	return strings.Join(filter(sentences, func(s string) bool { return s != "" }), " ")
}

const fairMethod = "method without a privilege (†)"

func (r *Row) winsFairly() bool { return r.Verdict == compare.Better && !r.Privileged }

// winner returns, of the rows that win fairly, the best on the validation set.
func (t *Table) winner() *Row {
	winners := filter(t.Rows, (*Row).winsFairly)
	if winners == nil {
		return nil
	}
	return cmp.Or(pick(winners, false), winners[0])
}

// answer returns the row that it speaks of too, if any.
func (t *Table) answer(tested []*Row) (sentence string, subject *Row) {
	where := fmt.Sprintf("On %s with %s", t.Data, t.Net)
	if t.Variant != "" {
		where += fmt.Sprintf(" (%s)", t.Variant)
	}
	winner := t.winner()
	if winner == nil {
		kind := "method"
		if slices.ContainsFunc(tested, func(r *Row) bool { return r.Verdict == compare.Better }) {
			kind = fairMethod
		}
		return fmt.Sprintf("%s, no %s is shown to be better than %s.", where, kind, tested[0].rival.name()), nil
	}
	sentence = fmt.Sprintf("%s, %s is better than %s, by %.2f points of %s (%s)",
		where, winner.Label, winner.rival.name(), 100*winner.Gain, t.Metric,
		certainty(winner.interval(), winner.Pairs))
	switch winner.ControlVerdict {
	case compare.Better:
		sentence += ", and better than plain training at equal cost"
	case compare.Worse:
		sentence += ", but worse than plain training at equal cost"
	case compare.Unclear:
		sentence += ", but not shown to be better than plain training at equal cost"
	}
	return sentence + ".", winner
}

func certainty(interval string, seeds int) string {
	if interval == "" {
		return "the same with each of " + quantity.Count(seeds, "seed")
	}
	return fmt.Sprintf("95%% interval %s, %s", interval, quantity.Count(seeds, "seed"))
}

// outcomes are all that a tested row can come to, with what is said of one row and of several.
var outcomes = []struct{ outcome, one, several string }{
	{compare.Better, "is better", "are better"},
	{compare.LikelyBetter, "is likely better", "are likely better"},
	{compare.Worse, "is worse", "are worse"},
	{compare.LikelyWorse, "is likely worse", "are likely worse"},
	{compare.NoDifference, "makes no real difference", "make no real difference"},
	{compare.NoGain, "brings no gain", "bring no gain"},
	{compare.TooFewSeeds, "has too few seeds to tell", "have too few seeds to tell"},
	{compare.TooFewLabels, "has too few test labels to tell", "have too few test labels to tell"},
	{compare.Useless, "does not beat naming the largest class", "do not beat naming the largest class"},
	{compare.BetterHere, "is better on these test examples", "are better on these test examples"},
	{compare.WorseHere, "is worse on these test examples", "are worse on these test examples"},
	{compare.SameHere, "is the same on these test examples", "are the same on these test examples"},
}

// clauses has one for each outcome that some rows came to.
func clauses(rows []*Row) (all []string) {
	for _, o := range outcomes {
		alike := filter(rows, func(r *Row) bool { return cmp.Or(r.Finding, r.Verdict) == o.outcome })
		if len(alike) == 1 {
			all = append(all, and(mapped(alike, (*Row).name))+" "+o.one)
		} else if len(alike) > 1 {
			all = append(all, and(mapped(alike, (*Row).name))+" "+o.several)
		}
	}
	return all
}

func namedOutcomes(rows []*Row) string {
	if len(rows) == 0 {
		return ""
	}
	return fmt.Sprintf("Against %s, %s.", rows[0].rival.name(), strings.Join(clauses(rows), "; "))
}

func stillOpen(tested []*Row) string {
	open := filter(tested, func(r *Row) bool { return compare.IsOpen(r.Finding) })
	if open == nil {
		return ""
	}
	estimated := filter(open, func(r *Row) bool { return r.SeedsNeeded.Defined() })
	which := "the nearest open verdict"
	if len(open) == 1 {
		which = "the open verdict"
	}
	if short := filter(open, func(r *Row) bool { return r.LabelsNeeded.Defined() }); short != nil && estimated == nil {
		nearest := slices.MinFunc(short, func(a, b *Row) int { return cmp.Compare(a.LabelsNeeded, b.LabelsNeeded) })
		return fmt.Sprintf("More seeds are unlikely to decide %s; about %.0f test labels would, where a run has %d.",
			which, float64(nearest.LabelsNeeded), nearest.decision.Labels)
	}
	advice := `"sweep --until-decided" adds seeds where they are needed`
	switch {
	case open[0].runs[0].record.Outside:
		advice = `"report --sequential" allows for the seeds that you add`
	case open[0].isSequential():
		advice = `"sweep --until-decided" goes on with a higher --max-seeds`
	}
	if estimated == nil {
		return "The command " + advice + "."
	}
	nearest := slices.MinFunc(estimated, func(a, b *Row) int { return cmp.Compare(a.SeedsNeeded, b.SeedsNeeded) })
	return fmt.Sprintf("About %.0f seeds would decide %s; %s.", float64(nearest.SeedsNeeded), which, advice)
}
