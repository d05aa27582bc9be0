package cli_test

import (
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// The fixtures were written by the first release. They must never be written again.
func TestFormat1StillOpens(t *testing.T) {
	dir := t.TempDir()
	testenv.Must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	t.Chdir(dir)
	runs, _ := filepath.Glob("stored/*")
	for arguments, want := range map[string]string{
		"run --data motifs-imbalance-50 --net gcn --epochs 3 --out stored": "stored result",
		"evaluate " + runs[0]:            "test accuracy        0.2900",
		"examples --suspects " + runs[0]: ",train,ring,ring,",
		"report stored":                  "motifs-imbalance-50, gcn",
		"sweep sweep.yaml --dry-run":     "spl grow_fn=geom start_rate=0.2 batch-size 20 seed 2\n7 runs",
	} {
		if output := testenv.Run(t, exec.Command("curbench", strings.Fields(arguments)...)); !strings.Contains(output, want) {
			t.Errorf("%s printed no %q:\n%s", arguments, want, output)
		}
	}
}

// A fixture is a folder of testdata that internal/testkit/fixtures had a release write.
type fixture struct {
	dir         string
	weights     int // runs that have them
	checkpoints int // that can be resumed
	probing     int // runs with a probe or a judge
}

var (
	format1  = fixture{dir: "format1", weights: 21}
	version1 = fixture{dir: "releases/0.1.0", weights: 20, checkpoints: 15}
	version2 = fixture{dir: "releases/0.2.0", weights: 41, checkpoints: 30, probing: 7}
	version3 = fixture{dir: "releases/0.3.0", weights: 17, checkpoints: 5, probing: 4}
	integers = fixture{dir: "releases/0.3.0-int8", weights: 1}
)

// unpack moves into a copy of the files, and returns the commands that made their runs.
func (f fixture) unpack(t *testing.T) (commands []string) {
	files := testenv.Unzip(t, "testdata", f.dir, "release.zip")
	maps.Copy(files, testenv.Unzip(t, "testdata", f.dir, "answers.zip"))
	t.Chdir(testenv.Folder(t, files))
	followMove(t)
	t.Setenv("CURBENCH_DATA", ".")
	t.Setenv("CURBENCH_FEATURES", t.TempDir())
	t.Setenv("CURBENCH_SIMD", "go")
	if f == integers {
		if !cpu.X86.HasAVX2 {
			t.Skip("features in integers need AVX2")
		}
		t.Setenv("CURBENCH_SIMD", "avx2")
	}
	return strings.Split(strings.TrimSpace(f.upgrade(files["commands.txt"])), "\n")
}

// upgrade takes the changelog's steps to 0.3.0, in commands and in what they printed.
func (f fixture) upgrade(text string) string {
	if f == version3 || f == integers {
		return text
	}
	return strings.NewReplacer(
		"--method logit_adjust", "--method logit_adjust --set tau=1",
		",logit_adjust,logit_adjust,", ",logit_adjust tau=1,logit_adjust,",
		"./bert --freeze", "./bert --freeze --no-words",
		"sweep sweep.yaml", "sweep sweep.yaml --no-words",
	).Replace(text)
}

// followMove rewrites the absolute paths that runs hold, since a frozen run finds its model by one.
func followMove(t *testing.T) {
	here, err := os.Getwd()
	testenv.Must(t, err)
	replace := func(path, old, with string) (before, after string) {
		before = testenv.Read(t, path)
		after = strings.ReplaceAll(before, old, with)
		testenv.Must(t, os.WriteFile(path, []byte(after), 0o666))
		return before, after
	}
	checksum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

	const there = "/tmp/fixtures"
	lists, _ := filepath.Glob("stored/*/SHA256SUMS")
	for _, list := range lists {
		before, after := replace(filepath.Join(filepath.Dir(list), "run.json"), there, here)
		replace(list, checksum(before), checksum(after))
	}
}

// each runs a subtest within each fixture.
func each(t *testing.T, fixtures []fixture, test func(*testing.T, fixture, []string)) {
	for _, f := range fixtures {
		t.Run(filepath.Base(f.dir), func(t *testing.T) { test(t, f, f.unpack(t)) })
	}
}

func command(t *testing.T, arguments string) string {
	t.Helper()
	return testenv.Run(t, exec.Command("curbench", strings.Fields(arguments)...))
}

// unchanged returns a check that no file of a run or a probe has been written in a folder. A run
// may have gained its predictions.
func unchanged(t *testing.T, dir string) (check func()) {
	written := func() map[string]time.Time {
		times := map[string]time.Time{}
		testenv.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, ".lock") {
				return err
			}
			info, err := entry.Info()
			if err == nil && filepath.Base(filepath.Dir(path)) != "races" {
				times[path] = info.ModTime()
			}
			return err
		}))
		return times
	}
	before := written()
	return func() {
		t.Helper()
		after := written()
		for path, modified := range after {
			_, existed := before[path]
			if !modified.Equal(before[path]) && (existed || filepath.Base(path) != "predictions.csv") {
				t.Errorf("%s was written", path)
			}
		}
		if len(after) < len(before) {
			t.Errorf("%s had %d files, and has %d", dir, len(before), len(after))
		}
	}
}

func TestFormatRunsAreFound(t *testing.T) {
	each(t, []fixture{format1, version1, version2, version3, integers}, func(t *testing.T, f fixture, commands []string) {
		if f == format1 {
			// The others are on texts with copies, which that release let fall into different splits.
			commands = commands[:2]
		}
		defer unchanged(t, "stored")()
		for _, arguments := range commands {
			output := command(t, arguments+" --out stored")
			if !strings.Contains(output, "stored result") && !strings.Contains(output, " 0 new, 4 stored") {
				t.Errorf("%s was trained again:\n%s", arguments, output)
			}
		}
	})
}

// The answers are those of report, evaluate, predict and recommend.
func TestFormatAnswersAreTheReleases(t *testing.T) {
	each(t, []fixture{format1, version1, version2, version3, integers}, func(t *testing.T, f fixture, _ []string) {
		var answers map[string]string
		testenv.Must(t, json.Unmarshal([]byte(f.upgrade(testenv.Read(t, "answers.json"))), &answers))
		predicted := 0
		for _, arguments := range slices.Sorted(maps.Keys(answers)) {
			words := strings.Fields(arguments)
			splitOtherwise := f == format1 && strings.HasPrefix(words[1], "stored/reviews")
			if words[0] == "evaluate" && splitOtherwise {
				continue // TestFormat1RunsOnCopiesOfferAnotherWay has these
			}
			requireAnswer(t, arguments, parse(t, answer(t, arguments)), parse(t, answers[arguments]))
			if words[0] == "predict" {
				predicted++
				command(t, fmt.Sprintf("examples %s --all=%t", words[1], !splitOtherwise))
			}
		}
		if predicted != f.weights {
			t.Errorf("%d runs predicted", predicted)
		}
	})
}

// Today's split of those texts keeps their copies together, so it has another test set.
func TestFormat1RunsOnCopiesOfferAnotherWay(t *testing.T) {
	format1.unpack(t)
	for run, inputs := range map[string]string{
		"stored/reviews.csv-noise-0.3_bert_spl_seed42_0bea00da8b": "reviews.csv",
		"stored/reviews.jsonl_bert_base_seed1_1d46c149cc":         "reviews.jsonl",
	} {
		output, err := exec.Command("curbench", "evaluate", run).CombinedOutput()
		if err == nil {
			t.Errorf("%s was scored on another split", run)
		}
		wantOutput(t, string(output), "evaluate RUN PATH", "--rerun")
		wantOutput(t, command(t, "evaluate "+run+" "+inputs), "scoring 60 examples")
	}
}

func TestFormatRunsGainTheirPredictions(t *testing.T) {
	commands := version2.unpack(t)
	arguments := commands[slices.IndexFunc(commands, func(c string) bool { return strings.Contains(c, "--method gce") })]
	var old, fresh curbench.Result
	testenv.Must(t, json.Unmarshal([]byte(answer(t, arguments+" --out stored --json")), &old))
	testenv.Must(t, json.Unmarshal([]byte(answer(t, arguments+" --out fresh --json")), &fresh))
	got, want := testenv.Read(t, old.Dir, "predictions.csv"), testenv.Read(t, fresh.Dir, "predictions.csv")
	if got != want || old.ScoreRange == nil || *old.ScoreRange != *fresh.ScoreRange {
		t.Errorf("the stored run has %v and\n%s\nand a new one %v and\n%s", old.ScoreRange, got, fresh.ScoreRange, want)
	}
}

func TestFormatProbesAndJudgesAreUsed(t *testing.T) {
	probing := regexp.MustCompile(`--method (amend|aum|confident|crossfit|el2n|forgetting|glc|rho_loss) `)
	each(t, []fixture{version2, version3}, func(t *testing.T, f fixture, commands []string) {
		testenv.Must(t, os.CopyFS("again/probes", os.DirFS("stored/probes")))
		defer unchanged(t, "again/probes")()
		trained := 0
		for _, arguments := range commands {
			if probing.MatchString(arguments) {
				trained++
				requireTrainedAlike(t, "again", command(t, arguments+" --out again"))
			}
		}
		if trained != f.probing {
			t.Errorf("%d runs used probes", trained)
		}
	})
}

func TestFormatRacesGoOn(t *testing.T) {
	each(t, []fixture{version2, version3}, func(t *testing.T, _ fixture, _ []string) {
		runs, _ := filepath.Glob("raced/shops*")
		for _, run := range runs {
			defer unchanged(t, run)()
		}
		output := command(t, "recommend --data shops.csv --net linear --method gce --epochs 2 --lr 0.1 "+
			"--margin 0.5 --out raced")
		if !strings.Contains(output, "going on from the stored runs") {
			t.Errorf("the journal was not found:\n%s", output)
		}
	})
}

func TestFormatDecisionsStillApply(t *testing.T) {
	flags := map[fixture]string{
		version2: "--data letters.csv --net ./bert --decisions decisions.csv",
		version3: "--data visits.csv --decisions reviewed.csv",
	}
	each(t, []fixture{version2, version3}, func(t *testing.T, f fixture, _ []string) {
		command(t, "audit --cleaned again.csv "+flags[f])
		if got, want := testenv.Read(t, "again.csv"), testenv.Read(t, "cleaned.csv"); got != want {
			t.Errorf("the corrected copy is\n%s\nand was\n%s", got, want)
		}
	})
}

func TestFormatRefitsKnowWhatTheyTrainedOn(t *testing.T) {
	version3.unpack(t)
	refits, _ := filepath.Glob("stored/*_refit_*")
	table := testenv.Read(t, "shops.csv")
	testenv.Must(t, os.WriteFile("some.csv", []byte(table[:strings.LastIndex(table[:600], "\n")]), 0o666))
	output, err := exec.Command("curbench", "evaluate", refits[0], "some.csv").CombinedOutput()
	if err == nil {
		t.Errorf("a refit was scored on its own rows:\n%s", output)
	}
	wantOutput(t, string(output), "trained on")
}

// Each checkpoint is from the middle of the third of four epochs.
func TestFormatCheckpointsResume(t *testing.T) {
	each(t, []fixture{version1, version2, version3}, func(t *testing.T, f fixture, commands []string) {
		resumed := 0
		for _, arguments := range commands {
			if !strings.Contains(arguments, "-noise-0.3") {
				continue
			}
			resumed++
			output := command(t, arguments+" --out paused")
			if !strings.Contains(output, "resuming in epoch 3, after") {
				t.Errorf("%s did not resume:\n%s", arguments, output)
			}
			requireTrainedAlike(t, "paused", output)
		}
		if resumed != f.checkpoints {
			t.Errorf("%d methods were resumed", resumed)
		}
	})
}

// requireTrainedAlike compares the run that printed the output with the stored one of its name.
func requireTrainedAlike(t *testing.T, out, output string) {
	t.Helper()
	name := filepath.Base(regexp.MustCompile(`(?m)^folder +(.+)$`).FindStringSubmatch(output)[1])
	got, want := lossesAndWeights(t, out, name), lossesAndWeights(t, "stored", name)
	if !testenv.Near(got, want, 1e-4) {
		t.Errorf("%s trained to other losses and weights:\n%v, not\n%v", name, got, want)
	}
}

func lossesAndWeights(t *testing.T, out, run string) (values []float64) {
	rows, err := csv.NewReader(strings.NewReader(testenv.Read(t, out, run, "examples.csv"))).ReadAll()
	testenv.Must(t, err)
	for _, row := range rows[1:] {
		for _, cell := range row[3:5] {
			value, _ := strconv.ParseFloat(cell, 64) // an example that was never trained on has no loss
			values = append(values, value)
		}
	}
	return values
}

func TestFormatSlurmTasksStillRun(t *testing.T) {
	each(t, []fixture{version1, version2, version3}, func(t *testing.T, _ fixture, _ []string) {
		for task := range 4 {
			command(t, fmt.Sprint("sweep-task tasks.json ", task))
		}
		output := command(t, "sweep sweep.yaml --out queued")
		if !strings.Contains(output, " 0 new, 4 stored") {
			t.Errorf("the tasks were not the sweep's runs:\n%s", output)
		}
	})
}
