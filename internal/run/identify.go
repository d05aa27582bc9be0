package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/method"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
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
	r.Method = e.Method.Name
	r.MethodRevision = e.Method.Revision
	r.Epochs = e.recipe.Epochs
	for _, field := range param.Fields(e.Hooks) {
		if field.AsBefore() {
			continue
		}
		r.Params[field.Name] = field.Value()
		if field.File && field.String() != "" {
			sum, err := atomicfile.Hash(field.String())
			if err != nil {
				return r, fmt.Errorf("the parameter %s: %w", field.Name, err)
			}
			r.Hashes["param."+field.Name] = sum
		}
	}
	if e.first != nil {
		r.Hashes[store.First] = e.first.record.Hash()
	}
	if e.teacher != nil {
		e.teacher.identify(r)
	}
	if e.TeacherName() == judge.Teacher {
		r.Hashes["teacher"] = fmt.Sprint("judge ", judge.Revision)
	}
	if e.Method.Cuts || slices.Contains(allNeeds(e.Method, e.Hooks).Needs, method.NeedsJudge) {
		e.identifyGroups(r)
	}
	if e.Method.Source != "" {
		r.Hashes[store.Source] = e.Method.Source
	}
	if e.Method.Revision == 0 {
		r.Hashes[store.Executable], err = task.HashExecutable()
	}
	return r, err
}

// identifyGroups is for what cuts the training set. The data's hash covers the groups themselves.
func (e *experiment) identifyGroups(r store.Record) {
	if groups.Among(e.Dataset.Groups, e.Dataset.Train) {
		r.Hashes["groups"] = "kept whole"
	}
}

// identifyTask returns the part of the record that the run shares with its probes.
func (e *experiment) identifyTask() (r store.Record, err error) {
	r = store.Record{
		Format:      store.Format,
		Config:      setup.In(e.Config, data.Setting{}),
		NetRevision: e.Net.Revision,
		Hashes:      map[string]string{"data": e.DataHash},
	}
	r.Data = e.Data.String()
	r.Net = e.Net.Name
	r.Params = map[string]any{}
	r.LearningRate = e.recipe.Rate
	r.Schedule = e.changedSchedule()
	r.Method, r.Epochs = "", 0 // a probe has its own
	if path := e.Data.Source.Path(); path != "" {
		if r.Path, err = filepath.Abs(path); err != nil {
			return r, err
		}
	}
	if err := e.identifyFolder(&r); err != nil {
		return r, err
	}
	if err := e.identifyAnswers(&r); err != nil {
		return r, err
	}
	if e.LabelsHash != "" {
		r.Hashes[store.Labels] = e.LabelsHash
	}
	if r.Precision == "fp32" && (e.Body == nil || !e.Body.BearsIntegers) {
		r.Precision = "" // it is the default anyway
	}
	r.NoWords = false // without words a run is what it was before there were any
	if e.MayReadWords() {
		r.Hashes[store.Words] = fmt.Sprint("revision ", frozen.WordsRevision)
	}
	if e.PretrainedHash != "" {
		r.Hashes["pretrained"] = e.PretrainedHash
	}
	if e.Net.Revision == 0 {
		r.Hashes[store.Executable], err = task.HashExecutable()
	}
	return r, err
}

// identifyFolder has a pretrained model's folder count by its name and content, wherever it lies. A
// frozen run also needs to find it again.
func (e *experiment) identifyFolder(r *store.Record) (err error) {
	folder := r.Pretrained
	if e.Net.ByModel {
		folder = e.Net.Name
	} else if !r.Freeze {
		return nil
	}
	if info, missing := os.Stat(folder); missing != nil || !info.IsDir() {
		return nil //nolint:nilerr // it is a name on the hub
	}
	r.Pretrained, err = filepath.Abs(folder)
	if e.Net.ByModel {
		r.Net = "./" + filepath.Base(r.Pretrained)
	}
	return err
}

// changedSchedule returns "" if the run has the schedule of its net's recipe.
func (e *experiment) changedSchedule() string {
	if setup.Reschedule(e.Plan.Recipe, e.Config.Schedule) == e.Plan.Recipe {
		return ""
	}
	return e.Config.Schedule
}
