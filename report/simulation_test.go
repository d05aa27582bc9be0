package report

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/compare"
)

// simulated is a sweep that starts with five seeds, and has at most 30. Its scores have a deviation of
// 2 points around a level that the seed sets.
type simulated struct {
	// gains are the methods' true ones. They and the margin are in points.
	gains  []float64
	margin float64
	// unmarked leaves the report to think that the number of seeds was fixed.
	unmarked bool
}

// run labels each row by its true gain.
func (s simulated) run(stream *rand.Rand) []*Row {
	const first, most = 5, 30
	table := &Table{Rows: []*Row{{Method: "base"}}}
	for _, gain := range s.gains {
		table.Rows = append(table.Rows, &Row{Method: "m", Label: fmt.Sprint(gain)})
	}
	gains := append([]float64{0}, s.gains...)
	for seed := range int64(most) {
		level := 70 + 5*stream.NormFloat64()
		for i, r := range table.Rows {
			if i == 0 || seed < first || compare.IsOpen(r.Finding) {
				added := fake("d", "gcn", r.Method, seed, (level+gains[i]+2*stream.NormFloat64())/100)
				added.sequential = !s.unmarked
				r.runs = append(r.runs, added)
			}
		}
		if seed+1 < first {
			continue
		}
		table.judge(Options{Against: "base", Margin: s.margin / 100})
		if !anyRow(func(r *Row) bool { return compare.IsOpen(r.Finding) })(table) {
			break
		}
	}
	return table.Rows[1:]
}

func TestAddingSeedsKeepsTheErrorRate(t *testing.T) {
	const sweeps = 1000
	falseVerdict := func(r *Row) bool { return r.Label == "0" && r.Verdict != compare.Unclear }
	leaning := func(r *Row) bool { return r.Verdict != compare.Unclear || strings.HasPrefix(r.Finding, "likely") }
	isBetter := func(r *Row) bool { return r.Verdict == compare.Better }
	isSame := func(r *Row) bool { return r.Finding == compare.NoDifference }
	dismissed := func(r *Row) bool { return r.Finding == compare.NoDifference || r.Finding == compare.NoGain }
	for _, c := range []struct {
		name        string
		sweep       simulated
		event       func(*Row) bool
		least, most float64
	}{
		{"no effect gets a verdict", simulated{[]float64{0}, 1, false}, falseVerdict, 0, 5},
		{"the same by the test for fixed seeds", simulated{[]float64{0}, 1, true}, falseVerdict, 15, 100},
		{"the same beside two real effects", simulated{[]float64{6, -6, 0, 0}, 1, false}, falseVerdict, 0, 5},
		{"one of five without effect is at least likely", simulated{make([]float64, 5), 1, false}, leaning, 0, 5},
		{"a gain as large as the margin is dismissed", simulated{[]float64{3}, 3, false}, dismissed, 0, 5},
		{"no effect is no real difference", simulated{[]float64{0}, 3, false}, isSame, 80, 100},
		{"a gain of 3 points is better", simulated{[]float64{3}, 1, false}, isBetter, 80, 100},
	} {
		stream, count := rand.New(rand.NewPCG(1, 2)), 0
		for range sweeps {
			if slices.ContainsFunc(c.sweep.run(stream), c.event) {
				count++
			}
		}
		percent := 100 * float64(count) / sweeps
		t.Logf("%s: %.1f%%", c.name, percent)
		if percent < c.least || percent > c.most {
			t.Errorf("that is not from %v%% to %v%%", c.least, c.most)
		}
	}
}

// Here the validation score is the test score, as in GLUE.
func TestPickingRatesKeepsTheErrorRate(t *testing.T) {
	const tables = 1000
	stream, found := rand.New(rand.NewPCG(1, 2)), 0
	for range tables {
		var runs []*run
		for _, rate := range []float64{0.1, 0.01, 0.001} {
			runs = append(runs, atRate(filter(noEffect(stream, "d", 5, 1e6), func(r *run) bool {
				return r.Method == "base" || r.Method == "method_1"
			}), rate)...)
		}
		if tune(tabulate(runs, defaults), defaults)[0].Rows[1].Verdict != compare.Unclear {
			found++
		}
	}
	t.Logf("%d of %d tables have a verdict", found, tables)
	if found > tables/20 {
		t.Error("that is too many")
	}
}
