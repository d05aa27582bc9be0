package curbench_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// orders has a text that tells nothing, and an amount and a plan that give the label together.
func orders(t *testing.T, seed uint64, rows int) (path string, labels []string) {
	stream := rand.New(rand.NewPCG(seed, 1))
	words := strings.Fields("the lamp chair came today again was very rather quite and kettle")
	lines := []string{"plan,text,amount,label"}
	for range rows {
		stream.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		plan, amount, label := stream.IntN(2), 100*stream.Float64(), "none"
		if amount > float64(35+30*plan) {
			label = "refund"
		}
		labels = append(labels, label)
		lines = append(lines, fmt.Sprintf("p%d,%s,%.2f,%s", plan, strings.Join(words[:7], " "), amount, label))
	}
	return filepath.Join(testenv.Folder(t, map[string]string{"a.csv": strings.Join(lines, "\n")}), "a.csv"), labels
}

func TestAFrozenNetReadsTheColumnsBesideItsText(t *testing.T) {
	path, _ := orders(t, 1, 600)
	options := curbench.Options{Out: t.TempDir()}
	config := curbench.Config{Data: path, Net: testnet.Checkpoint(t, "bert"), Freeze: true, Method: "crossfit"}
	result, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	if result.Score < 0.9 || result.Judge.Score < 0.85 {
		t.Errorf("the head scores %v, and the judge %v", result.Score, result.Judge.Score)
	}
	again, err := curbench.Evaluate(t.Context(), result.Dir, options)
	testenv.Must(t, err)
	if again.Score != result.Score {
		t.Errorf("the stored run scores %v, not %v", again.Score, result.Score)
	}

	fresh, labels := orders(t, 2, 200)
	predictions, err := curbench.PredictFiles(t.Context(), result.Dir, fresh, data.Options{}, options)
	testenv.Must(t, err)
	right := 0
	for row, class := range predictions.Labels {
		if predictions.Classes[class] == labels[row] {
			right++
		}
	}
	if right < 180 {
		t.Errorf("%d of 200 new rows are right", right)
	}

	dir := testenv.Folder(t, map[string]string{
		"moved.csv":   "Amount,text,plan\n99,the lamp,p0\n,the lamp,\n1,the lamp,p1\n99,,p0\n",
		"empty.csv":   "amount,text,plan\n,the lamp,\n",
		"lacking.csv": "text,plan\nthe lamp,p0\n",
	})
	predict := func(name string) (*curbench.Predictions, error) {
		return curbench.PredictFiles(t.Context(), result.Dir, filepath.Join(dir, name), data.Options{}, options)
	}
	moved, err := predict("moved.csv")
	testenv.Must(t, err)
	if got := moved.Labels; len(got) != 4 || got[0] != 1 || got[2] != 0 || got[3] != 1 {
		t.Errorf("columns in another order give %v", got)
	}
	empty, err := predict("empty.csv")
	testenv.Must(t, err)
	if !testenv.Near(empty.Probabilities[0], moved.Probabilities[1], 1e-5) {
		t.Errorf("a row without values gets %v alone, and %v among others", empty.Probabilities[0], moved.Probabilities[1])
	}
	_, err = predict("lacking.csv")
	testenv.WantError(t, err, `unknown column "amount"`, "beside the text")
}

func TestAFineTunedNetSaysWhichColumnsItLeavesOut(t *testing.T) {
	path, _ := orders(t, 1, 60)
	options := curbench.Options{Out: t.TempDir()}
	result, err := curbench.Run(t.Context(), curbench.Config{Data: path, Net: testnet.Checkpoint(t, "bert"), Epochs: 1}, options)
	testenv.Must(t, err)
	if !slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.Contains(w, `leaves out "amount" "plan"`) }) {
		t.Errorf("the warnings are %q", result.Warnings)
	}
	texts := filepath.Join(testenv.Folder(t, map[string]string{"new.csv": "text\nthe lamp\n"}), "new.csv")
	_, err = curbench.PredictFiles(t.Context(), result.Dir, texts, data.Options{}, options)
	testenv.Must(t, err)
}

func TestAnAuditJudgesCopiesOnAllInputs(t *testing.T) {
	path, _ := orders(t, 1, 100)
	content := testenv.Read(t, path) + "\np0,one and the same text,10,none\np0,one and the same text,90,refund" +
		"\np0,One and the same text,10,none\n"
	path = filepath.Join(testenv.Folder(t, map[string]string{"a.csv": content}), "a.csv")
	config := curbench.Config{Data: path, Net: "lstm"}
	result, err := audit.Run(t.Context(), config, audit.Files{}, curbench.Options{Out: t.TempDir()})
	testenv.Must(t, err)
	if len(result.Copies) != 1 || fmt.Sprint(result.Copies[0].IDs) != "[100 102]" || result.Weak {
		t.Errorf("the copies are %+v, and the judge is weak: %t", result.Copies, result.Weak)
	}
}

func TestARunOnATableOfPhotosPredictsOnAnother(t *testing.T) {
	files := map[string]string{"train.csv": "picture,kind\n", "new/list.csv": "note,file\nx,../all/1.png\ny,../all/2.png\n"}
	for i := range 60 {
		files[fmt.Sprintf("all/%d.png", i)] = testenv.PNG(testnet.Photo(i%2, i, 32, 32))
		files["train.csv"] += fmt.Sprintf("%d,k%d\n", i, i%2)
	}
	dir, options := testenv.Folder(t, files), curbench.Options{Out: t.TempDir()}
	config := curbench.Config{Data: filepath.Join(dir, "train.csv"), Net: "lenet", Epochs: 30, LearningRate: 0.003}
	result, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	table, err := curbench.PredictTable(t.Context(), result.Dir, filepath.Join(dir, "new", "list.csv"), data.Options{}, options)
	testenv.Must(t, err)
	var out strings.Builder
	testenv.Must(t, table.Write(&out))
	if !strings.Contains(out.String(), "x,../all/1.png,k1,") || !strings.Contains(out.String(), "y,../all/2.png,k0,") {
		t.Errorf("got %s", &out)
	}

	config.Net = "lstm"
	_, err = curbench.Run(t.Context(), config, options)
	testenv.WantError(t, err, "it is a text net")
}
