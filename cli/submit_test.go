//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// These stand in for a cluster with accounting, whose limits need a database. The file queue holds the
// tasks, and calls the arguments of each array that was accepted.
var mockSlurm = map[string]string{
	"scontrol": `echo "MaxArraySize            = 1001"`,
	"squeue":   `cat queue`,
	"sbatch": `last=$(echo "$*" | sed 's/.*--array=0-\([0-9]*\).*/\1/')
if [ $(($(wc -l <queue) + last + 1)) -gt "$LIMIT" ]; then
	echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
	echo "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy" >&2
	exit 1
fi
echo "$*" >>calls
job=$(($(wc -l <calls)))
for task in $(seq 0 "$last"); do echo "${job}_$task" >>queue; done
echo "$job"`,
}

func useMockSlurm(t *testing.T, limit string) {
	dir := testenv.Folder(t, map[string]string{"queue": "", "calls": ""})
	for name, script := range mockSlurm {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	t.Chdir(dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("LIMIT", limit)
}

// Five teachers, five runs that stand alone, and five students.
const submitSweep = "sweep --data motifs --net gcn --method spl,ttcl --epochs 1 --slurm"

var arrayOptions = regexp.MustCompile(`--array=\S+( --dependency=\S+)?`)

func wantArrays(t *testing.T, calls string, want ...string) {
	t.Helper()
	if got := arrayOptions.FindAllString(calls, -1); !slices.Equal(got, want) {
		t.Errorf("the arrays are %q, not %q", got, want)
	}
}

func TestSubmissionFillsTheQueueAndGoesOnLater(t *testing.T) {
	useMockSlurm(t, "8")
	wantOutput(t, command(t, submitSweep), "arrays 1 2 3;", "leaves 7 runs for later")
	wantOutput(t, command(t, submitSweep), "nothing was submitted", "already: 8 runs", "leaves 7 runs")

	// Job 3's run has failed, and the limit has gone up.
	change(t, "queue", func(queue []byte) []byte { return []byte(strings.ReplaceAll(string(queue), "3_0\n", "")) })
	t.Setenv("LIMIT", "100")
	wantOutput(t, command(t, submitSweep+" --json"), `"submitted": 8`, `"queued": 7`, `"left": 0`)
	wantArrays(t, testenv.Read(t, "calls"),
		"--array=0-4", "--array=0-1", "--array=0-0", "--array=0-2", "--array=0-4 --dependency=afterany:1")
	wantOutput(t, command(t, submitSweep), "nothing was submitted", "already: 15 runs")
}

func TestTheUsersOwnLimitHoldsAcrossArrays(t *testing.T) {
	for _, limit := range []string{"--array=%2", "--array 0-99%2", "-a%2", "-a 1-3%2"} {
		useMockSlurm(t, "100")
		command(t, submitSweep+" -- -d afterok:77 "+limit)
		wantArrays(t, testenv.Read(t, "calls"),
			"--array=0-4%2 --dependency=afterok:77",
			"--array=0-4%2 --dependency=afterok:77,afterany:1",
			"--array=0-4%2 --dependency=afterok:77,afterany:1:2")
	}
}

func TestADryRunShowsTheScript(t *testing.T) {
	useMockSlurm(t, "100")
	output := command(t, submitSweep+" --dry-run -- --time=1:00")
	wantOutput(t, output, "15 runs", "#!/bin/sh\ncd ", " sweep-task ", "\nsbatch --job-name=curbench ", " --time=1:00 ")
	wantArrays(t, output, "--array=0-4", "--array=0-4", "--array=0-4 --dependency=afterany:JOB1")
	if _, err := os.Stat("runs"); err == nil || testenv.Read(t, "calls") != "" {
		t.Error("it wrote or submitted something")
	}
}

func TestADamagedRunHoldsUpNoOther(t *testing.T) {
	useMockSlurm(t, "100")
	command(t, "run --data motifs --net gcn --method spl --epochs 1 --quiet")
	results, _ := filepath.Glob("runs/*/result.json")
	change(t, results[0], half)
	refuses(t, curbenchWith(submitSweep), "result.json is damaged", "these arrays were submitted: 1 2 3")
}
