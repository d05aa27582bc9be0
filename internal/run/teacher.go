package run

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/curbench-go/curbench/internal/run/task"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// teacher is the run that a student learns from. It is a base run, which is trained if it is
// missing, or a folder that the user names.
type teacher struct {
	*trained.Run

	base *experiment
	// Without a base run, these are the parameter that names the folder, and the hash of its weights.
	param       string
	weightsHash string
}

// findTeacher returns nil for a method without one, or with the judge for one. It takes the task as it
// was loaded, before it was measured on the student's split.
func (e *experiment) findTeacher(ctx context.Context, loaded task.Task) (*teacher, error) {
	if e.TeacherName() == "" || e.TeacherName() == judge.Teacher {
		return nil, nil
	}
	chosen, isBase := e.BaseTeacher()
	if !isBase {
		return e.teacherInFolder(ctx, e.TeacherName(), loaded)
	}
	base, err := prepare(ctx, chosen, loaded, e.env.ForPrerequisite())
	if err != nil {
		return nil, err
	}
	base.teaches = true
	base.mends = e.env.Rerun
	stored := &trained.Run{Task: base.Task, Folder: base.folder, Record: base.record, Split: base.split}
	return &teacher{Run: stored, base: base}, nil
}

func (e *experiment) teacherInFolder(ctx context.Context, dir string, loaded task.Task) (t *teacher, err error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, usage.Unknown("teacher", dir, []string{"clean", "same", judge.Teacher, "a run's folder"})
	}
	t = &teacher{}
	for _, field := range param.Fields(e.Hooks) {
		if field.String() == dir {
			t.param = field.Name
		}
	}
	t.Run, err = trained.Open(ctx, dir, &loaded, e.env)
	if err == nil && t.Record.Refit {
		err = usage.Errorf("%s is a refit, so it has seen the examples that its student is scored on; "+
			"give the run without --refit", dir)
	}
	if err == nil {
		err = t.Opened.CheckBest()
	}
	if err == nil {
		t.weightsHash, err = t.Opened.Hash(store.Best)
	}
	if err != nil {
		return nil, fmt.Errorf("the teacher: %w", err)
	}
	return t, nil
}

// identify adds the teacher to its student's identity. A base run counts by its config, so that the
// student's folder is known before it has been trained.
func (t *teacher) identify(student store.Record) {
	if t.base != nil {
		student.Hashes["teacher"] = t.Record.Hash()
	} else {
		student.Hashes["param."+t.param] = t.weightsHash
	}
}

// lesson is what a teacher adds to its student's result.
type lesson struct {
	seconds    float64
	cost       train.Cost
	privileged bool
}

// trainTeacher has the run's teacher ready to score, if it has one.
func (e *experiment) trainTeacher(ctx context.Context, dev *tensor.Device) (lesson, error) {
	if e.teacher == nil {
		return lesson{}, nil
	}
	result, err := e.teacher.result(ctx, dev)
	if err != nil {
		return lesson{}, err
	}
	// The flag does not hang on whether this seed's noise happened to change a label.
	withheld := e.TeacherName() == "clean" && e.Data.Setting != (data.Setting{})
	return lesson{
		seconds:    result.TrainSeconds + result.TeacherSeconds,
		cost:       store.CostOf(result),
		privileged: withheld || result.Privileged || e.teacher.base == nil && e.teacher.knowsMore(e.split),
	}, nil
}

// result trains the teacher if need be.
func (t *teacher) result(ctx context.Context, dev *tensor.Device) (*store.Result, error) {
	if t.base == nil {
		return t.Opened.Result()
	}
	if !t.Folder.Finished() {
		t.base.env.Logf("the teacher comes first")
	}
	result, err := t.base.complete(ctx, dev)
	if err != nil {
		return nil, fmt.Errorf("the teacher: %w", err)
	}
	return result, nil
}

// teacherOn is a finished teacher that scores on a device. Its net takes memory only while it does.
type teacherOn struct {
	*trained.Run
	work frozen.Work // has the student's device, and so its precision
	net  *model.Net
	kept bool
}

// Logits implements train.Teacher.
func (t *teacherOn) Logits(ctx context.Context, rows []int) (_ [][]float32, err error) {
	if t.net == nil {
		if t.net, err = t.Best(ctx, t.work); err != nil {
			return nil, err
		}
	}
	if !t.kept {
		defer t.release()
	}
	return t.Run.Logits(ctx, t.net, rows)
}

// Keep has Logits keep the net until release is called.
func (t *teacherOn) Keep() (release func()) {
	t.kept = true
	return t.release
}

func (t *teacherOn) release() {
	if t.net != nil {
		t.net.Free()
	}
	t.net = nil
	t.kept = false
}

// knowsMore reports whether the teacher was trained on an example or a label that the student is not
// given, or had its epoch picked by other labels.
func (t *teacher) knowsMore(student *data.Split) bool {
	noisyValid := !slices.Equal(student.ValidLabels(), student.Dataset.LabelsOf(student.Valid))
	if noisyValid && !slices.Equal(t.Split.ValidLabels(), student.ValidLabels()) {
		return true
	}
	for i, row := range t.Split.Train {
		id, shared := slices.BinarySearch(student.Train, row)
		if !shared || student.TrainLabels[id] != t.Split.TrainLabels[i] {
			return true
		}
	}
	return false
}
