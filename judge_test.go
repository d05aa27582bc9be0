package curbench_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

func TestAJudgeIsSharedAndReported(t *testing.T) {
	// No line parts the middle from both ends, but a kernel does.
	var values []float32
	var labels []string
	for row := range 300 {
		values = append(values, float32(row%30+row%30/10*20))
		labels = append(labels, []string{"end", "middle"}[row%30/10%2])
	}
	dataset, err := data.NewDataset(tabular.NewSet(values, 1), labels)
	testenv.Must(t, err)
	data.RegisterDataset("judged_middle", dataset)

	fits := 0
	options := curbench.Options{Out: t.TempDir(), Threads: 1, Log: func(message string) {
		fits += strings.Count(message, "fitting a judge")
	}}
	config := curbench.Config{Data: "judged_middle", Noise: 0.2, Net: "linear", Method: "crossfit", Epochs: 2}
	first, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	j := first.Judge
	if j == nil || j.Score != 1 || j.Pretrained || j.Wrong[1] < 0.14 || j.Wrong[1] > 0.26 || first.NoiseAUC < 0.99 {
		t.Fatalf("the judge is %+v, and the noise's ROC-AUC %v", j, first.NoiseAUC)
	}
	higher := func(warning string) bool { return strings.Contains(warning, "the judge alone scores higher") }
	if !slices.ContainsFunc(first.Warnings, higher) {
		t.Errorf("the net scores %v, and the warnings are %q", first.Score, first.Warnings)
	}

	config.Net = "mlp"
	config.Method = "ttcl"
	config.Params = map[string]any{"teacher": "crossfit", "grow_epochs": 2}
	second, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	if fits != 1 || *second.Judge != *j || second.Privileged || first.Privileged {
		t.Errorf("after %d fits, the student has %+v", fits, second)
	}
	if first.TeacherSeconds <= 0 || second.TeacherSeconds != first.TeacherSeconds {
		t.Errorf("the judge took %v s, and then %v s", first.TeacherSeconds, second.TeacherSeconds)
	}

	stored, _ := filepath.Glob(filepath.Join(options.Out, "probes", "*", "findings.safetensors"))
	testenv.Must(t, os.Truncate(stored[0], 100))
	config.Epochs = 3
	_, err = curbench.Run(t.Context(), config, options)
	testenv.WantError(t, err, "the judge", "findings.safetensors")
	options.Rerun = true
	_, err = curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
}

func TestAPretrainedNetLendsItsJudgeTheFeatures(t *testing.T) {
	table := "text,label\n" + strings.Repeat("a b,x\nb c a,y\nc,x\na,y\nb b,x\n", 8)
	config := curbench.Config{
		Data:   filepath.Join(testenv.Folder(t, map[string]string{"d.csv": table}), "d.csv"),
		Net:    testnet.Checkpoint(t, "bert"),
		Method: "crossfit",
		Epochs: 1,
	}
	options := curbench.Options{Out: t.TempDir(), Threads: 1, FeatureDir: t.TempDir()}
	// A frozen run has the features anyway, and the other pays a pass for them.
	for freeze, passes := range map[bool]int{true: 1, false: 2} {
		config.Freeze = freeze
		result, err := curbench.Run(t.Context(), config, options)
		testenv.Must(t, err)
		if !result.Judge.Pretrained || result.ForwardPasses != int64(passes*result.TrainSize) {
			t.Errorf("frozen %v: %+v, with %d passes", freeze, result.Judge, result.ForwardPasses)
		}
	}
	if judges, _ := os.ReadDir(filepath.Join(options.Out, "probes")); len(judges) != 1 {
		t.Errorf("the runs have the judges %v", judges)
	}
}

func TestCopiesDoNotVouchForEachOther(t *testing.T) {
	letters := testenv.Unzip(t, testenv.Data(t), "own", "tables.zip")["tables/letters.csv"]
	lines := slices.Collect(strings.Lines(letters))
	stream := rand.New(rand.NewPCG(1, 2))
	var rows string
	for _, line := range lines[1:2001] {
		cells := strings.Split(line, ",")
		if stream.Float64() < 0.4 {
			letter := int(strings.Trim(cells[0], `"`)[0] - 'A')
			cells[0] = string(rune('A' + (letter+1+stream.IntN(25))%26))
		}
		rows += strings.Join(cells, ",")
	}
	for _, times := range []int{1, 3} {
		folder := testenv.Folder(t, map[string]string{"a.csv": lines[0] + strings.Repeat(rows, times)})
		config := curbench.Config{Data: filepath.Join(folder, "a.csv"), Net: "linear", Method: "crossfit", Epochs: 1}
		config.DataOptions.LabelColumn = "lettr"
		result, err := curbench.Run(t.Context(), config, curbench.Options{Out: t.TempDir()})
		testenv.Must(t, err)
		t.Log(times, result.Judge.Wrong)
		if wrong := result.Judge.Wrong; wrong[0] < 0.38 || wrong[1] > 0.53 {
			t.Errorf("with each row %d times, the judge finds %v wrong", times, wrong)
		}
	}
}
