package report

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

// varied has a little of all that a file of scores must keep.
func varied() []*run {
	long := func(r *run) { r.record.Hashes["data"] = strings.Repeat("0123456789abcdef", 4) }
	base := each(seeds("d", "base", 0.5, 0.6, 0.7, 0.8, 0.9), long)
	up := each(costing(seeds("d", "up", 0.51, 0.62, 0.72, 0.82, 0.93), 3500, 500), long)
	paced := each(seeds("d", "up", 0.1, 0.2, 1.0/3), func(r *run) {
		long(r)
		r.record.Params = map[string]any{"pace": 0.25, "order": hostile}
		r.Privileged = true
		r.Starved = []string{"a"}
	})
	glue := each(seeds(hostile, hostile, 0.3, 0.4), func(r *run) {
		r.Test = compare.Undefined
		r.record.Freeze = true
		r.record.DataOptions.MaxTokens = 64
	})
	controlled := each(controls(up, 0.52, 0.64, 0.75, 0.86, 0.98), long)
	return each(slices.Concat(base, up, paced, glue, controlled), predicting)
}

func scoresFile(t *testing.T, content string) string {
	return filepath.Join(testenv.Folder(t, map[string]string{"scores.csv": content}), "scores.csv")
}

func mustRead(t *testing.T, paths ...string) *Report {
	t.Helper()
	r, err := Read(paths...)
	testenv.Must(t, err)
	return r
}

func TestAFileOfScoresGivesTheReportOfItsRuns(t *testing.T) {
	want := reportOf(each(varied(), func(r *run) { r.epochs = nil }))
	content := written(t, want, "scores")
	got := mustRead(t, scoresFile(t, content))
	for _, format := range []string{"text", "csv", "scores"} {
		if written(t, got, format) != written(t, want, format) {
			t.Errorf("the file gives\n%s\nand its runs\n%s", written(t, got, format), written(t, want, format))
		}
	}
	wantParts(t, content, `"'=1+1`)
	if page := written(t, got, "html"); strings.Contains(page, "Learning curves") || strings.Contains(page, "never") {
		t.Error("the page speaks of epochs, which the file does not have")
	}
}

func TestANewMethodStandsBesideListedScores(t *testing.T) {
	all := varied()
	file := scoresFile(t, written(t, reportOf(all), "scores"))

	out := t.TempDir()
	for i, r := range varied()[:5] {
		save(t, out, r)
		r.Method = "mine"
		r.record.Method = "mine"
		r.Score += 0.1 + metric.Value(i)/100
		save(t, out, r)
	}
	r := mustRead(t, file, out)
	wantParts(t, written(t, r, "text"), "base 5 70.00", "mine 5 82.00 ± 17.39 +12.00", "up 5 72.00")
	if len(r.tables) != 2 || strings.Contains(strings.Join(r.Warnings(), " "), "copies") {
		t.Errorf("the runs did not join the file's table:\n%s", written(t, r, "text"))
	}
}

func TestScoresAsASpreadsheetSavesThem(t *testing.T) {
	const clean = "data,net,method,seed,score,privileged,noise_auc\nd,gcn,base,1,0.5,,\nd,gcn,m,1,0.75,true,0.9\n"
	const saved = "My scores\r\n\r\nMethod;Data;Net;Seed;Score;Privileged;Note;Noise AUC\r\n" +
		"Base;d;GCN;1;0,5;;x;NaN\r\n;;;;;;;\r\nm;d;gcn;1.0;0,75;TRUE;;0,9\r\n"
	want := written(t, mustRead(t, scoresFile(t, clean)), "text")
	wantParts(t, want, "m † 1 75.00 +25.00")
	if got := written(t, mustRead(t, scoresFile(t, saved)), "text"); got != want {
		t.Errorf("the saved file gives\n%s\nand not\n%s", got, want)
	}
}

func TestAWrongFileOfScoresIsRefused(t *testing.T) {
	const header = "data,net,method,seed,score\n"
	for content, want := range map[string]string{
		"text,label\na,b\n":            "is not a file of scores",
		header:                         "no finished run",
		header + "d,gcn,base,1,high\n": `line 2: the column score cannot hold "high"`,
		header + "d,gcn,base,1.5,1\n":  "the column seed",
		header + "d,,base,1,0.5\n":     "line 2: its net is empty",
		header + "d,gcn,base,,0.5\n":   "line 2: its seed is empty",
		header + "d,gcn,base,1,71.2\n": "line 2: its score is 71.2, and must be a fraction",
	} {
		if _, err := Read(scoresFile(t, content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q should be refused with %q, not %v", content, want, err)
		}
	}
}

// change gives a setting a value that it did not have.
func change(t *testing.T, f option.Field) {
	switch v := reflect.ValueOf(f.Target()).Elem(); {
	case v.CanInt():
		v.SetInt(v.Int() + 7)
	case v.CanFloat():
		v.SetFloat(v.Float() + 0.5)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("other")
	case v.Kind() == reflect.Slice:
		v.Set(reflect.ValueOf([]string{"a", "b"}))
	default:
		t.Fatalf("the test cannot change %s", f.Name)
	}
}

// It walks the fields of Config, so it holds for a later one too.
func TestEverySettingIsKeptAndTellsRunsApart(t *testing.T) {
	// A record has these in the name of its data or method, or as a count and a hash.
	inNames := []string{"decisions", "noise", "noise_kind", "valid_labels", "imbalance", "control"}
	for i, f := range option.Fields(&setup.Config{}) {
		if slices.Contains(inNames, f.Key) {
			continue
		}
		runs := each(slices.Concat(seeds("nci1", "base", 0.5), seeds("nci1", "base", 0.6)), func(r *run) {
			r.record.Epochs = 200
			r.DataStatus = data.Official
		})
		changed := &runs[1].record
		change(t, option.Fields(&changed.Config)[i])
		if options := changed.DataOptions.String(); options != "" {
			changed.Hashes["data"] = "other"
		}
		if changed.ReviewBy != "" { // it goes with a count
			changed.Reviews = 5
			runs[0].record.Reviews = 5
		}
		if changed.Pretrained != "" {
			changed.Hashes["pretrained"] = "other"
		}

		r := mustRead(t, scoresFile(t, written(t, reportOf(runs), "scores")))
		var names []string
		for _, table := range r.tables {
			for _, row := range table.Rows {
				for _, run := range row.runs {
					names = append(names, fmt.Sprint(table.title(), row.Label, run.Seed))
					if run.Score == 0.6 && !reflect.DeepEqual(run.record, *changed) {
						t.Errorf("%s: %+v is read back as %+v", f.Name, *changed, run.record)
					}
					if f.Key != "seed" && f.Key != "review_by" && row.PaperMean.Defined() != (run.Score == 0.5) {
						t.Errorf("%s: the paper's figure for %s is %v", f.Name, table.title(), row.PaperMean)
					}
				}
			}
		}
		if len(names) != 2 || names[0] == names[1] {
			t.Errorf("runs that differ by %s are called %q", f.Name, names)
		}
	}
}

func TestThePublishedScoresAreWrittenAgainAsTheyAre(t *testing.T) {
	results := filepath.Join("..", "results")
	r := mustRead(t, filepath.Join(results, "scores.csv"))
	if written(t, r, "scores") != testenv.Read(t, results, "scores.csv") {
		t.Error("the file has changed")
	}
}
