package recommend

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/metric"
)

// advice says what to use, and what its trained run is worth.
func (a *Answer) advice(use *candidate) []string {
	sentences := []string{fmt.Sprintf("Use %v.", use)}
	if a.RunScore != nil {
		interval := strings.ReplaceAll(compare.ShowInterval(a.RunScoreRange[0], a.RunScoreRange[1], 1), "+", "")
		held := 0
		for _, class := range a.Classes {
			held += class.Size
		}
		sentence := fmt.Sprintf("Its %s is %s%% on %s (95%% interval %s)",
			a.Metric, percent(*a.RunScore), quantity.Count(held, "held-out example"), interval)
		if a.LargestClass != nil && a.LargestClass.Defined() {
			sentence += fmt.Sprintf(", and that of always naming the largest class %s%%", percent(*a.LargestClass))
		}
		sentences = append(sentences, sentence+".")
	}
	if a.measure != "" {
		sentences = append(sentences, "That is by labels with the mistakes which it corrects, so the true score may be much higher.")
	}
	if a.RefitOf != "" {
		sentences = append(sentences, "After it was scored, it was trained again on all labelled examples.")
	}
	return sentences
}

// ClassTable returns the lines of a table on the run's classes, with its header, and a note if some are left out.
// It has no lines unless the data is the user's own.
func (a *Answer) ClassTable() (lines [][]string, note string) {
	const most = 12
	classes := slices.DeleteFunc(slices.Clone(a.Classes), func(c metric.Class) bool { return c.Size == 0 })
	if len(classes) == 0 {
		return nil, ""
	}
	if len(classes) > most {
		slices.SortStableFunc(classes, func(x, y metric.Class) int { return cmp.Compare(x.Recall, y.Recall) })
		note = fmt.Sprintf("These %d of its %d classes have the least recall; --json has all.", most, len(classes))
		classes = classes[:most]
	}
	lines = [][]string{{"class", "examples", "precision", "recall"}}
	for _, c := range classes {
		lines = append(lines, []string{c.Name, fmt.Sprint(c.Size), cmp.Or(percent(c.Precision), "undefined"), percent(c.Recall)})
	}
	return lines, note
}

// finding gives the verdict, the gain and the cost, each in a sentence or two.
func (a *Answer) finding(c *contest) []string {
	if a.Base == nil || a.Challenger == nil {
		sentences := []string{"Undecided: the budget ended before plain training and a method had both run.", a.moreTime(c.budget)}
		if a.MoreSeconds.Defined() { // a training has begun, so it is not features that take the time
			return append(sentences, "Fewer --epochs need less.")
		}
		return sentences
	}
	sentences := []string{a.headline()}
	if len(a.Seeds) > 0 {
		sentences = append(sentences, a.gainInWords())
	}
	sentences = append(sentences, a.costInWords())
	if a.Verdict != Undecided && (a.Method != "base") != (a.Verdict == Better) {
		sentences = append(sentences, "The advice is for the cheaper of the two.")
	}
	if a.measure != "" {
		sentences = append(sentences, `"review --measure" finds the true gain: it asks about the test examples on which the two disagree.`)
	} else if compare.IsOpen(a.decision.Finding) {
		sentences = append(sentences, a.moreTime(c.budget))
	}
	return sentences
}

func (a *Answer) headline() string {
	name := a.Challenger.Method
	switch finding := a.decision.Finding; {
	case a.measure != "":
		return fmt.Sprintf("Undecided: the test labels have the mistakes that %s corrects, so their scores cannot tell.", name)
	case finding == compare.Useless:
		return fmt.Sprintf("Undecided: %s scores above plain training, but neither beats always naming the largest class.", name)
	case a.Verdict == Undecided && !compare.IsOpen(finding):
		return fmt.Sprintf("Undecided: %s is %s, but its stored runs have no predictions to tell of new ones. "+
			"--rerun makes them.", name, finding)
	case a.Verdict == Better && a.Interval[1] < a.Margin:
		return fmt.Sprintf("Better: %s beats plain training, but by less than %s.", name, points(a.Margin))
	case a.Verdict == Better:
		return fmt.Sprintf("Better: %s beats plain training.", name)
	case a.Verdict == Undecided && a.Interval[1] < a.Margin:
		return fmt.Sprintf("Undecided: %s gains less than %s over plain training, and it is not clear yet whether it loses.",
			name, points(a.Margin))
	case a.Verdict == Undecided:
		return fmt.Sprintf("Undecided: it is not clear yet whether %s beats plain training.", name)
	case a.Verdict == Same:
		return fmt.Sprintf("Same: %s, the best method tried, is within %s of plain training.", name, points(a.Margin))
	}
	return fmt.Sprintf("Worse: %s, the best method tried, scores below plain training.", name)
}

func (a *Answer) gainInWords() string {
	interval := "too few for an interval"
	if a.hasInterval() {
		interval = "95% interval " + compare.ShowInterval(metric.Value(a.Interval[0]), metric.Value(a.Interval[1]), 1)
	} else if !compare.IsOpen(a.decision.Finding) {
		interval = "the same with each"
	}
	return fmt.Sprintf("The gain of %s is %+.1f points of %s, %.1f against %.1f (%s that took no part in the choice; %s).",
		a.Challenger.Method, 100*a.Gain, a.Metric, 100*a.Score, 100*a.BaseScore,
		quantity.Count(len(a.Seeds), "seed"), interval)
}

// hasInterval reports whether the interval says more than the range of the scores does.
func (a *Answer) hasInterval() bool { return a.Interval[0] > -1 || a.Interval[1] < 1 }

func (a *Answer) costInWords() string {
	return fmt.Sprintf("A run with %s takes %s, which is %.1f times the %s of plain training.",
		a.Challenger.Method, quantity.Seconds(a.Challenger.Seconds),
		a.Challenger.Seconds/a.Base.Seconds, quantity.Seconds(a.Base.Seconds))
}

func (a *Answer) moreTime(budget float64) string {
	switch {
	case a.MoreSeconds.Defined():
		more := float64(a.MoreSeconds)
		return fmt.Sprintf("About %s more may decide: the same command with --budget %s goes on from the stored runs.",
			quantity.Roughly(more), budgetFlag(budget+more))
	case a.LabelsNeeded.Defined():
		return fmt.Sprintf("More time is unlikely to decide. More labels would: about %.0f test examples, where a run has %d.",
			float64(a.LabelsNeeded), a.decision.Labels)
	case len(a.Seeds) == 0:
		return "The same command with a larger --budget goes on from here."
	}
	return fmt.Sprintf("More time is unlikely to decide: the gain is too small beside its spread for %d seeds "+
		"to show. A wider --margin would.", mostPairs)
}

// budgetFlag rounds up, to what a user would type.
func budgetFlag(seconds float64) string {
	switch {
	case seconds < 120:
		return fmt.Sprintf("%.0fs", math.Ceil(seconds))
	case seconds < 5*3600:
		return fmt.Sprintf("%.0fm", math.Ceil(seconds/60))
	}
	return fmt.Sprintf("%.0fh", math.Ceil(seconds/3600))
}

func points(fraction float64) string {
	number := fmt.Sprintf("%.3g", 100*fraction)
	if number == "1" {
		return "1 point"
	}
	return number + " points"
}

// limits says what was tried, and what the interval does not cover.
func (a *Answer) limits(c *contest, outline *run.Outline) []string {
	if a.Base == nil || a.Challenger == nil {
		return []string{}
	}
	limits := []string{a.tried(len(c.candidates))}
	switch {
	case outline.TestSize == 0:
		limits = append(limits, "The data has no test labels. The scores are those of the validation set, which "+
			"also chose the winners and their epochs, so they are too high, and the gain may be.")
	case a.decision.Cover == compare.NewExamples && outline.FixedTest:
		limits = append(limits, fmt.Sprintf("The interval is about new examples from the same source. It covers the chance "+
			"in training, and that in which %s were collected.", quantity.Count(outline.TestSize, "test example")))
	case a.decision.Cover == compare.NewExamples:
		limits = append(limits, "The interval is about new examples from the same source. It allows for each seed's "+
			"cutting its split from the same examples, on which the winners were also chosen.")
	case outline.Own && len(a.Seeds) == 0: // there is no interval
	case outline.FixedTest:
		limits = append(limits, fmt.Sprintf("All seeds are scored on the same %s. The interval covers the chance in "+
			"training, and not that in which examples these are.", quantity.Count(outline.TestSize, "test example")))
	default:
		limits = append(limits, "Each seed cuts its own split of the same examples. The interval covers the chance in "+
			"training and in the cut, on this dataset. It does not cover that of collecting another, and the race's "+
			"validation examples are among the later seeds' test examples.")
	}
	if outline.ValidErrs && amends(a.Challenger.Method) {
		limits = append(limits, "The validation labels have mistakes, and favour the methods that learn them. So amend "+
			"was confirmed whatever its place in the race.")
	}
	switch setting := outline.Setting; {
	case setting.Noisy() && !setting.NoisyValid:
		limits = append(limits, "The validation labels are clean, as those of really noisy data are not; "+
			"--valid-labels noisy takes that help away.")
	case outline.Own && !outline.TrueTest:
		limits = append(limits, "The test labels may be as wrong as the rest, which hides part of a gain against noise.")
	}
	return limits
}

func (a *Answer) tried(candidates int) string {
	var methods []string
	bases := 0
	for _, each := range a.Race {
		switch {
		case each.Seeds == 0:
		case each.Method == "base":
			bases++
		case !slices.Contains(methods, each.Method):
			methods = append(methods, each.Method)
		}
	}
	text := fmt.Sprintf("Plain training is %s, the best of %d on validation scores. Of the methods, it tried %s.",
		a.Base.Name, bases, strings.Join(methods, ", "))
	if len(a.Race) < candidates {
		text += fmt.Sprintf(" The budget had room for %d of %d candidates.", len(a.Race), candidates)
	}
	return text
}
