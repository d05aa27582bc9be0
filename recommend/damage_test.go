package recommend_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/recommend"
)

func TestDamageChangesNoAnswer(t *testing.T) {
	q, out := question(t, "logit_adjust"), t.TempDir()
	options := curbench.Options{Out: out, Device: "cpu"}

	// A file stands where the first run's folder belongs.
	first := q.Config
	first.Net = "linear"
	blocked, err := curbench.Locate(t.Context(), first, options)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(blocked, nil, 0o666))
	_, err = recommend.Run(t.Context(), q, options)
	testenv.WantError(t, err, "the same command goes on")
	testenv.Must(t, os.Remove(blocked))
	want := ask(t, q, out)

	journals, _ := filepath.Glob(filepath.Join(out, "races", "*.json"))
	for key, value := range map[string]any{"seeds": nil, "seconds": 1e300, "base": want.Challenger.Name, "ends": []int{-1}} {
		var journal map[string]any
		testenv.Must(t, json.Unmarshal([]byte(testenv.Read(t, journals[0])), &journal))
		journal[key] = value
		content, _ := json.Marshal(journal)
		testenv.Must(t, os.WriteFile(journals[0], content, 0o666))
		if got := ask(t, q, out); got.Gain != want.Gain {
			t.Errorf("with %s as %v it gains %v, not %v", key, value, got.Gain, want.Gain)
		}
	}

	testenv.Must(t, os.WriteFile(filepath.Join(want.Run, "best.safetensors"), []byte("x"), 0o666))
	if got := ask(t, q, out); got.Run == want.Run || got.Run == "" || !strings.Contains(strings.Join(got.Warnings, ""), "damaged") {
		t.Errorf("it offers %q, and warns %q", got.Run, got.Warnings)
	}
}

func TestAnotherJudgesFindingsAreRefused(t *testing.T) {
	config, options := question(t).Config, curbench.Options{Out: t.TempDir(), Device: "cpu"}
	config.Net, config.Method, config.Imbalance = "linear", "crossfit", 0
	for config.Seed = range int64(2) {
		_, err := curbench.Run(t.Context(), config, options)
		testenv.Must(t, err)
	}
	findings, _ := filepath.Glob(filepath.Join(options.Out, "probes", "*", "findings.safetensors"))
	testenv.Must(t, os.Rename(findings[0], findings[1]))
	config.Epochs++
	_, err := curbench.Run(t.Context(), config, options)
	testenv.WantError(t, err, "holds the findings of")
}
