package report

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

// gaining returns runs whose gains over a score of 0.5 have a mean and a deviation, in points.
func gaining(method string, mean, sd float64) []*run {
	var scores []float64
	for _, z := range []float64{-1, -1, 0, 1, 1} {
		scores = append(scores, 0.5+(mean+sd*z)/100)
	}
	return seeds("d", method, scores...)
}

func TestFindings(t *testing.T) {
	r := reportOf(slices.Concat(
		gaining("base", 0, 0),
		gaining("wins", 10, 1),
		gaining("same", 0.1, 0.5),
		gaining("falls", -38, 19),
		gaining("dips", -2, 2),
		gaining("noisy", 2, 4),
	))
	// With 4 degrees of freedom an interval is ±1.242 deviations. For falls t = 4.47 and p = 0.011, which
	// is the second smallest of five: Holm's p is 0.044.
	wantParts(t, written(t, r, "text"),
		"On d with gcn, wins is better than base, by 10.00 points of accuracy (95% interval +8.76 to +11.24, 5 seeds). "+
			"Against base, falls is worse; same makes no real difference; dips brings no gain; "+
			"noisy has too few seeds to tell. About 10 seeds would decide the nearest open verdict",
		"-0.52 to +0.72 0.678 unclear no real difference",
		// The next verdict needs p < 0.05/3: t = √n reaches 2.93 at 10 seeds, and t = √n/2 reaches 2.56 at 27.
		"-4.48 to +0.48 0.267 unclear no gain 10",
		"unclear too few seeds 27")

	// Among two more methods, Holm's p for falls is 0.066, and Benjamini and Hochberg's 0.039.
	runs := slices.Concat(gaining("x", 0, 3), gaining("y", 0, 0)[:4])
	for _, row := range r.tables[0].Rows {
		runs = append(runs, row.runs...)
	}
	wantParts(t, written(t, reportOf(runs), "text"),
		"0.066 unclear likely worse 6", "+0.00 unclear too few seeds 5")
	wantParts(t, written(t, newReport(runs, nil, Options{Against: "base", Margin: 0.05}), "text"),
		"dips, same and x make no real difference", "within −5 to +5")
}

func TestTheAnswerIsNotPickedOnTestScoresOrPrivileged(t *testing.T) {
	base := gaining("base", 0, 0)
	knows := each(gaining("knows", 30, 1), func(r *run) { r.Privileged = true })
	lucky := each(gaining("lucky", 20, 1), func(r *run) { r.Valid = 0.5 })
	solid := gaining("solid", 10, 1)
	for _, c := range []struct {
		runs []*run
		want string
	}{
		{base, "Nothing is compared"},
		{
			slices.Concat(base, knows),
			"no method without a privilege (†) is shown to be better than base. Against base, knows † is better.",
		},
		{slices.Concat(base, knows, lucky, solid), "solid is better than base, by 10.00"},
		{
			slices.Concat(base, solid, controls(solid, 0.6, 0.6, 0.6, 0.6, 0.6)),
			"but not shown to be better than plain training at equal cost",
		},
		{
			slices.Concat(base, solid, seeds("e", "base", 0.5, 0.5), seeds("e", "solid", 0.9, 0.5)),
			"No method is shown to be better than base in the mean of a setting's tasks. " +
				"These are on single tasks, where chance alone gives one in 20: solid on d, gcn.",
		},
	} {
		wantParts(t, reportOf(c.runs).answer(), c.want)
	}
}

func TestAgainstAnotherMethod(t *testing.T) {
	out := t.TempDir()
	rival := func(k int, gain float64, valid metric.Value) []*run {
		return each(gaining("rival", gain, 0), func(r *run) {
			r.record.Params = map[string]any{"k": k}
			r.Valid = valid
		})
	}
	mine := slices.Concat(gaining("mine", 11, 4), seeds("e", "mine", 1))
	for _, r := range slices.Concat(gaining("base", 0, 1), rival(1, 5, 0.5), rival(2, 10, 0.9), mine) {
		save(t, out, r)
	}
	against := func(name string) string {
		r, err := ReadWith(Options{Against: name, Benchmark: true}, out)
		testenv.Must(t, err)
		return written(t, r, "text")
	}
	wantParts(t, against("rival"),
		"no method is shown to be better than rival k=2",
		"base 5 50.00 ± 1.00 -10.00 -11.24 to -8.76 <0.001 worse",
		"mine 5 61.00 ± 4.00 +1.00 -3.97 to +5.97",
		"no rival run with the same config, and are not tested: e, gcn")
	wantParts(t, against("rival k=1"), "mine 5 61.00 ± 4.00 +6.00", "Gains are over rival k=1")

	_, err := ReadWith(Options{Against: "rivl"}, out)
	testenv.WantError(t, err, "rivl", "rival k=1")
	for _, margin := range []float64{-0.01, 1, math.NaN()} {
		_, err = ReadWith(Options{Margin: margin}, out)
		testenv.WantError(t, err, "the margin is a fraction")
	}
}

func TestMarkedRunsGetTheSequentialTest(t *testing.T) {
	out := t.TempDir()
	runs := each(slices.Concat(gaining("base", 0, 0), gaining("m", 3, 2)), func(r *run) {
		r.record.Data, r.Data = "nci1", "nci1"
		r.record.Epochs = 200
		r.Epochs = 200
		r.DataStatus = data.Official
	})
	for _, r := range runs {
		save(t, filepath.Join(out, "a"), r)
	}
	read := func() (base, m *Row) {
		r, err := Read(out)
		testenv.Must(t, err)
		return r.tables[0].Rows[0], r.tables[0].Rows[1]
	}
	if base, m := read(); m.Verdict != compare.Better || m.Test != "fixed" || !base.PaperP.Defined() {
		t.Errorf("with a fixed number of seeds the row is %+v", m)
	}

	// A marked copy of one run is enough. The evidence is √(0.25/5.25)·(1 − 15²/(5.25·61))^−2.5 = 4.52.
	testenv.Must(t, save(t, filepath.Join(out, "b"), runs[7]).MarkSequential())
	base, m := read()
	if m.Verdict != compare.Unclear || math.Abs(float64(m.P)-1/4.52) > 1e-3 || m.Low > 0 || base.PaperP.Defined() {
		t.Errorf("with added seeds the row is %+v", m)
	}
}
