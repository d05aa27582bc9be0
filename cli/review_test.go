//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestAReviewEndsWithCommandsThatAShellRuns(t *testing.T) {
	rows := "id,x,the class\n"
	for i := range 40 {
		rows += fmt.Sprintf("r%d,%d,k%d\n", i, i%2*100+i, i%2)
	}
	t.Chdir(testenv.Folder(t, map[string]string{
		"it's $mine.csv":           rows,
		"it's $mine-decisions.csv": "id,decision\nr1,drop\n",
	}))
	review := exec.Command("curbench", "review", "--data", "it's $mine.csv", "--label-column", "the class", "--no-browser")
	var printed strings.Builder
	review.Stdout = &printed
	wait := start(t, review, "answers go into")
	testenv.Must(t, review.Process.Signal(os.Interrupt))
	if log := wait(); !review.ProcessState.Success() {
		t.Fatal(log)
	}
	wantOutput(t, printed.String(), "http://127.0.0.1:", "has 1 answer: 0 kept, 0 relabelled, 1 dropped", "--method amend")

	lines := regexp.MustCompile(`(?m)^  curbench .*`).FindAllString(printed.String(), -1)
	if len(lines) != 2 {
		t.Fatal(printed.String())
	}
	for _, line := range lines {
		testenv.Run(t, exec.Command("sh", "-c", line))
	}
	if got := testenv.Read(t, "it's $mine-corrected.csv"); got != strings.Replace(rows, "r1,101,k1\n", "", 1) {
		t.Errorf("the copy is %q", got)
	}
}
