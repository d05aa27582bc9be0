package sweep

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

func planOf(t testing.TB, content string) (*Plan, error) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	testenv.Must(t, os.WriteFile(path, []byte(content), 0o666))
	grids, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return NewPlan(t.Context(), curbench.Options{}, grids...)
}

func TestPlan(t *testing.T) {
	const clean = "data: nci1-noise-0.4\nnet: [gcn, lenet]\nseeds: 1\nmethod: [spl, ttcl, lgl]\nset:\n  spl.start_rate: [0.1, 0.2]\n"
	for _, content := range []string{
		clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), clean + "---\n" + clean + "---\n",
		"# title\n\nData: NCI1\nnoise: 0.40\nnet: GCN, lenet\nseeds: [1, 1]\nmethod: SPL,ttcl,lgl\nset: {spl: {start_ratio: [0.1, 2e-1]}}",
	} {
		plan, err := planOf(t, content)
		testenv.Must(t, err)
		var runs []string
		for _, c := range plan.Runs {
			runs = append(runs, Describe(c))
		}
		if want := []string{
			"nci1-noise-0.4 gcn base seed 1", "nci1 gcn base seed 1",
			"nci1-noise-0.4 gcn spl start_rate=0.1 seed 1", "nci1-noise-0.4 gcn spl start_rate=0.2 seed 1", "nci1-noise-0.4 gcn ttcl seed 1",
		}; !slices.Equal(runs, want) || len(plan.Skipped) != 2 {
			t.Errorf("%q gives %q, and skips %q", content, runs, plan.Skipped)
		}
	}
}

func TestSettingsAndControlsInAPlan(t *testing.T) {
	grid := &Grid{}
	for key, values := range map[string]string{
		"data": "nci1", "net": "gcn", "seeds": "1", "method": "base ttcl", "control": "true",
		"noise": "0.2", "noise-kind": "pair instance", "valid-labels": "noisy", "imbalance": "2",
	} {
		testenv.Must(t, grid.Set(key, strings.Fields(values)...))
	}
	plan, err := NewPlan(t.Context(), curbench.Options{}, grid)
	testenv.Must(t, err)
	var got []string
	for _, c := range plan.Runs {
		got = append(got, strings.TrimSuffix(strings.Replace(Describe(c), " gcn", "", 1), " seed 1"))
	}
	const noisy = "nci1-noise-pair-0.2-noisy-valid"
	want := []string{
		noisy + " base", "nci1 base", "nci1-imbalance-2 base",
		noisy + " ttcl", noisy + " ttcl control", "nci1-imbalance-2 ttcl", "nci1-imbalance-2 ttcl control",
	}
	if !slices.Equal(got, want) || len(plan.Skipped) != 1 {
		t.Errorf("the plan has %q, and skips %q", got, plan.Skipped)
	}
	_, calls, err := plan.Preview(t.Context(), Options{}, nil)
	testenv.Must(t, err)
	if len(calls) != 4 || !strings.Contains(calls[3], "JOB1:JOB2:JOB3") {
		t.Errorf("the controls do not wait for the other runs: %q", calls)
	}
}

func TestNoiseAndImbalanceCombine(t *testing.T) {
	const both = "nci1-noise-0.4-imbalance-10"
	for content, want := range map[string]string{
		"data: nci1\nnoise: 0.4\nimbalance: 10":                     "nci1-noise-0.4 nci1-imbalance-10",
		"data: nci1\nnoise: [0, 0.4]\nimbalance: 10\ncombine: true": "nci1-imbalance-10 " + both,
		"data: nci1-imbalance-10\nnoise: 0.4":                       both,
		"data: nci1-noise-0.4\nimbalance: 10":                       both,
	} {
		plan, err := planOf(t, content+"\nnet: gcn\nseeds: 1")
		testenv.Must(t, err)
		var got []string
		for _, c := range plan.Runs {
			got = append(got, strings.Fields(Describe(c))[0])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q", content, got)
		}
	}
	_, err := planOf(t, "data: nci1\nnoise: 0.4\ncombine: true")
	testenv.WantError(t, err, "needs values of both")
}

func TestEverySettingIsAnAxisInItsOrder(t *testing.T) {
	// The order decides that of the runs, and so which of them a shard has.
	const order = "net pretrained freeze epochs batch-size lr schedule precision " +
		"noise noise-kind valid-labels imbalance seeds method control"
	known := slices.DeleteFunc(Keys(), func(key string) bool { return !slices.Contains(strings.Fields(order), key) })
	if got := strings.Join(known, " "); got != order || Keys()[0] != "data" {
		t.Errorf("the axes are %v", Keys())
	}
	for i, f := range option.Fields(&curbench.Config{}) {
		g := &Grid{}
		testenv.Must(t, g.Set("data", "nci1"))
		texts := slices.Concat(f.Choices, []string{"1", "true", "64", "gin", "gce", "latin-1", "mutag"})
		first := slices.IndexFunc(texts, func(text string) bool { return f.Set(text) == nil && g.Set(f.Axis, text) == nil })
		if first < 0 {
			t.Fatalf("%s takes none of %q", f.Axis, texts)
		}
		if f.Name == "control" { // base has none
			testenv.Must(t, g.Set("method", "gce"))
		}
		configs, err := g.cross()
		testenv.Must(t, err)
		if got := option.Fields(&configs[0])[i].String(); got != f.String() {
			t.Errorf("%s: %s gives %q", f.Axis, texts[first], got)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for rest, want := range map[string]string{
		"method:\n  - spl\n  - sql": `line 5: unknown method "sql"`,
		"seed: 1":                   `line 3: unknown key "seed" (did you mean "seeds"?)`,
		"net: gin":                  "line 3: net is given twice",
		"noise: [0.1, 1.5]":         `line 3: noise must be a number ≥ 0 and ≤ 1, not "1.5"`,
		"epochs:":                   "line 3: epochs has no value",
		"epochs: [[1]]":             "line 3: epochs takes a flat list",
		"method: spl\nseeds: 1: 2":  "line 4",
		"method: spl\nset:\n  spl.grow_fn: lineer":             `line 5: unknown grow_fn "lineer"`,
		"method: spl\nset:\n  spl: {grow_fn: geom}":            "line 5: spl: ",
		"set:\n  dcl.lr_data_param: 1":                         "line 4: parameters are set for dcl",
		"---\nnet: gcn":                                        "line 4: the sweep has no data",
		"```":                                                  "line 3: ``` is Markdown",
		"lr:\u00a00.1\nepochs: 2":                              "line 3: YAML needs plain spaces",
		"seeds: &s [" + numbers(500) + "]\nepochs: *s\nlr: *s": "line 1: the sweep has more than",
	} {
		_, err := planOf(t, "data: nci1\nnet: gcn\n"+rest)
		if testenv.WantError(t, err, "s.yaml, "+want); !errors.Is(err, curbench.ErrConfig) {
			t.Errorf("%v does not blame the call", err)
		}
	}
}

func numbers(n int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(data.Span(1, n+1)), "[]"), " ", ",")
}

func paperPlan(t testing.TB, pattern string) *Plan {
	var grids []*Grid
	paths, _ := filepath.Glob(filepath.Join("..", "sweeps", pattern))
	for _, path := range paths {
		more, err := ReadFile(path)
		testenv.Must(t, err)
		grids = append(grids, more...)
	}
	plan, err := NewPlan(t.Context(), curbench.Options{}, grids...)
	testenv.Must(t, err)
	return plan
}

func TestShardsDivideThePapersGrid(t *testing.T) {
	// Twelve methods apply to graphs with two classes, and all sixteen to images.
	if graphs, images := len(paperPlan(t, "table11.yaml").Runs), len(paperPlan(t, "table9.yaml").Runs); graphs != 4*2*3*12*5 || images != 3*3*3*16*5 {
		t.Errorf("there are %d and %d runs", graphs, images)
	}
	plan, shards := paperPlan(t, "*.yaml"), map[string]int{}
	for i := 1; i <= 7; i++ {
		shard, err := plan.Shard(i, 7)
		testenv.Must(t, err)
		for _, c := range shard.Runs {
			shards[key(c)] += i
			if teacher, ok := c.Teacher(); ok && shards[key(teacher)] != i || shards[key(c)] != i {
				t.Fatalf("%s is in two shards, or not after its teacher", Describe(c))
			}
		}
		if excess := len(shard.Runs) - len(plan.Runs)/7; excess > 20 {
			t.Errorf("shard %d has %d runs too many", i, excess)
		}
	}
	if len(shards) != len(plan.Runs) {
		t.Errorf("the shards hold %d of %d runs", len(shards), len(plan.Runs))
	}
}

func BenchmarkPlanOfThePaper(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(float64(len(paperPlan(b, "*.yaml").Runs)), "runs")
	}
}

type broken struct{}

func (*broken) Loss(*train.Step) *tensor.Tensor { panic("a bug") }

func TestSweepGoesOnPastAFailure(t *testing.T) {
	method.Register(method.Spec{Name: "broken", New: func() any { return &broken{} }})
	plan, err := planOf(t, "{data: motifs, net: gcn, epochs: 1, seeds: 1, method: [broken, spl, ttcl]}")
	testenv.Must(t, err)
	outcomes, err := plan.Run(t.Context(), Options{Options: curbench.Options{Out: t.TempDir(), Jobs: 3}, DropWeights: true})
	if testenv.Must(t, err); len(outcomes) != 4 {
		t.Fatal(outcomes)
	}
	for _, o := range outcomes {
		if o.Config.Method == "broken" {
			testenv.WantError(t, o.Err, "a bug")
		} else if o.Err != nil || o.Result.Jobs != 3 || store.Folder(o.Result.Dir).Has(store.Best) != (o.Config.Method == "base") {
			t.Errorf("%+v", o)
		}
	}
}

func TestOneJobGoesSeedBySeed(t *testing.T) {
	plan, err := planOf(t, "{data: motifs-noise-0.4, net: gcn, epochs: 1, seeds: [1, 2], method: ttcl}")
	testenv.Must(t, err)
	outcomes, err := plan.Run(t.Context(), Options{Options: curbench.Options{Out: t.TempDir(), Jobs: 1}})
	testenv.Must(t, err)
	var order []string
	for _, o := range outcomes {
		testenv.Must(t, o.Err)
		order = append(order, fmt.Sprint(o.Config.Method, o.Config.Seed))
	}
	if want := []string{"base1", "base1", "ttcl1", "base2", "base2", "ttcl2"}; !slices.Equal(order, want) {
		t.Errorf("the order is %v, not %v", order, want)
	}
}

func FuzzFile(f *testing.F) {
	f.Add("data: [motifs-noise-0.4]\nnet: &n gcn\nmethod: spl\nset:\n  spl: {start_rate: 0.1}\n---\ndata: shapes\nnet: lenet\nseeds: 1,2\naugment: none\n")
	f.Fuzz(func(t *testing.T, content string) {
		grids, err := ReadFile(filepath.Join(testenv.Folder(t, map[string]string{"a.yaml": content}), "a.yaml"))
		if err == nil {
			_, err = NewPlan(t.Context(), curbench.Options{}, grids...)
		}
		if err != nil && !errors.Is(err, curbench.ErrConfig) && !errors.Is(err, curbench.ErrNotApplicable) {
			t.Errorf("the error does not blame the file: %v", err)
		}
	})
}

func TestAHandBuiltPlanEnds(t *testing.T) {
	config := func(method string) curbench.Config {
		return curbench.Config{Data: "motifs", Net: "gcn", Method: method, Epochs: 1, BatchSize: 50}
	}
	missing := config("base")
	missing.Data = "nci1"
	// A student stands before its teacher, two runs are listed twice, and two cannot run.
	plan := &Plan{Runs: []curbench.Config{
		config("ttcl"), config("base"), config("ttcl"), config(""), config("sql"), missing,
	}}
	for _, jobs := range []int{1, 3} {
		var progress []float64
		options := curbench.Options{Out: t.TempDir(), DataDir: t.TempDir(), Offline: true, Jobs: jobs}
		options.Progress = func(_ string, done, total int64) {
			progress = append(progress, float64(done)/float64(total))
		}
		outcomes, err := plan.Run(t.Context(), Options{Options: options})
		testenv.Must(t, err)
		counts := map[string]int{}
		for _, o := range outcomes {
			counts[fmt.Sprint(o.Err == nil, o.Err == nil && o.Result.Stored)]++
		}
		if got := fmt.Sprint(counts); got != "map[false false:2 true false:2 true true:2]" {
			t.Errorf("with %d jobs, whether the runs ended well and were stored: %s", jobs, got)
		}
		if len(progress) < 60 || !slices.IsSorted(progress) {
			t.Errorf("with %d jobs the progress is %v", jobs, progress)
		}
	}
}
