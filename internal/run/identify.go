package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// A run's identity is what the user chose, the content of the files, and the revisions. No name from
// the Go code is in it, and whatever is added must be left out where it changes nothing.

// identify returns the run's record.
func (e *experiment) identify() (store.Record, error) {
	r, err := e.identifyTask()
	if err != nil {
		return r, err
	}
	return e.identifyMethod(r)
}

// identifyMethod adds the method and the epochs to a record.
func (e *experiment) identifyMethod(r store.Record) (_ store.Record, err error) {
	r.Method = e.method.Name
	r.MethodRevision = e.method.Revision
	r.Epochs = e.recipe.Epochs
	for _, field := range param.Fields(e.hooks) {
		if field.AsBefore() {
			continue
		}
		r.Params[field.Name] = field.Value()
		if field.File && field.String() != "" {
			sum, err := store.HashFile(field.String())
			if err != nil {
				return r, fmt.Errorf("the parameter %s: %w", field.Name, err)
			}
			r.Hashes["param."+field.Name] = sum
		}
	}
	if e.teacher != nil {
		e.teacher.identify(r)
	}
	if e.teacherChoice() == judge.Teacher {
		r.Hashes["teacher"] = fmt.Sprint("judge ", judge.Revision)
	}
	if e.method.Revision == 0 {
		r.Hashes[store.Executable], err = hashExecutable()
	}
	return r, err
}

// identifyTask returns the part of the record that the run shares with its probes.
func (e *experiment) identifyTask() (r store.Record, err error) {
	r = store.Record{
		Format:       store.Format,
		Data:         e.data.String(),
		Options:      e.config.DataOptions,
		Net:          e.net.Name,
		NetRevision:  e.net.Revision,
		Pretrained:   e.config.Pretrained,
		Params:       map[string]any{},
		Seed:         e.config.Seed,
		BatchSize:    e.config.BatchSize,
		LearningRate: e.recipe.Rate,
		Schedule:     e.changedSchedule(),
		Precision:    e.config.Precision,
		Freeze:       e.config.Freeze,
		Hashes:       map[string]string{"data": e.dataHash},
	}
	if path := e.data.Source.Path(); path != "" {
		if r.Path, err = filepath.Abs(path); err != nil {
			return r, err
		}
	}
	if err := e.identifyFolder(&r); err != nil {
		return r, err
	}
	if e.labelsHash != "" {
		r.Hashes[store.Labels] = e.labelsHash
	}
	if e.pretrainedHash != "" {
		r.Hashes["pretrained"] = e.pretrainedHash
	}
	if e.net.Revision == 0 {
		r.Hashes[store.Executable], err = hashExecutable()
	}
	return r, err
}

// identifyFolder has a pretrained model's folder count by its name and content, wherever it lies. A
// frozen run also needs to find it again.
func (e *experiment) identifyFolder(r *store.Record) (err error) {
	folder := r.Pretrained
	if e.byModel() {
		folder = e.net.Name
	} else if !r.Freeze {
		return nil
	}
	if info, missing := os.Stat(folder); missing != nil || !info.IsDir() {
		return nil //nolint:nilerr // it is a name on the hub
	}
	r.Pretrained, err = filepath.Abs(folder)
	if e.byModel() {
		r.Net = "./" + filepath.Base(r.Pretrained)
	}
	return err
}

// hashExecutable stands in for the revision of a method or net that has none. It is taken once, so
// that a rebuild during a sweep is not mistaken for the code that runs.
var hashExecutable = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return store.HashFile(path)
})

// hashPretrained returns "" for a plan that starts from no file.
func hashPretrained(plan *model.Plan) (string, error) {
	if plan.Weights == nil && len(plan.Files) == 0 {
		return "", nil
	}
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(plan.Files)) {
		_, _ = fmt.Fprintf(h, "%s %x\n", name, sha256.Sum256(plan.Files[name]))
	}
	if plan.Weights != nil {
		path, err := plan.Weights()
		if err != nil {
			return "", err
		}
		sum, err := store.HashFile(path)
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintln(h, sum)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}
