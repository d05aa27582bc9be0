package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/store"
)

// run is a finished run.
type run struct {
	*store.Result
	record store.Record
	// drawn is the hash of the labels that its seed drew, if joinDraws has replaced that in the record.
	drawn string
	// listed says that it is a line in a file of scores.
	listed bool
	// epochs is nil for such a run, and where their file is damaged.
	epochs []epoch
	// control is nil unless one was run.
	control *run
	// copies are the same run from other places, which count for their times alone.
	copies []*run
	// sequential says that seeds were added to its series until they decided.
	sequential bool
	// heldOut is nil unless its interval must be about new examples.
	heldOut *compare.HeldOut
}

// epoch is a line of epochs.jsonl, with NaN for what it lacks.
type epoch struct{ examples, valid, seconds, corrupted float64 }

// readRuns takes folders of runs, and files of scores.
func readRuns(paths []string) (runs []*run, warnings []string, err error) {
	var left leftOut
	for _, path := range paths {
		var found []*run
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir():
			found = readFolder(path, &left)
		case err == nil && table.Known(path):
			if found, err = readScores(path); err != nil {
				return nil, nil, err
			}
		default:
			return nil, nil, usage.Errorf("%s is not a folder of runs or a file of scores", path)
		}
		runs = append(runs, found...)
	}
	runs, copies := withoutCopies(runs)
	warnings = warnOf(left.unreadable, left.unfinished, "Unfinished runs are left out")
	warnings = warnOf(warnings, left.damaged, "Damaged files are left out")
	return runs, warnOf(warnings, copies, "A run counts once, and these copies of one, with another score, are left out"), nil
}

// leftOut says what could not be read.
type leftOut struct{ unreadable, unfinished, damaged []string }

func readFolder(path string, left *leftOut) (runs []*run) {
	dirs, unreadable := findRuns(path, 0)
	left.unreadable = append(left.unreadable, unreadable...)

	all := make([]*run, len(dirs))
	errs := make([]error, len(dirs))
	var readers errgroup.Group
	readers.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, dir := range dirs {
		readers.Go(func() error {
			all[i], errs[i] = readRun(store.Folder(dir))
			return nil
		})
	}
	_ = readers.Wait()

	for i, r := range all {
		switch {
		case errs[i] != nil:
			left.damaged = append(left.damaged, errs[i].Error())
		case r == nil:
			left.unfinished = append(left.unfinished, dirs[i])
		}
		if r != nil {
			runs = append(runs, r)
		}
	}
	return runs
}

// withoutCopies keeps the first of each run, and names the later ones that have another score.
func withoutCopies(all []*run) (runs []*run, copies []string) {
	identity := func(r *run) string { return fmt.Sprint(config(r), r.Seed) }
	for _, alike := range groups(all, identity) {
		first := alike[0]
		runs = append(runs, first)
		for _, r := range alike[1:] {
			first.copies = append(first.copies, r)
			first.sequential = first.sequential || r.sequential
			first.control = cmp.Or(first.control, r.control)
			if !r.listed {
				first.record = r.record // a control finds its run by the whole hashes
			}
			if first.Score == r.Score && !first.heldOut.Known() && r.heldOut.Known() {
				first.heldOut = r.heldOut
			}
			switch {
			case first.Score.String() != r.Score.String():
				copies = append(copies, r.Dir)
			case first.epochs == nil && r.epochs != nil:
				first.epochs = r.epochs
				first.TrainSize = r.TrainSize
			}
		}
	}
	return runs, copies
}

// findRuns follows links, and the limit on the depth ends their cycles.
func findRuns(dir string, depth int) (dirs, unreadable []string) {
	if folder := store.Folder(dir); folder.Has(store.ConfigFile) || folder.Finished() {
		return []string{dir}, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil && depth < 2 {
		unreadable = append(unreadable, err.Error())
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Type().IsRegular() || depth == 4 {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			found, more := findRuns(path, depth+1)
			dirs = append(dirs, found...)
			unreadable = append(unreadable, more...)
		}
	}
	return dirs, unreadable
}

// readRun returns neither for an unfinished run, and both if only the epochs or predictions are damaged.
func readRun(folder store.Folder) (r *run, err error) {
	if !folder.Finished() {
		return nil, nil
	}
	opened, result, err := store.OpenResult(string(folder))
	if err != nil {
		return nil, err
	}
	r = &run{Result: result, record: opened.Record, sequential: folder.Has(store.Sequential)}
	err = opened.EachEpoch(func(_ int, line string) bool {
		e := parseEpoch(line)
		r.epochs = append(r.epochs, e)
		return !math.IsNaN(e.examples + e.seconds)
	})
	if err != nil {
		r.epochs = nil
	}
	var unread error
	if r.heldOut, unread = compare.ReadHeldOut(opened, result); !errors.Is(unread, fs.ErrNotExist) {
		err = cmp.Or(err, unread)
	}
	return r, err
}

// parseEpoch reads a flat object of numbers. A large report has millions, over which encoding/json would
// take most of its time.
func parseEpoch(line string) epoch {
	e := epoch{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	for field := range strings.SplitSeq(strings.Trim(line, "{}\r\n "), ",") {
		key, value, _ := strings.Cut(field, ":")
		var target *float64
		switch strings.TrimSpace(key) {
		case `"examples"`:
			target = &e.examples
		case `"valid"`:
			target = &e.valid
		case `"seconds"`:
			target = &e.seconds
		case `"corrupted_share"`:
			target = &e.corrupted
		default:
			continue
		}
		if number, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil && !math.IsInf(number, 0) {
			*target = number
		}
	}
	return e
}
