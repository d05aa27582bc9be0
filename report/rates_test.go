package report

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

func atRate(runs []*run, rate float64, valid ...metric.Value) []*run {
	for i, r := range runs {
		r.record.LearningRate = rate
		if valid != nil {
			r.Valid = valid[i]
		}
	}
	return runs
}

// sweptRates has a method that beats base at each rate, and loses when both pick theirs.
func sweptRates(name string) []*run {
	return slices.Concat(
		atRate(seeds(name, "base", 0.5, 0.5, 0.5), 0.1, 0.5, 0.5, 0.5),
		atRate(seeds(name, "base", 0.8, 0.81, 0.79), 0.01, 0.8, 0.8, 0.8),
		atRate(seeds(name, "base", math.NaN()), 10, compare.Undefined),
		atRate(seeds(name, "m", 0.7, 0.7, 0.7), 0.1, 0.7, 0.7, 0.7),
		// It is best on the test set, and on the validation set only by a seed that the other rate lacks.
		atRate(seeds(name, "m", 0.9, 0.9, 0.9, 0.9), 0.01, 0.69, 0.69, 0.69, 1),
	)
}

func TestRatesArePickedOnValidation(t *testing.T) {
	r := reportOf(sweptRates("a"))
	wantParts(t, written(t, r, "text"),
		"On a with gcn (best lr), no method is shown to be better than base. Against base, m is worse.",
		"base 0.01 3 80.00 ± 1.00 m 0.1 3 70.00 ± 0.00 -10.00 -12.48 to -7.52",
		"a, gcn (lr 0.1)", "more learning rates to pick from than others")

	var decoded struct {
		Tables, Tuned []any
	}
	both := reportOf(slices.Concat(sweptRates("a"), sweptRates("b")))
	testenv.Must(t, json.Unmarshal([]byte(written(t, both, "json")), &decoded))
	entry := both.boards[0].Entries[0]
	if len(decoded.Tables) != 6 || len(decoded.Tuned) != 2 || len(entry.Gains) != 2 || entry.losses() != 2 {
		t.Errorf("%d tables and %d tuned ones have the entry %+v", len(decoded.Tables), len(decoded.Tuned), entry)
	}
	if r.boards != nil {
		t.Error("the rates of one dataset have a leaderboard")
	}
}

func TestARateWithOneSeedDoesNotBeatOneWithTwelve(t *testing.T) {
	twelve := slices.Repeat([]float64{0.7}, 12)
	r := reportOf(slices.Concat(atRate(seeds("d", "base", twelve...), 0.01), atRate(seeds("d", "base", 0.71), 0.1)))
	if best := r.tuned()[0].Rows[0]; best.Seeds != 12 {
		t.Errorf("the best rate is %v", best.LearningRate)
	}
}

func TestMethodsByDataset(t *testing.T) {
	r := reportOf(slices.Concat(
		sweptRates("a"),
		seeds("b", "base", 0.9), // a teacher
		seeds("b-noise-0.4", "base", 0.5, 0.6, 0.7),
		each(seeds("b-noise-0.4", "knows", 0.7, 0.81, 0.89), func(r *run) { r.Privileged = true }),
	))
	wantParts(t, written(t, r, "markdown"),
		"## Methods by dataset, gcn, accuracy",
		"| method | a, standard, best lr | b, noise-0.4 | | :-- | --: | --: | "+
			"| base | 80.00 ± 1.00 | 60.00 ± 10.00 | | knows | – | †▲ 80.00 ± 9.54 | | m | ▼ 70.00 ± 0.00 | – |")
	fragment := written(t, r, "latex-table")
	wantParts(t, fragment, `m & $\bigtriangledown$ 70.00 $\pm$ 0.00 & – \\`, "% Warning: With fewer than 5 seeds")
	if strings.Contains(fragment, "document") || strings.Count(fragment, `\begin{table}`) != 1 {
		t.Errorf("the fragment is:\n%s", fragment)
	}
}

func TestABoardAgainstAnotherMethod(t *testing.T) {
	var runs []*run
	for _, name := range []string{"a", "b"} {
		runs = slices.Concat(runs,
			seeds(name, "base", 0.4, 0.41, 0.39), seeds(name, "rival", 0.6, 0.6, 0.6), seeds(name, "m", 0.8, 0.81, 0.79))
	}
	wantParts(t, written(t, newReport(runs, nil, Options{Against: "rival", Margin: 0.01}), "text"),
		"m is better than rival, by 20.0 points", "m ▲ +20.0 +17.5 to +22.5 2 0", "base ▼ −20.0 −22.5 to −17.5 2 2",
		"a, gcn 60.00 ± 0.00 m 80.00 ± 1.00 +20.00")
}
