package report

import (
	"slices"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
)

// Row is the runs that differ by their seed alone. Its tags name the JSON's keys and the CSV's columns.
type Row struct {
	Label      string         `json:"label"`
	Method     string         `json:"method"`
	Params     map[string]any `json:"params"`
	Privileged bool           `json:"privileged"`
	// Seeds counts the runs with a score.
	Seeds    int          `json:"seeds"`
	Mean     metric.Value `json:"mean"`
	Std      metric.Value `json:"std"`
	LastMean metric.Value `json:"last_mean"`
	LastStd  metric.Value `json:"last_std"`
	Valid    metric.Value `json:"valid"`
	// Mismatched is MNLI's second score.
	MismatchedMean metric.Value `json:"mismatched_mean"`
	MismatchedStd  metric.Value `json:"mismatched_std"`

	// Pairs counts the seeds that the rival has too.
	Pairs     int          `json:"pairs"`
	Gain      metric.Value `json:"gain"`
	Low       metric.Value `json:"gain_low"`
	High      metric.Value `json:"gain_high"`
	P         metric.Value `json:"p"`
	HolmP     metric.Value `json:"p_holm"`
	Verdict   string       `json:"verdict"`
	ValidGain metric.Value `json:"valid_gain"`

	Seconds        metric.Value `json:"train_seconds"`
	TeacherSeconds metric.Value `json:"teacher_seconds"`
	Memory         metric.Value `json:"peak_memory_bytes"`
	// ToBase is the mean time to base's best validation score, over the seeds that Reached it.
	ToBase   metric.Value `json:"seconds_to_base"`
	Reached  int          `json:"reached_base"`
	NoiseAUC metric.Value `json:"noise_auc"`

	// PaperStd is as printed: it divides by 5. PaperP is from Welch's test, or for a single seed from
	// the paper's own spread.
	PaperMean metric.Value `json:"paper_mean"`
	PaperStd  metric.Value `json:"paper_std"`
	PaperP    metric.Value `json:"paper_p"`

	// Passes counts a backward one as two forward ones.
	ForwardPasses  metric.Value `json:"forward_passes"`
	BackwardPasses metric.Value `json:"backward_passes"`
	Passes         metric.Value `json:"passes"`

	// These set the method against its control, on the seeds that have one.
	ControlPairs   int          `json:"control_pairs"`
	ControlMean    metric.Value `json:"control_mean"`
	ControlStd     metric.Value `json:"control_std"`
	ControlGain    metric.Value `json:"control_gain"`
	ControlLow     metric.Value `json:"control_gain_low"`
	ControlHigh    metric.Value `json:"control_gain_high"`
	ControlP       metric.Value `json:"control_p"`
	ControlHolmP   metric.Value `json:"control_p_holm"`
	ControlVerdict string       `json:"control_verdict"`

	// Against is the rival's label. Finding says what is known where the verdict is unclear, and
	// SeedsNeeded how many seeds would decide.
	Against            string        `json:"against"`
	Test               compare.Looks `json:"test"`
	Margin             metric.Value  `json:"margin"`
	Finding            string        `json:"finding"`
	SeedsNeeded        metric.Value  `json:"seeds_needed"`
	ControlFinding     string        `json:"control_finding"`
	ControlSeedsNeeded metric.Value  `json:"control_seeds_needed"`
	LearningRate       metric.Value  `json:"learning_rate"`

	// Covers says which chance the interval allows for. LabelsNeeded is about how many test labels would
	// decide, where no number of seeds would. LargestClass is the score of always naming that class.
	Covers              compare.Cover `json:"covers"`
	LabelsNeeded        metric.Value  `json:"test_labels_needed"`
	LargestClass        metric.Value  `json:"largest_class_score"`
	ControlCovers       compare.Cover `json:"control_covers"`
	ControlLabelsNeeded metric.Value  `json:"control_test_labels_needed"`

	// Time is a multiple of base's, and includes the teacher's. It is rough if base ran on another machine.
	Time      metric.Value `json:"time"`
	roughTime bool

	// These are the decisions against its rival and its control.
	decision, controlDecision compare.Decision

	runs []*run // by seed
	// Its cost is set against base's, and its score against its rival's. Either may be nil.
	base, rival *Row
	ratesTried  int
}

const enoughSeeds = 5

func newRow(runs []*run) *Row {
	r := &Row{
		Method:       runs[0].Method,
		Params:       runs[0].record.Params,
		Privileged:   slices.ContainsFunc(runs, func(r *run) bool { return r.Privileged }),
		LearningRate: metric.Value(runs[0].record.LearningRate),
		runs:         runs,
	}
	for _, v := range []*metric.Value{
		&r.Gain, &r.Low, &r.High, &r.P, &r.HolmP, &r.SeedsNeeded, &r.ValidGain, &r.ToBase, &r.Time,
		&r.ControlGain, &r.ControlLow, &r.ControlHigh, &r.ControlP, &r.ControlHolmP, &r.ControlSeedsNeeded,
		&r.PaperMean, &r.PaperStd, &r.PaperP, &r.LabelsNeeded, &r.ControlLabelsNeeded,
	} {
		*v = compare.Undefined
	}
	r.Seeds = r.sample(score).N
	r.Mean, r.Std = moments(r.sample(score))
	r.LastMean, r.LastStd = moments(r.sample(func(r *run) metric.Value { return r.Last }))
	r.MismatchedMean, r.MismatchedStd = moments(r.sample(mismatched))
	r.Valid, _ = moments(r.sample(valid))
	r.Seconds, _ = moments(r.sample(func(r *run) metric.Value { return metric.Value(r.TrainSeconds) }))
	r.TeacherSeconds, _ = moments(r.sample(func(r *run) metric.Value { return metric.Value(r.TeacherSeconds) }))
	r.Memory, _ = moments(r.sample(func(r *run) metric.Value { return metric.Value(r.PeakMemoryBytes) }))
	r.NoiseAUC, _ = moments(r.sample(func(r *run) metric.Value { return r.NoiseAUC }))
	r.ControlMean, r.ControlStd = moments(r.sample(controlScore))
	r.LargestClass, _ = moments(r.sample(largestClass))
	r.countPasses()
	return r
}

func score(r *run) metric.Value { return r.Score }
func valid(r *run) metric.Value { return r.Valid }

func largestClass(r *run) metric.Value {
	if !r.heldOut.Known() {
		return compare.Undefined
	}
	return metric.Value(r.heldOut.Largest)
}

func mismatched(r *run) metric.Value {
	if value, ok := r.Scores["mismatched"]; ok {
		return value
	}
	return compare.Undefined
}

func moments(s compare.Sample) (mean, sd metric.Value) {
	return metric.Value(s.Mean), metric.Value(s.SD)
}

func (r *Row) sample(of func(*run) metric.Value) compare.Sample { return r.series(of).Sample() }

func (r *Row) series(of func(*run) metric.Value) compare.Series {
	return mapped(r.runs, func(run *run) compare.Score {
		return compare.Score{Seed: run.Seed, Value: of(run), HeldOut: run.heldOut}
	})
}

// Base returns the row of plain training in its table, or nil.
func (r *Row) Base() *Row { return r.base }

// Scores returns each run's seed and score.
func (r *Row) Scores() compare.Series { return r.series(score) }

// ControlScores returns those of the runs' controls. A run without one has an undefined score.
func (r *Row) ControlScores() compare.Series {
	scores := r.series(controlScore)
	for i, run := range r.runs {
		if run.hasControl() {
			scores[i].HeldOut = run.control.heldOut
		}
	}
	return scores
}

func (r *Row) withControl() compare.Pair {
	return compare.Pair{Method: r.Scores(), Rival: r.ControlScores()}
}

func (r *Row) overRival(of func(*run) metric.Value) compare.Comparison {
	return compare.Comparison{{Method: r.series(of), Rival: r.rival.series(of)}}
}

func (r *Row) setDecision(d compare.Decision) {
	r.Against = r.rival.Label
	r.Pairs, r.Gain = d.Seeds, d.Gain
	r.Low, r.High = d.Low, d.High
	r.P, r.HolmP = d.P, d.HolmP
	r.Verdict, r.Finding, r.SeedsNeeded = d.Verdict, d.Finding, d.Needed()
	r.decision, r.Covers, r.LabelsNeeded = d, d.Cover, d.LabelsNeeded()
	r.ValidGain = r.overRival(valid).Gain()
}

func (r *Row) isSequential() bool {
	return slices.ContainsFunc(r.runs, func(r *run) bool { return r.sequential })
}

func (r *Row) hasEpochs() bool {
	return slices.ContainsFunc(r.runs, func(r *run) bool { return r.epochs != nil })
}

func (r *Row) timeToBase() {
	goals := r.base.series(valid)
	times := r.sample(func(run *run) metric.Value {
		goal, seconds := float64(goals.At(run.Seed)), 0.0
		for _, e := range run.epochs {
			seconds += e.seconds
			if e.valid >= goal {
				return metric.Value(seconds)
			}
		}
		return compare.Undefined
	})
	r.ToBase, r.Reached = metric.Value(times.Mean), times.N
}

// name is the label, with a mark if the row is privileged.
func (r *Row) name() string { return withDagger(r.Label, r.Privileged) }

func withDagger(name string, privileged bool) string {
	if privileged {
		return name + " †"
	}
	return name
}
