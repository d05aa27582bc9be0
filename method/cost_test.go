package method

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/train"
)

func TestCosts(t *testing.T) {
	// Two epochs on 24 examples. The meta methods hold out 6, and take 5 of those to each of 8 steps.
	const trained, meta = 2 * 18, 8 * 5
	for words, want := range map[string]train.Cost{
		"base":                              {Forward: 48, Backward: 48},
		"spl grow_epochs=2":                 {Forward: 24 + 12 + 24, Backward: 12 + 24},
		"ttcl grow_epochs=4":                {Forward: 24 + 6 + 12, Backward: 6 + 12},
		"screener_net":                      {Forward: 2 * 48, Backward: 2 * 48},
		"coteaching":                        {Forward: 2 * 48, Backward: 2 * 48},
		"mw_net meta_split=0.25":            {Forward: trained + meta, Backward: 3*trained + meta},
		"dds meta_split=0.25":               {Forward: 2*trained + meta, Backward: 3*trained + meta},
		"mcl schedule_epoch=2 warm_epoch=2": {Forward: 24 + 24 + 48, Backward: 24 + 48},
	} {
		job := testnet.Job(t, "gcn", configure(t, words, 2), 2, data.Setting{})
		if got := testnet.Fit(t, job).Cost; got != want {
			t.Errorf("%s costs %v, not %v", words, got, want)
		}
	}
}

func TestAMethodDidNothingJustIfItHasTheBitsOfBase(t *testing.T) {
	fit := func(words string) *train.Outcome {
		return testnet.Fit(t, answered(testnet.Job(t, "gcn", configure(t, words, 1), 1, data.Setting{Noise: 0.3})))
	}
	base := testnet.Bits(t, fit("base"))
	var idle []string
	for _, words := range append(defaults()[1:], "spl pace_by=step", "lgl start_rate=1") {
		spec, _ := Lookup(strings.Fields(words)[0])
		if spec.Domain != "" {
			continue
		}
		o := fit(words)
		if o.AsBase != (testnet.Bits(t, o) == base) {
			t.Errorf("%s: AsBase is %t", words, o.AsBase)
		}
		if o.AsBase {
			idle = append(idle, words)
		}
	}
	for _, words := range []string{"spl", "ttcl", "dihcl", "c2f cluster_K=2", "lgl start_rate=1"} {
		if !slices.Contains(idle, words) {
			t.Errorf("%s is not among those that did nothing: %q", words, idle)
		}
	}
}

func TestStarvedClasses(t *testing.T) {
	// Class 0 is easy, and class 1 has a loss of 3.
	labels := slices.Concat(make([]int, 50), slices.Repeat([]int{1}, 50))
	for _, c := range []struct {
		words  string
		epochs int
		want   string
	}{
		{"spl", 3, "[{1 1}]"},
		{"spl balanced=true", 3, "[]"},
		{"spl grow_epochs=2", 5, "[]"}, // for only a fifth of the run
		{"spl order=hard weight_fn=hard", 4, "[{0 1}]"},
		{"spl weight_fn=linear", 2, "[{1 2}]"},
		{"spl grow_epochs=100", 10, "[{1 0}]"}, // each epoch is too small to tell
		{"spl grow_epochs=100", 3, "[]"},
	} {
		table := &testnet.Table{Rows: slices.Repeat([][]float32{{3, 0}}, 100)}
		o := testnet.Fit(t, table.Job(t, configure(t, c.words, c.epochs), c.epochs, labels))
		want(t, fmt.Sprint(c.words, " for ", c.epochs), o.Starved, c.want)
	}
}
