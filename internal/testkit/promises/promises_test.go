package promises

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var old, now tree

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "promises")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := buildBoth(dir); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func buildBoth(dir string) error {
	repository, err := filepath.Abs("../../..")
	if err != nil {
		return err
	}
	source := filepath.Join(dir, "release")
	if err := checkOut(repository, source); err != nil {
		return err
	}
	if old, err = build(source, filepath.Join(dir, "old")); err != nil {
		return err
	}
	now, err = build(repository, filepath.Join(dir, "now"))
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func full(t *testing.T) {
	if os.Getenv("CURBENCH_TEST_FULL") == "" {
		t.Skip("slow: .ci/full runs it, by setting $CURBENCH_TEST_FULL")
	}
}

func TestPromisesAreKept(t *testing.T) {
	for name, gate := range gates {
		t.Run(name, func(t *testing.T) {
			for _, message := range must(gate(old, now, t.TempDir())) {
				t.Error(message)
			}
		})
	}
}

// An edit replaces a text in the files of a copy of the working tree whose paths have a prefix.
type edit struct{ prefix, text, with string }

func edited(t *testing.T, edits ...edit) tree {
	dir := t.TempDir()
	must(0, copyTree(now.dir, dir))
	files := must(call(dir, "git", "ls-files", "--others"))
	found := map[edit]bool{}
	for name := range strings.FieldsSeq(files) {
		path := filepath.Join(dir, name)
		content := must(os.ReadFile(path))
		for _, e := range edits {
			if strings.HasPrefix(name, e.prefix) && bytes.Contains(content, []byte(e.text)) {
				content = bytes.ReplaceAll(content, []byte(e.text), []byte(e.with))
				must(0, os.WriteFile(path, content, 0o666))
				found[e] = true
			}
		}
	}
	if len(found) != len(edits) {
		t.Fatalf("of the edits %v only %v apply", edits, found)
	}
	return must(build(dir, t.TempDir()))
}

func TestEachGateCanFail(t *testing.T) {
	full(t)
	broken := edited(t,
		edit{"", "NewDataset(", "MakeDataset("},
		edit{"", "NoiseRate(", "WrongShare("},
		edit{"cli/", `"suspects"`, `"suspect"`},
		edit{"cli/", `"budget", 10*`, `"budget", 20*`},
		edit{"", `json:"best_epoch"`, `json:"epoch"`},
		edit{"method/gce.go", "-m.Q * loss", "-m.Q * loss * (1 + 1e-6)"},
		edit{"method/spl.go", "Revision: 1", "Revision: 2"},
	)
	brokenPython := edited(t, edit{"", "validated(", "scored("})
	for _, c := range []struct {
		gate gate
		tree tree
		want []string
	}{
		{manualWorks, broken, []string{"undefined: data.NewDataset"}},
		{manualWorks, brokenPython, []string{"no attribute 'validated'"}},
		{namesAreKept, broken, []string{"data.NewDataset: removed", "run.NoiseRate: removed"}},
		{flagsAreKept, broken, []string{"examples --suspects: removed", "recommend --budget: changed"}},
		{resultFieldsAreKept, broken, []string{"result.json: best_epoch: removed"}},
		{trainsAlike(onGraphs, "gce"), broken, []string{"best.safetensors differs"}},
		{trainsAlike(onGraphs, "spl"), broken, []string{"was trained again"}},
	} {
		messages := strings.Join(must(c.gate(old, c.tree, t.TempDir())), "\n")
		for _, want := range c.want {
			if !strings.Contains(messages, want) {
				t.Errorf("a gate should say %q, and says:\n%s", want, messages)
			}
		}
	}
}

func TestTheFixturesCanFail(t *testing.T) {
	full(t)
	const parameter = "\tKeep   float64 `param"
	for name, c := range map[string]struct {
		edit edit
		want string // "" if the tests must pass
	}{
		"a new parameter": {
			edit{"method/superloss.go", parameter, "\tMore bool `param:\"more\"`\n" + parameter},
			"trained again",
		},
		"a new parameter with its old value": {
			edit{"method/superloss.go", parameter, "\tMore bool `param:\"more\" was:\"false\"`\n" + parameter},
			"",
		},
		"a renamed type":    {edit{"method/superloss.go", "superLoss", "confidence"}, ""},
		"renamed state":     {edit{"method/dihcl.go", "rateSum", "rates"}, `it has the state "rateSum"`},
		"a renamed count":   {edit{"train/", "Passes", "Rounds"}, "trained to other"},
		"other predictions": {edit{"model/", "Eps: 1e-6", "Eps: 1e-2"}, "predict stored/stripes_dino"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := call(edited(t, c.edit).dir, "sh", "-c", "go test ./cli -run Format >&2")
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("the tests of the fixtures should say %q, and say: %v", c.want, err)
			}
		})
	}
}
