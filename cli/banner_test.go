//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// mockCommand replaces one of the mock cluster's programs.
func mockCommand(t *testing.T, name, script string) {
	testenv.Must(t, os.WriteFile(name, []byte("#!/bin/sh\n"+script+"\n"), 0o777))
}

func TestTheJobIsFoundAmongASitesLines(t *testing.T) {
	for _, printed := range []string{
		`Welcome; it is 2024\n-----\n--> Verifying queue...OK\n%s\n`,
		`Hours left:\n5000\n%s;north\nGoodbye to 7 users\n`,
		`banner\r\nSubmitted batch job %s on cluster north\r\n`,
	} {
		useMockSlurm(t, "100")
		mockCommand(t, "sbatch", strings.Replace(mockSlurm["sbatch"], `echo "$job"`, `printf '`+printed+`' $job`, 1))
		wantOutput(t, command(t, submitSweep), "arrays 1 2 3;")
		wantArrays(t, testenv.Read(t, "calls"), "--array=0-4", "--array=0-4", "--array=0-4 --dependency=afterany:1")
		wantOutput(t, command(t, submitSweep), "nothing was submitted", "already: 15 runs")
	}
}

func TestAJobThatWasNotedWithItsBannerIsFound(t *testing.T) {
	useMockSlurm(t, "100")
	command(t, submitSweep)
	noted, _ := filepath.Glob("runs/slurm/*/jobs.json")
	change(t, noted[0], func(old []byte) []byte {
		return []byte(strings.ReplaceAll(string(old), `"id": "`, `"id": "Welcome\n`))
	})
	wantOutput(t, command(t, submitSweep), "already: 15 runs")
}

func TestAnAnswerWithoutAJobEndsTheSubmission(t *testing.T) {
	useMockSlurm(t, "100")
	mockCommand(t, "sbatch", `echo "$*" >>calls; echo Welcome`)
	refuses(t, curbenchWith(submitSweep+" -- --quiet"), "sbatch named no job", "Welcome")
	calls := testenv.Read(t, "calls")
	wantArrays(t, calls, "--array=0-4")
	if strings.Contains(calls, "--quiet") {
		t.Error("sbatch was told to keep the job's id to itself")
	}
}

func TestAUsersFiltersHideNoJob(t *testing.T) {
	useMockSlurm(t, "100")
	mockCommand(t, "squeue", `[ -n "$SQUEUE_STATES" ] || cat queue`)
	t.Setenv("SQUEUE_STATES", "RUNNING")
	command(t, submitSweep)
	wantOutput(t, command(t, submitSweep), "already: 15 runs")
}
