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
	files := must(call(now.dir, "git", "ls-files", "--cached", "--others", "--exclude-standard"))
	found := map[edit]bool{}
	for name := range strings.FieldsSeq(files) {
		content, err := os.ReadFile(filepath.Join(now.dir, name))
		if err != nil {
			continue // deleted, and not yet committed
		}
		for _, e := range edits {
			if strings.HasPrefix(name, e.prefix) && bytes.Contains(content, []byte(e.text)) {
				content = bytes.ReplaceAll(content, []byte(e.text), []byte(e.with))
				found[e] = true
			}
		}
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		must(0, os.WriteFile(path, content, 0o666))
	}
	if len(found) != len(edits) {
		t.Fatalf("of the edits %v only %v apply", edits, found)
	}
	return must(build(dir, t.TempDir()))
}

func TestEachGateCanFail(t *testing.T) {
	full(t)
	broken := edited(t,
		edit{"train/", "func (r *Run) BarFromBest(", "func (r *Run) Bar("},
		edit{"", "PeakMemoryBytes", "PeakMemory"},
		edit{"", "Capture(", "Take("},
		edit{"", "NewDataset(", "MakeDataset("},
		edit{"cli/examples.go", `"suspects"`, `"suspect"`},
		edit{"cli/run.go", `"seed", 42`, `"seed", 0`},
		edit{"internal/run/result.go", `json:"best_epoch"`, `json:"epoch"`},
	)
	for name, wanted := range map[string][]string{
		"api":      {"(*Run).BarFromBest: removed", "Result.PeakMemoryBytes: removed", "(*File).Capture: removed"},
		"examples": {"undefined: data.NewDataset"},
		"flags":    {"examples --suspects: removed", "run --seed: changed"},
		"results":  {"result.json: best_epoch: removed"},
	} {
		messages := strings.Join(must(gates[name](old, broken, t.TempDir())), "\n")
		for _, want := range wanted {
			if !strings.Contains(messages, want) {
				t.Errorf("the gate %s should say %q, and says:\n%s", name, want, messages)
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
		"a renamed type":  {edit{"method/superloss.go", "superLoss", "confidence"}, ""},
		"renamed state":   {edit{"method/dihcl.go", "rateSum", "rates"}, `it has the state "rateSum"`},
		"a renamed count": {edit{"train/", "Passes", "Rounds"}, "resumed to other"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := call(edited(t, c.edit).dir, "sh", "-c", "go test ./cli -run Format >&2")
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("the tests of format 1 should say %q, and say: %v", c.want, err)
			}
		})
	}
}
