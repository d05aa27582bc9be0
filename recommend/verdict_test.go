package recommend_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/recommend"
	"github.com/curbench-go/curbench/report"
	"github.com/curbench-go/curbench/sweep"
)

// storeScores trains base and a method on the seeds that confirm a question's answer, and gives their
// stored runs scores with a gain.
func storeScores(t *testing.T, q recommend.Question, options curbench.Options, gain, sd float64) *sweep.Plan {
	plan := &sweep.Plan{}
	for i, z := range []float64{-1, 1, 0, 1, -1, 0, 1, -1} {
		for name, score := range map[string]float64{"base": 0.5, q.Methods[0]: 0.5 + gain + sd*z} {
			config := q.Config
			config.Net, config.Method = q.Nets[0], name
			config.Seed += 100 + int64(i)
			result, err := curbench.Run(t.Context(), config, options)
			testenv.Must(t, err)
			result.Score, result.Test = metric.Value(score), metric.Value(score)
			result.DataStatus = data.Generated // so that the scores are all that counts
			testenv.Must(t, store.Folder(result.Dir).Seal(result))
			plan.Runs = append(plan.Runs, config)
		}
	}
	return plan
}

func TestTheSameScoresGetTheSameVerdictEverywhere(t *testing.T) {
	for _, c := range []struct {
		gain, sd           float64
		reported, headline string
		verdict            recommend.Verdict
	}{
		{0.05, 0.005, "better", "Better: idle beats plain training.", "better"},
		{0.005, 0.0001, "better", "but by less than 1 point.", "better"},
		{0, 0.001, "no real difference", "Same: idle", "same"},
		{-0.005, 0.0001, "worse", "Worse: idle", "worse"},
		{-0.05, 0.005, "worse", "Worse: idle", "worse"},
	} {
		q := question(t, "idle")
		q.Config.Epochs = 1
		q.Config.Schedule = "constant" // so that each side has one candidate
		options := curbench.Options{Out: t.TempDir(), Device: "cpu"}
		plan := storeScores(t, q, options, c.gain, c.sd)
		wantReported := func(test string) {
			r, err := report.Read(options.Out)
			testenv.Must(t, err)
			row := r.Tables()[0].Row("idle")
			if cmp.Or(row.Finding, row.Verdict) != c.reported || string(row.Test) != test {
				t.Errorf("a gain of %v is not %s by the %s test: %+v", c.gain, c.reported, test, row)
			}
		}
		wantReported("fixed")

		outcomes, err := plan.RunUntilDecided(t.Context(), sweep.Options{Options: options}, sweep.Goal{})
		testenv.Must(t, err)
		if len(outcomes) != len(plan.Runs) {
			t.Errorf("a gain of %v did not decide the sweep", c.gain)
		}
		wantReported("sequential")

		answer := ask(t, q, options.Out)
		var page strings.Builder
		testenv.Must(t, answer.WriteHTML(&page))
		if answer.Verdict != c.verdict || !strings.Contains(page.String(), c.headline) {
			t.Errorf("a gain of %v is %s: %q", c.gain, answer.Verdict, answer.Summary)
		}
	}
}
