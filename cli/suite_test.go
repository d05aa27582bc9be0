package cli_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestASuiteEndsWithThePlace(t *testing.T) {
	output := testenv.Run(t, exec.Command("curbench", "sweep", "--suite", "paper-cpu", "--method", "gce",
		"--data", "mutag", "--net", "gcn", "--noise", "0.4", "--seeds", "42", "--threads", "1", "--quiet",
		"--offline", "--data-dir", testenv.Data(t), "--out", t.TempDir()))
	// The paper's nine methods for graphs that have no privilege are stored, and gce is not.
	for _, want := range []string{`\n> \d+ +gce +1 `, `\n  \d+ +superloss +1 `, `gce is in place \d+ of 10\.\n$`} {
		if !regexp.MustCompile(want).MatchString(output) {
			t.Errorf("there is no %s in\n%s", want, output)
		}
	}
}
