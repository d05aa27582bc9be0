package sweep

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/curbench-go/curbench/internal/slurm"
	"github.com/curbench-go/curbench/internal/store"
)

// jobs is the file in which a submission notes its arrays, so that a later one can look for them in
// the queue.
type jobs struct {
	Format int     `json:"format"`
	Arrays []array `json:"arrays"`
}

// array is a job whose tasks do the runs with these folders' names.
type array struct {
	slurm.Job
	Runs []string `json:"runs"`
}

// queuedRuns maps the name of each run that is pending or running to its job's id. It knows of the
// submissions in a folder.
func queuedRuns(ctx context.Context, dir string) (map[string]string, error) {
	submissions, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	queued := map[string]string{}
	queues := map[string]map[string]bool{} // by cluster
	for _, submission := range submissions {
		folder := store.Folder(filepath.Join(dir, submission.Name()))
		var noted jobs
		if folder.ReadJSON(jobsFile, &noted) != nil {
			continue // a run that is submitted twice only waits for its own lock
		}
		for _, a := range noted.Arrays {
			if job, found := slurm.JobIn(a.ID); found { // earlier releases noted a site's banner with it
				a.ID = job.ID
			}
			if queues[a.Cluster] == nil {
				if queues[a.Cluster], err = slurm.Queue(ctx, a.Cluster); err != nil {
					return nil, err
				}
			}
			for index, name := range a.Runs {
				if queues[a.Cluster][fmt.Sprint(a.ID, "_", index)] {
					queued[name] = a.ID
				}
			}
		}
	}
	return queued, nil
}
