package recommend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
)

// Verdict says how the best method compares with the best plain training.
type Verdict string

// The verdicts.
const (
	// Better and Worse say that the gain's interval lies above 0, or below it, as they do in a report.
	Better Verdict = compare.Better
	Worse  Verdict = compare.Worse
	// Same says that the interval holds 0 and lies within the margin: a report's "no real difference".
	Same Verdict = "same"
	// Undecided says that the budget ended first, that the test labels are too few or have mistakes, or that the method
	// does not beat naming the largest class.
	Undecided Verdict = "undecided"
)

// Answer is what to train with, and the evidence. Scores are fractions, and are undefined where no run
// gives them.
type Answer struct {
	Verdict Verdict `json:"verdict"`
	// Net, Method and Params are what to use, which may be base. They are empty if no run has finished.
	Net    string         `json:"net"`
	Method string         `json:"method"`
	Params map[string]any `json:"params"`

	// Score is the mean test score of the Challenger, and BaseScore that of the Base, over the Seeds.
	Score     metric.Value `json:"score"`
	BaseScore metric.Value `json:"base_score"`
	// Gain is their difference, and Interval its 95% confidence interval.
	Gain     metric.Value `json:"gain"`
	Interval [2]float64   `json:"interval"`
	Seeds    []int64      `json:"seeds"`

	// Run is the folder of a trained run of what to use, and Command a line for a shell that repeats it.
	Run     string `json:"run"`
	Command string `json:"command"`
	// RefitOf, unless empty, says that Run was trained on all examples. The scores below are then those of the
	// run in this folder, which held some out.
	RefitOf string `json:"refit_of,omitempty"`
	// Next has the commands that put Run to use.
	Next []Step `json:"next"`
	// These are there for own data. RunScore is that run's test score, with a 95% interval on new examples,
	// and LargestClass the score of always naming that class on the same examples.
	RunScore      *metric.Value    `json:"run_score,omitempty"`
	RunScoreRange *[2]metric.Value `json:"run_score_range,omitempty"`
	LargestClass  *metric.Value    `json:"largest_class_score,omitempty"`
	Classes       []metric.Class   `json:"classes,omitempty"`

	// Seconds is what this call took. MoreSeconds is about how much more budget would decide, if the
	// verdict is Undecided and that can be told.
	Seconds     float64      `json:"seconds"`
	MoreSeconds metric.Value `json:"more_seconds"`
	// LabelsNeeded is about how many test labels would decide, where no number of seeds would.
	LabelsNeeded metric.Value `json:"test_labels_needed"`

	Data   string        `json:"data"`
	Metric metric.Metric `json:"metric"`
	Margin float64       `json:"margin"`
	// Challenger and Base won the race, with a method and without one. Either may be nil.
	Challenger *Candidate `json:"challenger"`
	Base       *Candidate `json:"base"`
	// Race lists all that took part, those that lasted longest first.
	Race []Candidate `json:"race"`

	// Summary is the answer in sentences, and Limits says what it does not cover.
	Summary  []string `json:"summary"`
	Limits   []string `json:"limits"`
	Warnings []string `json:"warnings"`
	// The Summary is the Advice, on what to use and how good it is, and then the Finding on the best method.
	Advice, Finding []string `json:"-"`

	scores   compare.Pair // of the Seeds
	decision compare.Decision
	measure  string // the command that would decide, where the test labels cannot
}

// Candidate is one way to train, and how it did in the race.
type Candidate struct {
	// Name has the net, the method, the parameters that were set and the learning rate.
	Name         string         `json:"name"`
	Net          string         `json:"net"`
	Method       string         `json:"method"`
	Params       map[string]any `json:"params"`
	LearningRate float64        `json:"learning_rate"`
	// Schedule is empty for that of the net's recipe.
	Schedule string `json:"schedule,omitempty"`
	// Valid is its mean validation score over as many Seeds as it lasted.
	Valid metric.Value `json:"valid"`
	Seeds int          `json:"seeds"`
	// Seconds is the mean time of a run, with its teacher's, judge's and probes'.
	Seconds float64 `json:"seconds"`
	// Failure says why it was dropped, if not for its scores.
	Failure string `json:"failure,omitempty"`
}

// emptyAnswer is the answer before any run. No score leaves the range from -1 to 1.
func emptyAnswer(margin float64) *Answer {
	return &Answer{
		Verdict:      Undecided,
		Params:       map[string]any{},
		Score:        compare.Undefined,
		BaseScore:    compare.Undefined,
		Gain:         compare.Undefined,
		Interval:     [2]float64{-1, 1},
		Seeds:        []int64{},
		MoreSeconds:  compare.Undefined,
		LabelsNeeded: compare.Undefined,
		Margin:       margin,
		Race:         []Candidate{},
		Next:         []Step{},
		Limits:       []string{},
		Warnings:     []string{},
	}
}

// unread is the answer when the budget ended while the data was read.
func unread(q Question, seconds float64) *Answer {
	a := emptyAnswer(q.Margin)
	a.Data = q.Config.Data
	a.Seconds = seconds
	a.Finding = []string{"Undecided: the budget ended before the data and the nets were read. Give a larger one."}
	a.Summary = a.Finding
	return a
}

func newAnswer(c *contest, final *comparison, field *lineup, w *workers) *Answer {
	a := emptyAnswer(c.margin)
	a.Verdict = final.verdict()
	a.Data = field.outline.Data
	a.Metric = field.outline.Metric
	a.Challenger = c.describe(final.challenger)
	a.Base = c.describe(final.base)
	a.addScores(final)
	a.addRace(c)
	if more := c.moreSeconds(final); a.Verdict == Undecided && more > 0 {
		a.MoreSeconds = metric.Value(more)
	}

	use := final.toUse(c.margin)
	if c.testErrs && a.Verdict != Better && final.base != nil && a.Challenger != nil && amends(a.Challenger.Method) {
		a.Verdict, use = Undecided, final.challenger
		a.MoreSeconds, a.LabelsNeeded = compare.Undefined, compare.Undefined
		a.measure = measureCommand(final, w.options)
	}
	if use != nil {
		a.offer(c, w, use, field)
		a.Advice = a.advice(use)
	}
	if a.measure != "" {
		a.Next = append(a.Next, Step{"to find amend's true gain", a.measure})
	}
	for _, reason := range field.leftOut {
		a.Warnings = append(a.Warnings, "left out: "+reason)
	}
	a.Finding = a.finding(c)
	a.Summary = slices.Concat(a.Advice, a.Finding)
	a.Limits = a.limits(c, field.outline)
	return a
}

func (a *Answer) addScores(final *comparison) {
	widest := 1.0
	if a.Metric == metric.Matthews || a.Metric == metric.Spearman { // these can be negative
		widest = 2
	}
	a.Interval = [2]float64{-widest, widest}
	if final.Low.Defined() {
		a.Interval = [2]float64{max(float64(final.Low), -widest), min(float64(final.High), widest)}
	}
	a.scores = final.scores
	for _, score := range a.scores.Method {
		a.Seeds = append(a.Seeds, score.Seed)
	}
	a.Score = metric.Value(a.scores.Method.Sample().Mean)
	a.BaseScore = metric.Value(a.scores.Rival.Sample().Mean)
	a.Gain = final.Gain
	a.decision = final.Decision
	a.LabelsNeeded = final.LabelsNeeded()
}

func (a *Answer) addRace(c *contest) {
	for _, each := range c.candidates {
		if len(each.runs) > 0 || each.failure != nil {
			a.Race = append(a.Race, *c.describe(each))
		}
		if each.failure != nil && each.failure.Error() != privileged {
			a.Warnings = append(a.Warnings, fmt.Sprintf("dropped %v: %v", each, each.failure))
		}
	}
	slices.SortStableFunc(a.Race, func(x, y Candidate) int {
		return cmp.Or(y.Seeds-x.Seeds, cmp.Compare(y.Valid, x.Valid))
	})
}

// describe returns nil for nil.
func (c *contest) describe(each *candidate) *Candidate {
	if each == nil {
		return nil
	}
	seeds := each.streak(c.firstSeed)
	described := &Candidate{
		Name:         each.String(),
		Net:          each.config.Net,
		Method:       each.config.Method,
		Params:       map[string]any{},
		LearningRate: each.rate,
		Schedule:     each.config.Schedule,
		Valid:        metric.Value(each.valid(c.firstSeed, seeds)),
		Seeds:        seeds,
		Seconds:      each.seconds(),
	}
	maps.Copy(described.Params, each.config.Params)
	if each.failure != nil {
		described.Failure = each.failure.Error()
	}
	return described
}
