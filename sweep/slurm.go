package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/slurm"
	"github.com/curbench-go/curbench/internal/store"
)

// Submission is what became of a plan's unfinished runs.
type Submission struct {
	// Jobs holds the ids of the new job arrays.
	Jobs []string `json:"jobs"`
	// Submitted counts their runs, Queued those that were pending or running already, and Left those for
	// which the cluster's limit on submitted jobs had no room.
	Submitted int `json:"submitted"`
	Queued    int `json:"queued"`
	Left      int `json:"left"`
}

// Submit hands Slurm the runs that are neither finished nor queued, as job arrays in which students
// wait for the teachers, and controls for all other runs. It reads the data, so that downloads happen
// here. Each task calls this program as "PROGRAM sweep-task FILE INDEX", which must lead to RunTask.
//
// With an error it still returns what was submitted. A damaged run is an error that holds up no other.
func (p *Plan) Submit(ctx context.Context, options Options, sbatchOptions []string) (Submission, error) {
	s, err := newSubmitter(options, sbatchOptions)
	if err != nil {
		return Submission{}, err
	}
	if s.size, err = slurm.ArrayLimit(ctx); err != nil {
		return Submission{}, err
	}
	unlock, err := store.Folder(s.dir).Lock(ctx, func(string) {
		if options.Log != nil {
			options.Log("waiting for another submission from " + s.dir)
		}
	})
	if err != nil {
		return Submission{}, err
	}
	defer unlock()
	runs, damaged, err := s.unfinished(ctx, p, options.Options)
	if err != nil || len(runs) == 0 {
		return s.Submission, cmp.Or(err, damaged)
	}

	dir, err := os.MkdirTemp(s.dir, time.Now().Format("20060102-150405-"))
	if err != nil {
		return s.Submission, err
	}
	s.folder = store.Folder(dir)
	if err := writeTasks(s.folder, options, runs); err != nil {
		return s.Submission, err
	}
	noted := jobs{Format: store.Format}
	err = s.submit(runs, func(arguments, names []string) (id string, err error) {
		job, err := slurm.Submit(ctx, arguments)
		if err != nil {
			return "", err
		}
		noted.Arrays = append(noted.Arrays, array{Job: job, Runs: names})
		return job.ID, s.folder.WriteJSON(jobsFile, noted)
	})
	if len(s.Jobs) == 0 {
		_ = os.RemoveAll(dir) // no task will read it
	}
	return s.Submission, cmp.Or(err, damaged)
}

// Preview returns the tasks' script, and the calls of sbatch with which Submit would submit all runs.
// It reads no data, writes nothing, and needs no Slurm.
func (p *Plan) Preview(
	ctx context.Context,
	options Options,
	sbatchOptions []string,
) (taskScript string, calls []string, err error) {
	s, err := newSubmitter(options, sbatchOptions)
	if err != nil {
		return "", nil, err
	}
	s.folder = store.Folder(filepath.Join(s.dir, "DATE"))
	if s.size, err = slurm.ArrayLimit(ctx); err != nil {
		s.size = slurm.DefaultArrayLimit
	}
	_ = s.submit(p.withRoles(), func(arguments, _ []string) (id string, err error) {
		calls = append(calls, "sbatch "+slurm.Quote(arguments...))
		return fmt.Sprint("JOB", len(calls)), nil
	})
	taskScript, err = script(s.folder, p.withRoles())
	return taskScript, calls, err
}

// A role orders the runs of a submission, and each array holds runs of one.
type role int

const (
	teacher role = iota
	loner
	student
	control
)

// pending is a run to submit.
type pending struct {
	config curbench.Config
	role   role
	name   string // of its folder
}

// withRoles gives each run its role, and lists them by that and then in the plan's order.
func (p *Plan) withRoles() (runs []pending) {
	roles := map[string]role{}
	for _, c := range p.Runs {
		if taught, ok := c.Teacher(); ok {
			roles[key(taught)] = teacher
			roles[key(c)] = student
		}
	}
	for _, c := range p.Runs {
		r, known := roles[key(c)]
		switch {
		case c.Control || c.Refit: // each needs another run first
			r = control
		case !known:
			r = loner
		}
		runs = append(runs, pending{config: c, role: r})
	}
	slices.SortStableFunc(runs, func(a, b pending) int { return cmp.Compare(a.role, b.role) })
	return runs
}

type submitter struct {
	Submission
	sbatch slurm.Options
	dir    string       // OUT/slurm
	folder store.Folder // this submission's, in dir
	size   int          // of the largest array that may be accepted

	// These hold the ids of jobs that have not ended: all of the sweep's, those with teachers, and those
	// that a control may need.
	ahead, teachers, matched []string
}

func newSubmitter(options Options, sbatchOptions []string) (*submitter, error) {
	if options.Rerun {
		return nil, usage.Errorf("a requeued task would start over under --rerun; delete the runs' folders instead")
	}
	dir, err := filepath.Abs(filepath.Join(cmp.Or(options.Out, "runs"), "slurm"))
	return &submitter{sbatch: slurm.ParseOptions(sbatchOptions), dir: dir}, err
}

// unfinished returns the runs to submit, and what is wrong with the first finished one that is damaged.
func (s *submitter) unfinished(
	ctx context.Context,
	p *Plan,
	options curbench.Options,
) (runs []pending, damaged, err error) {
	// The queue comes first: a task that leaves it later has written its result by then.
	queued, err := queuedRuns(ctx, s.dir)
	if err != nil {
		return nil, nil, err
	}
	options.Cache = &curbench.Cache{}
	for _, r := range p.withRoles() {
		dir, err := curbench.Locate(ctx, r.config, options)
		r.name = filepath.Base(dir)
		switch {
		case errors.Is(err, curbench.ErrNotApplicable):
		case err != nil:
			return nil, nil, err
		case store.Folder(dir).Finished():
			_, err := store.Intact(dir)
			damaged = cmp.Or(damaged, err)
		case queued[r.name] != "":
			s.Queued++
			s.note(queued[r.name], r.role)
		default:
			runs = append(runs, r)
		}
	}
	return runs, damaged, nil
}

// note records a job that later ones may have to wait for.
func (s *submitter) note(id string, r role) {
	if !slices.Contains(s.ahead, id) {
		s.ahead = append(s.ahead, id)
	}
	if r == teacher && !slices.Contains(s.teachers, id) {
		s.teachers = append(s.teachers, id)
	}
	if r != control && !slices.Contains(s.matched, id) {
		s.matched = append(s.matched, id)
	}
}

// submit hands over the runs, array by array, as far as the queue has room. sbatch tells how much room
// there is only by refusing, so an array that it refuses is halved.
func (s *submitter) submit(runs []pending, sbatch func(arguments, names []string) (id string, err error)) error {
	for s.Submitted < len(runs) {
		rest := runs[s.Submitted:]
		var names []string
		for _, r := range rest[:min(s.size, len(rest))] {
			if r.role == rest[0].role {
				names = append(names, r.name)
			}
		}
		id, err := sbatch(s.arguments(len(names), rest[0].role), names)
		if id != "" {
			s.Jobs = append(s.Jobs, id)
			s.Submitted += len(names)
			s.note(id, rest[0].role)
		}
		switch full := errors.Is(err, slurm.ErrFull); {
		case full && len(names) == 1:
			s.Left = len(rest)
			return nil
		case full:
			s.size = len(names) / 2
		case err != nil:
			return err
		}
	}
	return nil
}

// arguments returns those of sbatch for the next array.
func (s *submitter) arguments(size int, r role) []string {
	var after []string
	switch {
	case s.sbatch.AtOnce != "": // Slurm holds to it within one array alone
		after = s.ahead
	case r == control:
		after = s.matched
	case r == student:
		after = s.teachers
	}
	logs := strings.ReplaceAll(string(s.folder), "%", "%%") + "/%A_%a.log"
	return slices.Concat(
		[]string{"--job-name=curbench", "--requeue", "--open-mode=append", "--output=" + logs},
		s.sbatch.ForArray(size, after),
		[]string{s.folder.Path(scriptFile), strconv.Itoa(s.Submitted)},
	)
}
