// Package slurm calls Slurm's commands, and reads their answers.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Job is a submitted job array. Cluster is empty for the local one.
type Job struct {
	ID      string `json:"id"`
	Cluster string `json:"cluster,omitempty"`
}

// ErrFull is wrapped by the error for an array that would put more jobs in the queue than the user may
// have there.
var ErrFull = errors.New("the queue takes no more jobs")

// submitLimit matches the reasons that sbatch gives for MaxSubmitJobs and GrpSubmitJobs, be they those
// of an association, a QOS or an account: AssocMaxSubmitJobLimit, MaxSubmitJobsPerAccount and so on.
var submitLimit = regexp.MustCompile(`\w*(Max|Grp)SubmitJob\w*`)

// Submit calls sbatch with arguments that include --parsable.
func Submit(ctx context.Context, arguments []string) (Job, error) {
	output, err := call(ctx, "sbatch", arguments...)
	if err != nil {
		if reason := submitLimit.FindString(err.Error()); reason != "" {
			return Job{}, fmt.Errorf("%w (%s)", ErrFull, reason)
		}
		return Job{}, err
	}
	job, found := JobIn(output)
	if !found {
		return Job{}, fmt.Errorf("sbatch named no job, so see with squeue whether it submitted one; it printed %q",
			strings.TrimSpace(output))
	}
	return job, nil
}

// jobLine is what sbatch prints with --parsable or, where a site's wrapper drops that, without.
var jobLine = regexp.MustCompile(`(?m)^\s*(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?\s*$`)

// JobIn finds the job in the output of sbatch, among the lines that a site's plugins and wrappers add.
func JobIn(output string) (job Job, found bool) {
	for _, match := range jobLine.FindAllStringSubmatch(output, -1) {
		job = Job{ID: match[1], Cluster: match[2]}
	}
	return job, job.ID != ""
}

// Queue returns the tasks that are pending or running on a cluster, each as JOB_INDEX.
func Queue(ctx context.Context, cluster string) (map[string]bool, error) {
	arguments := []string{"--noheader", "--all", "--array", "--format=%i"}
	if cluster != "" {
		arguments = append(arguments, "--clusters="+cluster)
	}
	output, err := call(ctx, "squeue", arguments...)
	tasks := map[string]bool{}
	for task := range strings.FieldsSeq(output) {
		tasks[task] = true
	}
	return tasks, err
}

// DefaultArrayLimit is MaxArraySize where a cluster does not set it.
const DefaultArrayLimit = 1001

var arrayLimits = regexp.MustCompile(`(?:MaxArraySize\s*= |max_array_tasks=)(\d+)`)

// ArrayLimit returns how many tasks an array may have.
func ArrayLimit(ctx context.Context) (int, error) {
	config, err := call(ctx, "scontrol", "show", "config")
	if err != nil {
		return 0, err
	}
	limit := math.MaxInt32
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		size, _ := strconv.Atoi(match[1])
		limit = min(limit, size)
	}
	if limit == 0 {
		return 0, errors.New("this cluster has job arrays turned off; submit one job for each --shard instead")
	}
	return limit, nil
}

func call(ctx context.Context, program string, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, program, arguments...)
	if program == "squeue" { // a user's SQUEUE_PARTITION or SQUEUE_STATES would hide our jobs
		command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SQUEUE_") })
	}
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s failed: %s", program, bytes.TrimSpace(exit.Stderr))
	}
	if err != nil {
		return "", fmt.Errorf("cannot use Slurm: %w", err)
	}
	return string(output), nil
}
