package run

import (
	"context"
	"os"
	"regexp"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/lent"
	"github.com/curbench-go/curbench/internal/store"
)

// Format 1's release let copies of an example fall into different splits, so data with copies now has
// another hash. A run that the release left in the output folder is still found and resumed under the
// old one, until it is trained again with Rerun.

const earlierSplitWarning = "an earlier version started this run, with copies of an example in different " +
	"splits; --rerun trains it in a new folder, with the copies kept together"

// withEarlierSplit returns nil if the task's split is as it always was.
func (t *task) withEarlierSplit() *task {
	dataset := lent.IgnoringCopies(t.dataset).(*data.Dataset)
	if dataset == nil {
		return nil
	}
	earlier := *t
	earlier.dataset, earlier.dataHash = dataset, dataset.Hash()
	return &earlier
}

// earlierRunWarning matches the only warning of its own that a run of that release had. Its results
// hold all warnings in one list.
var earlierRunWarning = regexp.MustCompile(`^on the \S+ set, `)

func earlierRunWarnings(all []string) []string {
	own := []string{}
	for _, warning := range all {
		if earlierRunWarning.MatchString(warning) {
			own = append(own, warning)
		}
	}
	return own
}

// prepareOrFind is prepare, unless only the earlier split has a run.
func prepareOrFind(ctx context.Context, chosen choice, loaded task, options *Options) (*experiment, error) {
	e, err := prepare(ctx, chosen, loaded, options)
	if loaded.earlier == nil || options.Rerun {
		return e, err
	}
	if err == nil {
		if _, missing := os.Stat(string(e.folder)); missing == nil {
			return e, nil
		}
	}
	earlier, failed := prepare(ctx, chosen, *loaded.earlier, options)
	if failed != nil || !earlier.folder.Has(store.Config) {
		return e, err
	}
	options.logf("%s: %s", earlier.folder, earlierSplitWarning)
	return earlier, nil
}
