package sweep

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/report"
)

// asking takes words of the form KEY=V1,V2.
func asking(t *testing.T, words string) *Grid {
	g := &Grid{}
	for word := range strings.FieldsSeq(words) {
		key, values, _ := strings.Cut(word, "=")
		testenv.Must(t, g.Set(key, strings.Split(values, ",")...))
	}
	return g
}

func folders(t *testing.T, plan *Plan, options curbench.Options) (dirs []string) {
	outcomes, err := plan.Run(t.Context(), Options{Options: options})
	testenv.Must(t, err)
	for _, o := range outcomes {
		testenv.Must(t, o.Err)
		dirs = append(dirs, o.Result.Dir)
	}
	return dirs
}

func TestASuiteIsNarrowedAndNeverChanged(t *testing.T) {
	suite, err := NewSuite(t.Context(), curbench.Options{}, "Noise", asking(t, "method=gce data=NCI1,letters net=GIN,mlp seeds=666"))
	testenv.Must(t, err)
	var got []string
	for _, c := range suite.Plan.Runs {
		got = append(got, Describe(c))
	}
	if want := []string{
		"nci1-noise-0.4 gin base seed 666", "nci1-noise-0.4 gin gce seed 666",
		"letters-noise-0.4 mlp base seed 666", "letters-noise-0.4 mlp gce seed 666",
	}; !slices.Equal(got, want) {
		t.Errorf("the plan has %q", got)
	}
	for words, want := range map[string]string{
		"method=gce epochs=5":             "--epochs would change",
		"method=gce noise=0.2":            "no task with --noise 0.2; choose among 0.4",
		"method=gce seeds=1":              "no task with --seeds 1",
		"method=gce data=molhiv":          "no task with --data molhiv",
		"method=gce data=letters net=gcn": "no task with --net gcn; choose among mlp",
		"method=gce imbalance=50":         "cannot be changed",
		"seeds=42":                        "needs a --method",
	} {
		_, err := NewSuite(t.Context(), curbench.Options{}, "noise", asking(t, words))
		testenv.WantError(t, err, want)
	}
}

func TestEveryRunOfALeaderboardHasAStoredBase(t *testing.T) {
	for _, name := range []string{"noise", "imbalance", "real"} {
		suite, err := NewSuite(t.Context(), curbench.Options{}, name, asking(t, "method=gce"))
		testenv.Must(t, err)
		for _, c := range suite.Plan.Runs {
			stored := suite.Plan.stored.on([]curbench.Config{c})
			if !slices.ContainsFunc(stored.lines, func(line []string) bool {
				return stored.cell(line, "method") == "base" && stored.cell(line, "seed") == fmt.Sprint(c.Seed)
			}) {
				t.Errorf("%s has none", Describe(c))
			}
		}
	}
}

func TestTheStoredTimesServeWhereNothingCanBeTimed(t *testing.T) {
	suite, err := NewSuite(t.Context(), curbench.Options{}, "noise", asking(t, "method=gce,spl data=proteins net=gcn seeds=42"))
	testenv.Must(t, err)
	suite.Plan.stored, err = readLines("data,net,method,train_seconds\n" +
		"proteins-noise-0.4,gcn,base,1\nproteins-noise-0.4,gcn,base,3\nproteins-noise-0.4,gcn,gce,10\nproteins,gcn,spl,99\n")
	testenv.Must(t, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	got := suite.Plan.Estimate(ended, Options{Options: curbench.Options{Out: t.TempDir(), Jobs: 1}})
	if want := (Estimate{Seconds: 2 + 10 + 2, Published: 3, AsBase: 1}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestNewRunsPairWithTheStoredBase(t *testing.T) {
	const tasks = "data: motifs\nnet: gcn\nepochs: 2\nnoise: 0.4\nseeds: [1, 2]\n"
	options := curbench.Options{Out: t.TempDir(), Threads: 1, Offline: true, DataDir: t.TempDir()}
	plan, err := planOf(t, tasks+"method: [gce, spl]")
	testenv.Must(t, err)
	r, err := report.Read(folders(t, plan, options)...)
	testenv.Must(t, err)
	stored, err := linesOf(r)
	testenv.Must(t, err)

	// The scores become those of a slow machine, on which spl is perfect for the first seed alone.
	for _, line := range stored.lines {
		method := stored.cell(line, "method")
		for column, value := range map[string]string{
			"machine":         "other",
			"score":           map[string]string{"base1": "0.01", "spl1": "1"}[method+stored.cell(line, "seed")],
			"train_seconds":   map[string]string{"base": "1e6", "spl": "3e6", "gce": "1"}[method],
			"teacher_seconds": "0",
		} {
			line[slices.Index(stored.header, column)] = cmp.Or(value, "0")
		}
	}
	file := filepath.Join(t.TempDir(), "scores.csv")
	testenv.Must(t, stored.write(file))

	grids, err := parse([]byte(tasks+"---\ndata: nci1\nnet: gcn\n"), "tiny")
	testenv.Must(t, err)
	testenv.Must(t, grids[1].Set("seeds", "1"))
	suite, err := newSuite(t.Context(), options, "tiny", grids, asking(t, "method=gce seeds=1"), testenv.Read(t, file))
	testenv.Must(t, err)
	plan, err = suite.Read(t.Context(), options)
	testenv.Must(t, err)
	if len(suite.Missing) != 1 || !strings.HasPrefix(suite.Missing[0], "nci1: ") || suite.OtherCopies != nil {
		t.Errorf("%q are missing, and %q are other copies", suite.Missing, suite.OtherCopies)
	}
	dirs := folders(t, plan, options)
	placing, err := suite.Place(file, dirs...)
	testenv.Must(t, err)
	base, err := curbench.ReadResult(dirs[0])
	testenv.Must(t, err)
	own, err := curbench.ReadResult(dirs[1])
	testenv.Must(t, err)
	if base.Method != "base" {
		base, own = own, base
	}

	spl, gce := placing.Boards[0].Entries[0], placing.Places[0]
	if spl.Label != "spl" || math.Abs(float64(spl.Time)-3) > 1e-9 || math.Abs(float64(spl.Gain)-0.99) > 1e-9 {
		t.Errorf("the first is %+v", spl)
	}
	if gce.Label != "gce" || gce.Place != 2 || gce.Of != 2 || math.Abs(float64(gce.Gain-own.Score)+0.01) > 1e-9 {
		t.Errorf("the new method is %+v, in place %d", gce.Entry, gce.Place)
	}
	if want := own.TrainSeconds / base.TrainSeconds; math.Abs(float64(gce.Time)/want-1) > 0.01 {
		t.Errorf("its time is %v of base's, and was %v here", gce.Time, want)
	}
	if len(placing.Report.Tables()) != 1 || len(placing.OtherBase) != 1 || len(placing.Unstored) != 0 {
		t.Errorf("there are %d tables, and %+v", len(placing.Report.Tables()), placing)
	}
}

func TestRealRunsJoinTheStoredTables(t *testing.T) {
	options := curbench.Options{Out: t.TempDir(), FeatureDir: t.TempDir(), Threads: 1, Offline: true, DataDir: testenv.Data(t)}
	suite, err := NewSuite(t.Context(), options, "imbalance", asking(t, "method=gce data=letters,proteins net=mlp,gcn seeds=42"))
	testenv.Must(t, err)
	plan, err := suite.Read(t.Context(), options)
	testenv.Must(t, err)
	placing, err := suite.Place(filepath.Join(options.Out, "stored.csv"), folders(t, plan, options)...)
	testenv.Must(t, err)
	if len(placing.Report.Tables()) != 2 || len(placing.Places[0].Gains) != 2 || len(placing.Unstored) > 0 {
		t.Errorf("there are %d tables, and %+v", len(placing.Report.Tables()), placing)
	}
}

func TestAFileTakesTheTasksOfSuites(t *testing.T) {
	plan, err := planOf(t, "tasks: [noise, imbalance]\nseeds: 1\nnoise: 0.2\nmethod: gce")
	testenv.Must(t, err)
	if got := Describe(plan.Runs[0]); got != "mutag-noise-0.2 gcn base seed 1" {
		t.Errorf("the first run is %s", got)
	}
	_, err = planOf(t, "method: gce\ntasks: nose")
	testenv.WantError(t, err, "line 2", `did you mean "noise"`)
}
