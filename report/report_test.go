package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

func TestOneTable(t *testing.T) {
	r := reportOf(slices.Concat(
		seeds("d", "base", 0.5, 0.6, 0.7, 0.8, 0.9),
		seeds("d", "up", 0.51, 0.62, 0.72, 0.82, 0.93),
		seeds("d", "down", 0.3, 0.4, 0.5, 0.6, 0.7),
		seeds("d", "gaps", 0.9, math.NaN(), 0.6, 0.8, 0.9, 1),
		seeds("d", "once", 1),
		seeds("d", "twice", 0.6, 0.7),
	))
	// For up, t = 0.02/(0.00707/√5) = 6.32 and p = 0.0032, which is the third smallest of five.
	wantParts(t, written(t, r, "text"),
		"base 5 70.00 ± 15.81", "base 69.00 ± 15.81",
		"up 5 72.00 ± 16.45 +2.00 +1.12 to +2.88 0.010 better",
		"down 5 50.00 ± 15.81 -20.00 <0.001 worse",
		"gaps 5 (4 paired) 84.00 ± 15.17 +7.50",
		"once 1 100.00 +50.00 unclear",
		"twice 2 65.00 ± 7.07 +10.00 <0.001 unclear",
		"up 71.00 ± 16.45 1.0× 3.0 s 2.0 MB 3.0 s (5)", "down 49.00 ± 15.81 1.0× 3.0 s 2.0 MB never (0)",
		"once 99.00 1.0× 3.0 s 2.0 MB 1.0 s (1)",
		"With fewer than 5 seeds", "score is undefined")
}

func TestNoEffectIsSeldomFound(t *testing.T) {
	// MUTAG's test set has 19 graphs, so that its gains tie often.
	for _, c := range [][2]int{{5, 1e6}, {5, 19}, {3, 411}, {2, 19}} {
		const tables = 600
		stream, found := rand.New(rand.NewPCG(1, 2)), 0
		for range tables {
			if anyRow(func(r *Row) bool { return r.Verdict == "better" || r.Verdict == "worse" })(tabulate(noEffect(stream, "d", c[0], float64(c[1])), defaults)[0]) {
				found++
			}
		}
		if t.Logf("%d seeds, %d test examples: %.1f%%", c[0], c[1], 100*float64(found)/tables); found > tables*65/1000 {
			t.Error("too many tables hold a verdict")
		}
	}
}

func TestPicksAreMadeOnValidation(t *testing.T) {
	var runs []*run
	for _, name := range []string{"a", "b"} {
		with := func(method string, test float64, valid metric.Value, k int) []*run {
			return each(seeds(name, method, test, test), func(r *run) {
				r.Valid, r.Privileged, r.record.Params = valid, method == "knows", map[string]any{"k": k}
			})
		}
		runs = slices.Concat(runs, with("base", 0.5, 0.5, 0), with("m", 0.9, 0.6, 1), with("m", 0.4, 0.7, 2), with("knows", 1, 1, 0))
	}
	r := reportOf(append(runs, seeds("a", "rare", 0.1, 0.1)...))
	wantParts(t, written(t, r, "text"),
		"a, gcn 50.00 ± 0.00 m k=2 40.00", "a, gcn 50.00 ± 0.00 knows † 100.00",
		"Methods marked †")
}

func TestDifferentConfigsStayApart(t *testing.T) {
	for name, change := range map[string]func(r *store.Record){
		"epochs":     func(r *store.Record) { r.Epochs++ },
		"batch":      func(r *store.Record) { r.BatchSize++ },
		"lr":         func(r *store.Record) { r.LearningRate++ },
		"revision":   func(r *store.Record) { r.NetRevision++ },
		"data":       func(r *store.Record) { r.Hashes["data"] = "other" },
		"pretrained": func(r *store.Record) { r.Hashes["pretrained"] = "other" },
	} {
		r := reportOf(append(seeds("d", "base", 0.5), each(seeds("d", "m", 0.6), func(r *run) { change(&r.record) })...))
		if len(r.tables) != 2 || !strings.Contains(r.tables[0].Variant, strings.TrimSuffix(name, "s")) {
			t.Errorf("runs that differ in %s are in the tables %+v", name, r.tables)
		}
		wantParts(t, written(t, r, "text"), "no base run with the same config")
	}
	builds := each(seeds("d", "m", 0.1, 0.2, 0.3), func(r *run) {
		r.record.Hashes["executable"], r.record.Hashes["teacher"] = fmt.Sprint(r.Seed/2), fmt.Sprint(r.Seed)
	})
	if rows := tabulate(builds, defaults)[0].Rows; len(rows) != 2 || rows[0].Label == rows[1].Label {
		t.Errorf("two builds of a method have the rows %+v", rows)
	}
}

func TestPaperStandsBesideItsProtocolOnly(t *testing.T) {
	for name, change := range map[string]func(r *run){
		"":        func(*run) {},
		"epochs":  func(r *run) { r.record.Epochs = 100 },
		"partial": func(r *run) { r.DataStatus = data.Partial },
		"param":   func(r *run) { r.record.Params["teacher"] = "same" },
	} {
		row := tabulate(each(seeds("nci1-noise-0.4", "ttcl", 0.6, 0.7), func(r *run) {
			r.record.Epochs, r.DataStatus, r.record.Params = 200, data.Official, map[string]any{"teacher": "clean", "grow_epochs": 100.0}
			change(r)
		}), defaults)[0].Rows[0]
		if got := row.PaperMean.String(); (got == "0.6798") != (name == "") {
			t.Errorf("%q: the paper's figure is %s", name, got)
		}
	}
}

func TestFolders(t *testing.T) {
	out := t.TempDir()
	var folders []store.Folder
	for _, r := range seeds("d-noise-0.4", "base", 0.5, 0.6, 0.7, 0.8, 0.9) {
		r.Machine, r.Test = fmt.Sprint(r.Seed), compare.Undefined
		folders = append(folders, save(t, filepath.Join(out, "a"), r))
	}
	save(t, filepath.Join(out, "b"), fake("d-noise-0.4", "gcn", "base", 0, 0.55))
	testenv.Must(t, folders[2].Remove(store.ResultFile))
	testenv.Must(t, os.Truncate(folders[3].Path(store.ResultFile), 100))
	testenv.Must(t, os.Truncate(folders[4].Path(store.Epochs), 150))
	r, err := Read(out)
	testenv.Must(t, err)
	wantParts(t, written(t, r, "text"), "base 3 66.67", "Unfinished runs are left out: "+string(folders[2]),
		folders[3].Path("result.json is damaged"), "does not hold the 2 epochs", "with another score", "different machines", "optimistic")
	if got := r.tables[0].Rows[0].runs[0].epochs; !slices.Equal(got, []epoch{{50, 0.4, 1, 0.3}, {100, 0.5, 2, 0.2}}) {
		t.Errorf("the epochs are %v", got)
	}
	_, err = Read(t.TempDir())
	testenv.WantError(t, err, "no finished run")
}

func FuzzEpochs(f *testing.F) {
	f.Add(`{"epoch":1,"examples":3,"loss":null,"valid":0.5,"seconds":1e-3}` + "\n")
	f.Fuzz(func(t *testing.T, content string) {
		if e := parseEpoch(content); math.IsInf(e.examples, 0) || math.IsInf(e.seconds, 0) {
			t.Errorf("the epoch is %v", e)
		}
	})
}

func BenchmarkTenThousandRuns(b *testing.B) {
	out, stream := b.TempDir(), rand.New(rand.NewPCG(1, 2))
	for i := range 125 {
		for _, r := range noEffect(stream, fmt.Sprintf("d%d-noise-0.%d", i/5, 1+i%5), 5, 411) {
			r.Epochs, r.record.Epochs = 200, 200
			save(b, out, r)
		}
	}
	for _, format := range []string{"text", "html"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				r, err := Read(out)
				testenv.Must(b, err)
				written(b, r, format)
			}
		})
	}
}

func TestARunNeedNotTellItsRecipe(t *testing.T) {
	r := reportOf(each(slices.Concat(seeds("d", "base", 0.5, 0.6), seeds("d", "m", 0.6, 0.8)), func(r *run) {
		r.Net, r.record.Net = "my net", "my net"
		r.record.BatchSize = 0
		r.record.LearningRate = 0
		r.PeakMemoryBytes = 0
	}))
	for _, format := range []string{"text", "html"} {
		wantParts(t, written(t, r, format), "On d with my net, no method", "2 epochs of own data.")
	}
}
